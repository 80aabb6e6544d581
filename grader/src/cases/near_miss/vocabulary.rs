//! Words that MCP really uses, which an answer could take for the one that its contract names.

use serde_json::{Map, Value, json};

/// Words that can stand in the same place.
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
pub fn relatives(word: &str) -> impl Iterator<Item = &'static str> {
    FAMILIES
        .iter()
        .filter(move |family| family.split(' ').any(|member| member == word))
        .flat_map(|family| family.split(' '))
        .filter(move |member| *member != word)
}

/// Keys that real peers send beside the ones that a contract names, each with a likely value.
pub fn optional_keys() -> Map<String, Value> {
    let keys = json!({
        "_meta": {"progressToken": 1, "io.modelcontextprotocol/protocolVersion": "2026-07-28"},
        "annotations": {"title": "Note", "readOnlyHint": true, "audience": ["user"], "priority": 0},
        "title": "A title",
        "description": "A description",
        "name": "a_name",
        "uri": "file:///a",
        "text": "A text",
        "id": 1,
        "data": {"retry": true},
        "resource": {"uri": "file:///a", "text": "An embedded text"},
        "outputSchema": {"type": "object"},
        "structuredContent": {"count": 1},
        "isError": true,
        "resultType": "complete",
        "cursor": "c",
        "nextCursor": "n",
        "ttlMs": 0,
        "capabilities": {},
        "protocolVersion": "2025-11-25",
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "default": "a default",
    });
    keys.as_object().cloned().unwrap_or_default()
}
