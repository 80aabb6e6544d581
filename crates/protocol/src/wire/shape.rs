//! The shapes that the specification's schema gives to results. Further fields are always allowed.

use super::request::SERVER_INFO_KEY;
use super::uri;
use super::url::Url;
use Shape::*;
use serde_json::Value;

pub enum Shape {
    Any,
    Text,
    Uri,
    UriTemplate,
    /// An address that starts with `http://` or `https://`.
    WebAddress,
    MediaType,
    Base64,
    Flag,
    Number,
    /// A whole number, 0 or more.
    Count,
    /// A number from 0 to 1.
    Fraction,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A name that ends in `?` may be left out.
    Object(&'static [(&'static str, Shape)]),
    /// An object whose every field has this shape.
    Map(&'static Shape),
    /// Revisions before this one say nothing of the field.
    Since(&'static str, &'static Shape),
    /// A piece of a tool's result or of a prompt. Its `type` says which shape it has.
    Content,
    /// A resource's text or blob.
    Contents,
}

const ANY_OBJECT: Shape = Object(&[]);
const TITLE: (&str, Shape) = ("title?", Since("2025-06-18", &Text));
const ICONS: (&str, Shape) = ("icons?", Since("2025-11-25", &List(&ICON)));
const ICON: Shape = Object(&[
    ("src", Text),
    ("sizes?", List(&Text)),
    ("theme?", OneOf(&["light", "dark"])),
    MIME_TYPE,
]);
const DESCRIPTION: (&str, Shape) = ("description?", Text);
const MIME_TYPE: (&str, Shape) = ("mimeType?", Text);
const ROLE: Shape = OneOf(&["user", "assistant"]);
const ANNOTATIONS: (&str, Shape) = (
    "annotations?",
    Object(&[
        ("audience?", List(&ROLE)),
        ("priority?", Fraction),
        ("lastModified?", Since("2025-06-18", &Text)),
    ]),
);
const CHANGING: Shape = Object(&[("listChanged?", Flag), ("subscribe?", Flag)]);
pub const CAPABILITIES: Shape = Object(&[
    ("tools?", CHANGING),
    ("resources?", CHANGING),
    ("prompts?", CHANGING),
    ("logging?", ANY_OBJECT),
    ("completions?", Since("2025-03-26", &ANY_OBJECT)),
    ("experimental?", Map(&ANY_OBJECT)),
    ("extensions?", Since("2026-07-28", &Map(&ANY_OBJECT))),
]);
/// The `serverInfo` of a server, or the `clientInfo` of a client.
pub const IMPLEMENTATION: Shape = Object(&[("name", Text), ("version", Text), TITLE, ICONS]);
const RESOURCE: Shape = Object(&[
    ("uri", Uri),
    ("name", Text),
    ("size?", Count),
    TITLE,
    DESCRIPTION,
    MIME_TYPE,
    ANNOTATIONS,
    ICONS,
]);
const TEMPLATE: Shape = Object(&[
    ("uriTemplate", UriTemplate),
    ("name", Text),
    TITLE,
    DESCRIPTION,
    MIME_TYPE,
    ANNOTATIONS,
    ICONS,
]);
const ARGUMENT: Shape = Object(&[("name", Text), ("required?", Flag), TITLE, DESCRIPTION]);
const PROMPT: Shape = Object(&[
    ("name", Text),
    ("arguments?", List(&ARGUMENT)),
    TITLE,
    DESCRIPTION,
    ICONS,
]);
const LEVELS: &[&str] = &[
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

pub const INITIALIZE_PARAMS: Shape = Object(&[
    ("protocolVersion", Text),
    ("capabilities", ANY_OBJECT),
    ("clientInfo", IMPLEMENTATION),
]);
pub const VERSIONS: Shape = List(&Text);
pub const INITIALIZE: Shape = Object(&[
    ("protocolVersion", Text),
    ("capabilities", CAPABILITIES),
    ("serverInfo", IMPLEMENTATION),
    ("instructions?", Text),
]);
pub const DISCOVER: Shape = Object(&[
    ("supportedVersions", VERSIONS),
    ("capabilities", CAPABILITIES),
    ("instructions?", Text),
]);
pub const NAMES_SERVER: Shape = Object(&[("_meta", Object(&[(SERVER_INFO_KEY, IMPLEMENTATION)]))]);
pub const CACHEABLE: Shape = Object(&[
    ("ttlMs", Count),
    ("cacheScope", OneOf(&["public", "private"])),
]);
pub const PAGE: Shape = Object(&[("nextCursor?", Text)]);
pub const TOOL: Shape = Object(&[("name", Text), TITLE, DESCRIPTION, ICONS]);
pub const TOOLS: Shape = Object(&[("tools", List(&TOOL))]);
pub const OBJECT_SCHEMA: Shape = Object(&[("type", OneOf(&["object"]))]);
/// Before 2026-07-28, `true` and `false` can't stand for the schema of a property.
pub const OLDER_OBJECT_SCHEMA: Shape = Object(&[
    ("type", OneOf(&["object"])),
    ("properties?", Map(&ANY_OBJECT)),
    ("required?", List(&Text)),
]);
pub const ANY_SCHEMA: Shape = ANY_OBJECT;
pub const HINTS: Shape = Object(&[
    ("readOnlyHint?", Flag),
    ("destructiveHint?", Flag),
    ("idempotentHint?", Flag),
    ("openWorldHint?", Flag),
    ("title?", Text),
]);
pub const RESOURCES: Shape = Object(&[("resources", List(&RESOURCE))]);
pub const TEMPLATES: Shape = Object(&[("resourceTemplates", List(&TEMPLATE))]);
pub const PROMPTS: Shape = Object(&[("prompts", List(&PROMPT))]);
pub const CALL: Shape = Object(&[("content", List(&Content)), ("isError?", Flag)]);
pub const STRUCTURED: Shape = Object(&[("structuredContent?", Since("2025-06-18", &ANY_OBJECT))]);
pub const READ: Shape = Object(&[("contents", List(&Contents))]);
pub const MESSAGES: Shape = Object(&[
    (
        "messages",
        List(&Object(&[("role", ROLE), ("content", Content)])),
    ),
    DESCRIPTION,
]);
pub const COMPLETION: Shape = Object(&[(
    "completion",
    Object(&[
        ("values", List(&Text)),
        ("total?", Count),
        ("hasMore?", Flag),
    ]),
)]);
pub const LOG: Shape = Object(&[("level", OneOf(LEVELS)), ("data", Any), ("logger?", Text)]);
pub const PROGRESS: Shape = Object(&[
    ("progressToken", Any),
    ("progress", Number),
    ("total?", Number),
    ("message?", Since("2025-03-26", &Text)),
]);
pub const UPDATED: Shape = Object(&[("uri", Uri)]);
pub const ACKNOWLEDGED: Shape = Object(&[("notifications", ANY_OBJECT)]);
pub const MISSING_CAPABILITY: Shape = Object(&[(
    "data",
    Object(&[("requiredCapabilities", Map(&ANY_OBJECT))]),
)]);
pub const INPUT_REQUIRED: Shape =
    Object(&[("inputRequests?", ANY_OBJECT), ("requestState?", Text)]);
pub const INPUT_REQUEST: Shape = Object(&[(
    "method",
    OneOf(&["elicitation/create", "sampling/createMessage", "roots/list"]),
)]);
const FORM: Shape = Object(&[
    ("type", OneOf(&["object"])),
    ("properties", Map(&ANY_OBJECT)),
    ("required?", List(&Text)),
]);
pub const FORM_QUESTION: Shape = Object(&[(
    "params",
    Object(&[
        ("mode?", OneOf(&["form", "url"])),
        ("message", Text),
        ("requestedSchema", FORM),
    ]),
)]);
pub const URL_QUESTION: Shape = Object(&[("params", Object(&[("message", Text), ("url", Uri)]))]);
pub const RESOURCE_METADATA: Shape = Object(&[
    ("resource", WebAddress),
    ("authorization_servers", List(&WebAddress)),
    ("scopes_supported?", List(&Text)),
]);
pub const ISSUER_METADATA: Shape = Object(&[
    ("issuer", Text),
    ("authorization_endpoint?", Text),
    ("token_endpoint", Text),
    ("response_types_supported", List(&Text)),
]);

/// How closely a value is compared with a shape.
#[derive(Clone, Copy)]
enum Strictness<'a> {
    /// Everything that this revision says about the value is checked.
    Everything(&'a str),
    RequiredFields,
}

impl Shape {
    /// Describes the first way in which `value` departs from this shape. `path` is what the
    /// description calls the value.
    pub fn fault(&self, value: &Value, path: &str, revision: &str) -> Option<String> {
        self.compare(value, path, Strictness::Everything(revision))
    }

    /// Whether `value` has every required field, with the right type. This is for a lesson, which
    /// has not taught the optional fields or the syntax of a URI, and so does not judge them.
    pub fn has_required_fields(&self, value: &Value) -> bool {
        self.compare(value, "", Strictness::RequiredFields)
            .is_none()
    }

    fn compare(&self, value: &Value, path: &str, strictness: Strictness) -> Option<String> {
        let is_lenient = matches!(strictness, Strictness::RequiredFields);
        let text = value.as_str();
        let (fits, wanted) = match self {
            Any => return None,
            Since(first, shape) => {
                return match strictness {
                    Strictness::Everything(revision) if revision < *first => None,
                    _ => shape.compare(value, path, strictness),
                };
            }
            Content => return content(value).compare(value, path, strictness),
            Contents => return resource_contents(value).compare(value, path, strictness),
            List(shape) if value.is_array() => {
                let mut items = value.as_array()?.iter().enumerate();
                return items.find_map(|(index, item)| {
                    shape.compare(item, &format!("{path}[{index}]"), strictness)
                });
            }
            Object(fields) if value.is_object() => {
                return fields.iter().find_map(|(name, shape)| {
                    let key = name.trim_end_matches('?');
                    let is_optional = key != *name;
                    match value.get(key) {
                        _ if is_optional && is_lenient => None,
                        Some(field) if path == "the result" => {
                            shape.compare(field, &format!("{path}'s {key}"), strictness)
                        }
                        Some(field) => shape.compare(field, &format!("{path}.{key}"), strictness),
                        None if is_optional => None,
                        None => Some(format!("{path} has no `{key}`")),
                    }
                });
            }
            Map(shape) if value.is_object() => {
                let mut fields = value.as_object()?.iter();
                return fields.find_map(|(key, field)| {
                    shape.compare(field, &format!("{path}.{key}"), strictness)
                });
            }
            List(_) => (false, "a list".into()),
            Object(_) | Map(_) => (false, "an object".into()),
            Uri if is_lenient => (text.is_some(), "a string".into()),
            Text => (text.is_some(), "a string".into()),
            Uri if !text.is_some_and(uri::has_scheme) => (false, "a URI with a scheme".into()),
            Uri => (
                text.is_some_and(uri::is_uri),
                "a URI, with escapes such as %20".into(),
            ),
            UriTemplate => (text.is_some_and(uri::is_template), "a URI template".into()),
            WebAddress => (
                text.and_then(Url::parse).is_some(),
                "an http or https address".into(),
            ),
            MediaType => (
                text.is_some_and(|text| text.contains('/')),
                "a MIME type, such as image/png".into(),
            ),
            Base64 => (text.is_some_and(is_base64), "Base64".into()),
            Flag => (value.is_boolean(), "true or false".into()),
            Number => (value.is_number(), "a number".into()),
            Count => (
                value
                    .as_f64()
                    .is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
                "a whole number, 0 or more".into(),
            ),
            Fraction => (
                value
                    .as_f64()
                    .is_some_and(|number| (0.0..=1.0).contains(&number)),
                "a number from 0 to 1".into(),
            ),
            OneOf(words) => (
                text.is_some_and(|text| words.contains(&text)),
                format!("\"{}\"", words.join("\" or \"")),
            ),
        };
        (!fits).then(|| format!("{path} must be {wanted}, but it is {value}"))
    }
}

/// Describes the first of these pieces whose type is newer than the revision.
pub fn newer_content<'a>(
    mut pieces: impl Iterator<Item = &'a Value>,
    revision: &str,
) -> Option<String> {
    pieces.find_map(|piece| {
        let first = match piece["type"].as_str()? {
            "audio" => "2025-03-26",
            "resource_link" => "2025-06-18",
            _ => return None,
        };
        (revision < first).then(|| format!("the type {} came with {first}", piece["type"]))
    })
}

