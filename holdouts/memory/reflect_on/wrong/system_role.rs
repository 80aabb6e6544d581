// Mistake: speaks as the system, a role that a prompt does not have.
// Earns: the first message is the user's request, with the topic in it, even when nothing matches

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
        .map(|content| json!({"role": "system", "content": content}));
    json!({"messages": Value::from_iter(messages)})
}
