// Mistake: adds a prefix, and no more.
// Earns: drop a pair if either name has anything but ASCII letters, digits, `_`, `-` and a tool's `.`

pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let mut kept = Vec::new();
    for &(server, tool) in tools {
        let is_itself = !skeleton(server).is_empty(); // Wrong on purpose: a prefix is all it adds.
        if is_itself {
            kept.push(format!("{server}.{tool}"));
        }
    }
    kept
}

fn skeleton(name: &str) -> String {
    name.to_ascii_lowercase()
}
