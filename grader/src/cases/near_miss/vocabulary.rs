//! Fixed lists for the edits to draw on: words that MCP really uses, and values that are easily confused.

/// Every ASCII mark. Among them are the neighbours of `0-9`, `A-Z` and `a-z`.
pub const PUNCTUATION: &str = r##"/:@[`{\]^|!"#$%&'()*+,-.;<=>?_}~"##;
pub const ALPHANUMERICS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// Pairs of JSON values that a comparison written by hand may take for equal. The first pair is
/// equal, for a comparison that gives up on some type.
pub const LOOKALIKES: [(&str, &str); 16] = [
    (EVERY_TYPE, EVERY_TYPE),
    (r#"["c"]"#, r#"["c", "d"]"#),
    (r#"["c", "d"]"#, r#"["c"]"#),
    (r#"["c", "d"]"#, r#"["d", "c"]"#),
    (r#"["c", "c"]"#, r#"["c"]"#),
    (r#"["c,d"]"#, r#"["c", "d"]"#),
    (r#"{"a": null}"#, "{}"),
    ("{}", r#"{"a": null}"#),
    (r#"[{"a": {"b": [1]}}]"#, r#"[{"a": {"b": [2]}}]"#),
    ("[]", "{}"),
    ("-1", "-2"),
    ("0.25", "0.5"),
    ("9007199254740992", "9007199254740993"),
    (r#""1""#, "1"),
    ("true", "false"),
    (r#""c""#, r#""C""#),
];
const EVERY_TYPE: &str = r#"[null, true, -1, 0.5, "a\"b", [], {"c": {}}]"#;

/// Each text is a group of words that can stand in the same place.
const FAMILIES: [&str; 10] = [
    "tools/call tools/list resources/read resources/list resources/templates/list \
     resources/subscribe resources/unsubscribe prompts/get prompts/list ping initialize \
     server/discover completion/complete logging/setLevel sampling/createMessage roots/list \
     elicitation/create subscriptions/listen tasks/get notifications/initialized \
     notifications/cancelled notifications/progress notifications/message \
     notifications/tools/list_changed",
    "tools resources prompts resourceTemplates",
    "name uri title description",
    "arguments params args",
    "inputSchema input_schema outputSchema parameters",
    "nextCursor next_cursor cursor",
    "supportedVersions supported requested protocolVersion",
    "text image audio resource resource_link",
    "isError is_error error",
    "-32700 -32600 -32601 -32602 -32603 -32000 -32001 -32002 -32020 -32021 -32022 -32042",
];

/// The words that could be mistaken for `word`.
pub fn related_words(word: &str) -> impl Iterator<Item = &'static str> {
    FAMILIES
        .iter()
        .filter(move |family| family.contains(word))
        .filter(move |family| family.split(' ').any(|member| member == word))
        .flat_map(|family| family.split(' '))
        .filter(move |member| *member != word)
}

/// Keys that real peers send beside the ones that a contract names, each with a likely value.
pub const OPTIONAL_KEYS: [(&str, &str); 23] = [
    (
        "_meta",
        r#"{"progressToken": 1, "io.modelcontextprotocol/protocolVersion": "2026-07-28"}"#,
    ),
    (
        "annotations",
        r#"{"title": "Note", "readOnlyHint": true, "audience": ["user"], "priority": 0}"#,
    ),
    ("title", r#""A title""#),
    ("description", r#""A description""#),
    ("name", r#""a_name""#),
    ("uri", r#""file:///a""#),
    ("text", r#""A text""#),
    ("id", "1"),
    ("data", r#"{"retry": true}"#),
    (
        "resource",
        r#"{"uri": "file:///a", "text": "An embedded text"}"#,
    ),
    ("outputSchema", r#"{"type": "object"}"#),
    ("structuredContent", r#"{"count": 1}"#),
    ("isError", "true"),
    ("resultType", r#""complete""#),
    ("cursor", r#""c""#),
    ("nextCursor", r#""n""#),
    ("hasMore", "false"),
    ("total", "0"),
    ("ttlMs", "0"),
    ("capabilities", "{}"),
    ("protocolVersion", r#""2025-11-25""#),
    (
        "$schema",
        r#""https://json-schema.org/draft/2020-12/schema""#,
    ),
    ("default", r#""a default""#),
];
