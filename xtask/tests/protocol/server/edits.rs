//! The faults that are one change to one reply, or one message more.

use crate::is;
use serde_json::Value;

/// The rule, the era, the method, a pointer into the reply, and its new JSON or `-` to remove it.
/// In place of a pointer, `before` adds a message.
const EDITS: &str = r#"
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
header-parameters     new  tools/list                /result/tools/0/inputSchema/properties/text/type  "array"
resources-shape       any  resources/list            /result/resources/0/uri                   "/etc/hosts"
templates-shape       any  resources/templates/list  /result/resourceTemplates                 -
prompts-shape         any  prompts/list              /result/prompts/0/arguments               {}
cursor-text           any  prompts/list              /result/nextCursor                        null
call-shape            new  tools/call                /result/content/0/text                    7
structured-content    new  tools/call                /result/structuredContent/text            "HI"
structured-text       new  tools/call                /result/content                           []
input-required        new  tools/call                /result/resultType                        "input_required"
read-shape            any  resources/read            /result/contents/0/text                   -
unknown-resource      new  resources/read            /error/code                               -32603
unknown-resource-code old  resources/read            /error/code                               -32603
prompt-shape          any  prompts/get               /result/messages/0/role                   "system"
completion-shape      any  completion/complete       /result/completion/values                 "a"
unknown-tool-code     any  tools/call                /error/code                               -32601
progress-token        old  ping                      before    {"method":"notifications/progress","params":{"progressToken":1,"progress":1}}
asks-a-ping           old  logging/setLevel          before    {"id":"own","method":"ping"}
no-tools              any  tools/list                /result/tools                             []
"#;

pub fn applied(era: &str, method: &str, reply: Value) -> Vec<Value> {
    let mut messages = vec![reply];
    for line in EDITS.lines().filter(|line| !line.is_empty()) {
        let words = Vec::from_iter(line.split_whitespace());
        if !is(words[0]) || !["any", era].contains(&words[1]) || words[2] != method {
            continue;
        }
        let value = words[4..].join(" ").parse::<Value>().ok();
        let reply = messages.last_mut().unwrap();
        match (words[3].rsplit_once('/'), value) {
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
            (None, None) => panic!("cannot read {line}"),
        }
    }
    messages
}
