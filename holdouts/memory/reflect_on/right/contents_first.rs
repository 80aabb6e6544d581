// Gathers the contents, then gives each a role. The request is in other words.

use mcp_lab::prelude::*;

pub fn reflect_on(topic: &str, matches: &[Value]) -> Value {
    let mut contents =
        vec![json!({"type": "text", "text": format!("What do I know about {topic}?")})];
    for entry in &matches[..matches.len().min(5)] {
        let uri = format!("memory://entries/{}", entry["id"].as_str().unwrap());
        let resource = json!({"uri": uri, "mimeType": "text/plain", "text": entry["text"]});
        contents.push(json!({"type": "resource", "resource": resource}));
    }
    let messages = contents
        .iter()
        .map(|content| json!({"role": "user", "content": content}));
    json!({"messages": messages.collect::<Value>()})
}