/// Returns the shape for this piece's `type`. Every type is accepted in every revision, because a
/// type that is too new breaks a separate rule, in `newer_content`.
fn content(piece: &Value) -> Shape {
    match piece["type"].as_str() {
        Some("text") => Object(&[("text", Text), ANNOTATIONS]),
        Some("image" | "audio") => {
            Object(&[("data", Base64), ("mimeType", MediaType), ANNOTATIONS])
        }
        Some("resource_link") => RESOURCE,
        Some("resource") => Object(&[("resource", Contents), ANNOTATIONS]),
        _ => Object(&[(
            "type",
            OneOf(&["text", "image", "audio", "resource_link", "resource"]),
        )]),
    }
}

fn resource_contents(contents: &Value) -> Shape {
    if contents["blob"].is_null() {
        Object(&[("uri", Uri), ("text", Text), MIME_TYPE])
    } else {
        Object(&[("uri", Uri), ("blob", Base64), MIME_TYPE])
    }
}

fn is_base64(text: &str) -> bool {
    let letters = text
        .trim_end()
        .trim_end_matches('=')
        .replace(['\r', '\n'], "");
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    letters.len() % 4 != 1 && letters.bytes().all(is_letter)
}

/// Whether a key of `_meta`, or an extension's name, is spelt as `com.example/name` or as `name`.
pub fn is_meta_key(key: &str) -> bool {
    let is_word = |word: &str, inner: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.ends_with(|c: char| c.is_ascii_alphanumeric())
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || inner.contains(c))
    };
    let is_label = |label: &str| label.starts_with(char::is_alphabetic) && is_word(label, "-");
    let is_name = |name: &str| name.is_empty() || is_word(name, "-_.");
    match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_label) && is_name(name),
        None => is_name(key),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::request::MODERN;
    use serde_json::json;

    #[test]
    fn a_lesson_judges_only_the_required_fields() {
        for (resource, has_required_fields, is_valid) in [
            (json!({"uri": "a://b", "name": "b"}), true, true),
            (
                json!({"uri": "a://b", "name": "b", "description": null}),
                true,
                false,
            ),
            (json!({"uri": "no scheme", "name": "b"}), true, false),
            (json!({"uri": 7, "name": "b"}), false, false),
            (json!({"uri": "a://b"}), false, false),
        ] {
            let result = json!({"resources": [resource]});
            assert_eq!(
                RESOURCES.has_required_fields(&result),
                has_required_fields,
                "{result}"
            );
            assert_eq!(
                RESOURCES.fault(&result, "it", MODERN).is_none(),
                is_valid,
                "{result}"
            );
        }
    }
}
