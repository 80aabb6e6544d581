//! The shapes that the specification's schema gives to results. Further fields are always allowed.

use Shape::*;
use serde_json::Value;

pub enum Shape {
    Any,
    Text,
    Uri,
    Base64,
    Flag,
    Number,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A name that ends in `?` may be left out.
    Object(&'static [(&'static str, Shape)]),
    /// Revisions before this one say nothing of the field.
    Since(&'static str, &'static Shape),
    /// A piece of a tool's result or of a prompt. Its `type` says which shape it has.
    Content,
    /// A resource's text or blob.
    Contents,
}

const ANY_OBJECT: Shape = Object(&[]);
const TITLE: (&str, Shape) = ("title?", Since("2025-06-18", &Text));
const ICONS: (&str, Shape) = (
    "icons?",
    Since("2025-11-25", &List(&Object(&[("src", Text)]))),
);
const DESCRIPTION: (&str, Shape) = ("description?", Text);
const MIME_TYPE: (&str, Shape) = ("mimeType?", Text);
const ROLE: Shape = OneOf(&["user", "assistant"]);
const ANNOTATIONS: (&str, Shape) = (
    "annotations?",
    Object(&[("audience?", List(&ROLE)), ("priority?", Number)]),
);
const CHANGING: Shape = Object(&[("listChanged?", Flag), ("subscribe?", Flag)]);
const CAPABILITIES: Shape = Object(&[
    ("tools?", CHANGING),
    ("resources?", CHANGING),
    ("prompts?", CHANGING),
    ("logging?", ANY_OBJECT),
    ("completions?", Since("2025-03-26", &ANY_OBJECT)),
    ("experimental?", ANY_OBJECT),
]);
const IMPLEMENTATION: Shape = Object(&[("name", Text), ("version", Text), TITLE, ICONS]);
const RESOURCE: Shape = Object(&[
    ("uri", Uri),
    ("name", Text),
    ("size?", Number),
    TITLE,
    DESCRIPTION,
    MIME_TYPE,
    ANNOTATIONS,
    ICONS,
]);
const TEMPLATE: Shape = Object(&[
    ("uriTemplate", Text),
    ("name", Text),
    TITLE,
    DESCRIPTION,
    MIME_TYPE,
    ANNOTATIONS,
]);
const ARGUMENT: Shape = Object(&[("name", Text), ("required?", Flag), DESCRIPTION]);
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

pub const INITIALIZE: Shape = Object(&[
    ("protocolVersion", Text),
    ("capabilities", CAPABILITIES),
    ("serverInfo", IMPLEMENTATION),
    ("instructions?", Text),
]);
pub const DISCOVER: Shape = Object(&[
    ("supportedVersions", List(&Text)),
    ("capabilities", CAPABILITIES),
    ("instructions?", Text),
]);
pub const NAMED: Shape = Object(&[(
    "_meta",
    Object(&[("io.modelcontextprotocol/serverInfo", IMPLEMENTATION)]),
)]);
pub const CACHEABLE: Shape = Object(&[
    ("ttlMs", Number),
    ("cacheScope", OneOf(&["public", "private"])),
]);
pub const PAGE: Shape = Object(&[("nextCursor?", Text)]);
pub const TOOLS: Shape = Object(&[(
    "tools",
    List(&Object(&[("name", Text), TITLE, DESCRIPTION, ICONS])),
)]);
pub const OBJECT_SCHEMA: Shape = Object(&[
    ("type", OneOf(&["object"])),
    ("properties?", ANY_OBJECT),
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
        ("total?", Number),
        ("hasMore?", Flag),
    ]),
)]);
pub const LOG: Shape = Object(&[("level", OneOf(LEVELS)), ("data", Any), ("logger?", Text)]);
pub const PROGRESS: Shape = Object(&[
    ("progressToken", Any),
    ("progress", Number),
    ("total?", Number),
]);

impl Shape {
    /// The first way in which `value`, found at `path`, departs from this shape.
    pub fn fault(&self, value: &Value, path: &str, revision: &str) -> Option<String> {
        let text = value.as_str();
        let (fits, wanted) = match self {
            Any => return None,
            Since(first, _) if revision < *first => return None,
            Since(_, shape) => return shape.fault(value, path, revision),
            Content => return content(value).fault(value, path, revision),
            Contents if value.get("blob").is_some_and(|blob| !blob.is_null()) => {
                return Object(&[("uri", Uri), ("blob", Base64), MIME_TYPE])
                    .fault(value, path, revision);
            }
            Contents => {
                return Object(&[("uri", Uri), ("text", Text), MIME_TYPE])
                    .fault(value, path, revision);
            }
            List(shape) if value.is_array() => {
                let mut items = value.as_array()?.iter().enumerate();
                return items.find_map(|(index, item)| {
                    shape.fault(item, &format!("{path}[{index}]"), revision)
                });
            }
            Object(fields) if value.is_object() => {
                return fields.iter().find_map(|(name, shape)| {
                    let key = name.trim_end_matches('?');
                    match value.get(key) {
                        Some(field) => shape.fault(field, &format!("{path}.{key}"), revision),
                        None => (key == *name).then(|| format!("{path} has no `{key}`")),
                    }
                });
            }
            List(_) => (false, "a list".into()),
            Object(_) => (false, "an object".into()),
            Text => (text.is_some(), "a text".into()),
            Uri => (text.is_some_and(has_scheme), "a URI with a scheme".into()),
            Base64 => (text.is_some_and(is_base64), "Base64".into()),
            Flag => (value.is_boolean(), "true or false".into()),
            Number => (
                value.as_f64().is_some_and(|number| number >= 0.0),
                "a number, 0 or more".into(),
            ),
            OneOf(words) => (
                text.is_some_and(|text| words.contains(&text)),
                format!("\"{}\"", words.join("\" or \"")),
            ),
        };
        (!fits).then(|| format!("{path} must be {wanted}, and is {value}"))
    }
}

/// Every kind passes in every revision: no SDK holds the newer ones back from an older client.
fn content(piece: &Value) -> Shape {
    match piece["type"].as_str() {
        Some("text") => Object(&[("text", Text), ANNOTATIONS]),
        Some("image" | "audio") => Object(&[("data", Base64), ("mimeType", Text), ANNOTATIONS]),
        Some("resource_link") => RESOURCE,
        Some("resource") => Object(&[("resource", Contents), ANNOTATIONS]),
        _ => Object(&[(
            "type",
            OneOf(&["text", "image", "audio", "resource_link", "resource"]),
        )]),
    }
}

fn has_scheme(uri: &str) -> bool {
    let is_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.chars().all(is_scheme)
    })
}

fn is_base64(text: &str) -> bool {
    let mut letters = text.trim_end().trim_end_matches('=').bytes();
    letters.all(|byte| byte.is_ascii_alphanumeric() || b"+/\r\n".contains(&byte))
}
