//! The faults that are one change to one reply, or one message more.

use crate::is;
use serde_json::Value;
use std::sync::LazyLock;

/// The rule, the era, the method, a pointer into the reply, and its new JSON or `-` to remove it.
/// In place of a pointer, `before` adds a message, and `error` turns a result into that error.
const EDITS: &str = r##"
jsonrpc               any  prompts/list              /jsonrpc                                  -
result-or-error       old  logging/setLevel          /error                                    null
result-object         old  logging/setLevel          /result                                   null
error-shape           any  mcp-lab/no-such-method    /error                                    "no"
reply-id              any  prompts/list              /id                                       5000
notification-no-id    old  ping                      before    {"id":1,"method":"notifications/message"}
notification-shape    old  ping                      before    {"method":"notifications/message","params":{"level":"loud","data":1}}
server-request-id     old  prompts/list              before    {"id":null,"method":"ping"}
no-server-requests    new  prompts/list              before    {"id":1,"method":"ping"}
unknown-method-code   any  mcp-lab/no-such-method    /error/code                               -32603
reserved-codes        new  resources/read            /error/code                               -32002
initialize-shape      old  initialize                /result/serverInfo/version                -
discover-shape        new  server/discover           /result/instructions                      7
discover-names-server new  server/discover           /result/_meta                             -
result-type           new  prompts/list              /result/resultType                        -
cache-hints           new  prompts/list              /result/ttlMs                             -1
served-declared       old  initialize                /result/capabilities/prompts              -
logging-declared      old  initialize                /result/capabilities/logging              -
logging-declared      old  ping                      before    {"method":"notifications/message","params":{"level":"info","data":1}}
logging-asked         new  prompts/list              before    {"method":"notifications/message","params":{"level":"info","data":1}}
changes-declared      old  ping                      before    {"method":"notifications/prompts/list_changed"}
client-capabilities   old  logging/setLevel          before    {"id":1,"method":"roots/list"}
tools-shape           any  tools/list                /result/tools/0/description               null
input-schema          any  tools/list                /result/tools/0/inputSchema               {}
schema-valid          any  tools/list                /result/tools/0/inputSchema/properties/text/type  "str"
output-schema         old  tools/list                /result/tools/0/outputSchema/type         "array"
tool-annotations      any  tools/list                /result/tools/0/annotations/readOnlyHint  "true"
tool-names            any  tools/list                /result/tools/1/name                      "Do it"
tool-names-unique     any  tools/list                /result/tools/1/name                      "echo"
header-parameters     new  tools/list                /result/tools/0/inputSchema/properties/text/type  "number"
resources-shape       any  resources/list            /result/resources/0/uri                   "/etc/hosts"
templates-shape       any  resources/templates/list  /result/resourceTemplates                 -
prompts-shape         any  prompts/list              /result/prompts/0/arguments               {}
cursor-text           any  prompts/list              /result/nextCursor                        null
call-shape            new  tools/call                /result/content/0/text                    7
structured-content    new  tools/call                /result/structuredContent/text            "HI"
structured-text       new  tools/call                /result/content                           []
input-required        new  tools/call                /result/resultType                        "input_required"
input-requests        new  tools/call                /result/resultType                        "input_required"
input-requests        new  tools/call                /result/inputRequests                     {"q": {"message": "Sure?"}}
read-shape            any  resources/read            /result/contents/0/text                   -
unknown-resource      new  resources/read            /error/code                               -32603
unknown-resource-code old  resources/read            /error/code                               -32603
prompt-shape          any  prompts/get               /result/messages/0/role                   "system"
completion-shape      any  completion/complete       /result/completion/values                 "a"
unknown-tool-code     any  tools/call                /error/code                               -32601
progress-token        old  ping                      before    {"method":"notifications/progress","params":{"progressToken":1,"progress":1}}
meta-keys             new  tools/list                /result/tools/0/_meta                     {"_private": 1}
notifications-asked   new  prompts/list              before    {"method":"notifications/tools/list_changed"}
server-cancels        new  prompts/list              before    {"method":"notifications/cancelled","params":{"requestId":1}}
schema-self-contained any  tools/list                /result/tools/0/inputSchema/properties/more  {"$ref": "https://schemas.example/more"}
content-kinds         old  tools/call                /result/content                           [{"type":"text","text":"a"},{"type":"resource_link","uri":"test://a","name":"a"}]
host-array-items      any  tools/list                /result/tools/0/inputSchema/properties/n  {"anyOf": [{"type": "array"}, {"type": "null"}]}
host-root-combinator  any  tools/list                /result/tools/0/inputSchema/anyOf         [{"required": ["text"]}]
host-property-names   any  tools/list                /result/tools/0/inputSchema/properties/uids[]  {"type": "string"}
host-name-dots        any  tools/list                /result/tools/1/name                      "files.read"
host-name-length      any  tools/list                /result/tools/1/name                      "a_name_that_has_sixty_five_characters_which_is_just_one_too_many_"
call-works            any  tools/call                error     {"code":-32603,"message":"KeyError"}
capability-error      new  tools/call                error     {"code":-32021,"message":"no"}
resource-readable     any  resources/read            error     {"code":-32603,"message":"no"}
prompt-works          any  prompts/get               error     {"code":-32601,"message":"no"}

