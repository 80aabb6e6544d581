// Mistake: leaves the topic out.
// Earns: the first message is the user's request, with the topic in it, even when nothing matches

use mcp_lab::prelude::*;

pub fn reflect_on(_topic: &str, matches: &[Value]) -> Value {
    let mut contents = vec![json!({"type": "text", "text": "What do I know?"})];
    for entry in &matches[..matches.len().min(5)] {
        let uri = format!("memory://entries/{}", entry["id"].as_str().unwrap());
        let resource = json!({"uri": uri, "mimeType": "text/plain", "text": entry["text"]});
        contents.push(json!({"type": "resource", "resource": resource}));
    }
    let messages = contents
        .iter()
        .map(|content| json!({"role": "user", "content": content}));
    json!({"messages": Value::from_iter(messages)})
}
