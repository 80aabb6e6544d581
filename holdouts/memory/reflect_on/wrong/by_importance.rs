// Mistake: picks the most important matches, not the best.
// Earns: attach the first five matches, whole and in the order given, whatever their ids and importance

use mcp_lab::prelude::*;

pub fn reflect_on(topic: &str, matches: &[Value]) -> Value {
    let mut contents =
        vec![json!({"type": "text", "text": format!("What do I know about {topic}?")})];
    let mut matches = matches.to_vec();
    if matches.len() > 5 {
        matches.sort_by_key(|entry| std::cmp::Reverse(entry["importance"].as_u64()));
    }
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