dies-in-old           old  tools/call                error     {"code":-32603,"message":"KeyError"}
malformed-in-old      old  tools/call                /result/content                           "text"
drifts-in-old         old  tools/call                /result/structuredContent/text            "HI"
text-minimum          any  tools/list                /result/tools/0/inputSchema/properties/n  {"minimum": "0"}
ref-to-nothing        any  tools/list                /result/tools/0/outputSchema/properties/n  {"$ref": "#/$defs/n"}
ref-loop              any  tools/list                /result/tools/0/inputSchema/$defs         {"a": {"$ref": "#/$defs/b"}, "b": {"$ref": "#/$defs/a"}}
all-of-loop           any  tools/list                /result/tools/0/inputSchema/allOf         [{"$ref": "#"}]
nan                   any  tools/call                /result/structuredContent/n               "RAW"
nan-in-discover       new  server/discover           /result/n                                 "RAW"
true-property-in-old  old  tools/list                /result/tools/0/inputSchema/properties/n  true
open-template         any  resources/templates/list  /result/resourceTemplates/0/uriTemplate   "odd://{n"
failing-templates     any  resources/templates/list  error     {"code":-32603,"message":"no"}
failing-completion    any  completion/complete       error     {"code":-32603,"message":"no"}
hidden-completion     old  initialize                /result/capabilities/completions          -
failing-discover      new  server/discover           error     {"code":-32603,"message":"no"}
header-under-items    new  tools/list                /result/tools/0/inputSchema/properties/n  {"items": {"type": "string", "x-mcp-header": "N"}}
header-under-any-of   new  tools/list                /result/tools/0/inputSchema/anyOf         [{"properties": {"n": {"type": "string", "x-mcp-header": "N"}}}]
header-under-ref      new  tools/list                /result/tools/0/inputSchema/$defs         {"n": {"type": "string", "x-mcp-header": "N"}}
header-under-ref      new  tools/list                /result/tools/0/inputSchema/properties/n  {"$ref": "#/$defs/n"}
fractional-ttl        new  prompts/list              /result/ttlMs                             1.5
bad-extension         new  server/discover           /result/capabilities/extensions           {"tasks": {}}
no-subscribe          old  initialize                /result/capabilities/resources            {"subscribe": true}
bad-blob              any  resources/read            /result/contents/0/blob                   "not Base64!"

declines              any  tools/call                /result/isError                           true
declines-in-old       old  tools/call                /result/isError                           true
bad-arguments         any  tools/call                error     {"code":-32602,"message":"no"}
huge-number           any  tools/call                /result/structuredContent/n               "RAW"
deep-nesting          any  tools/call                /result/structuredContent/n               "RAW"
needs-elicitation     new  tools/call                error     {"code":-32021,"message":"no","data":{"requiredCapabilities":{"elicitation":{}}}}

true-property-in-new  new  tools/list                /result/tools/0/inputSchema/properties/n  true
recursive-schema      any  tools/list                /result/tools/0/inputSchema/properties/n  {"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}
nested-choice         any  tools/list                /result/tools/0/inputSchema/properties/n  {"oneOf": [{"type": "array", "items": {}}, {"type": "null"}]}
embeds-its-argument   any  prompts/get               /result/messages/0/content                {"type": "resource", "resource": {"uri": "1", "text": "a"}}
whole-ttl             new  prompts/list              /result/ttlMs                             1000.0
no-templates          any  resources/templates/list  error     {"code":-32601,"message":"no"}
asks-a-ping           old  logging/setLevel          before    {"id":"own","method":"ping"}
no-tools              any  tools/list                /result/tools                             []
"##;

/// The words of each row that is about this server's fault.
static OWN_EDITS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let own = EDITS
        .lines()
        .filter(|line| line.split(' ').next().is_some_and(is));
    own.map(|line| line.split_whitespace().collect()).collect()
});

/// Puts what a `Value` can't hold in place of an edit's `"RAW"`.
pub fn with_raw_text(json: String) -> String {
    let raw = if is("huge-number") {
        format!("1{}", "0".repeat(400))
    } else if is("deep-nesting") {
        "[".repeat(200) + &"]".repeat(200)
    } else {
        "NaN".into()
    };
    json.replace(r#""RAW""#, &raw)
}

pub fn applied(era: &str, method: &str, reply: Value) -> Vec<Value> {
    let mut messages = vec![reply];
    for words in OWN_EDITS.iter() {
        if !["any", era].contains(&words[1]) || words[2] != method {
            continue;
        }
        let value = words[4..].join(" ").parse::<Value>().ok();
        let reply = messages.last_mut().unwrap();
        match (words[3].rsplit_once('/'), value) {
            (None, Some(error)) if words[3] == "error" => {
                if reply.as_object_mut().unwrap().remove("result").is_some() {
                    reply["error"] = error;
                }
            }
            (None, Some(mut message)) => {
                message["jsonrpc"] = "2.0".into();
                messages.insert(0, message);
            }
            (Some((parent, key)), value) => match (
                reply.pointer_mut(parent).and_then(Value::as_object_mut),
                value,
            ) {
                (Some(parent), Some(value)) => _ = parent.insert(key.into(), value),
                (Some(parent), None) => _ = parent.remove(key),
                (None, _) => {}
            },
            (None, None) => panic!("cannot read {words:?}"),
        }
    }
    messages
}
