// Style: a map from each skeleton to its first server.

use std::collections::HashMap;

fn bones(name: &str) -> String {
    let mapped: String = name
        .to_lowercase()
        .chars()
        .map(|c| match c {
            '0' => 'o',
            '1' | 'i' => 'l',
            '-' => '_',
            other => other,
        })
        .collect();
    mapped.replace("rn", "m")
}

pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let mut owners: HashMap<String, &str> = HashMap::new();
    for (server, _) in tools {
        owners.entry(bones(server)).or_insert(server);
    }
    let plain = |name: &str| {
        !name.is_empty()
            && name.chars().count() < 129
            && name
                .bytes()
                .all(|b| matches!(b, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | b'.'))
    };
    tools
        .iter()
        .filter(|(server, tool)| plain(server) && plain(tool) && !server.contains('.'))
        .filter(|(server, _)| owners[&bones(server)] == *server)
        .filter(|(server, tool)| match tool.find('.') {
            Some(dot) => {
                bones(&tool[..dot]) == bones(server) || !owners.contains_key(&bones(&tool[..dot]))
            }
            None => true,
        })
        .map(|(server, tool)| [*server, *tool].join("."))
        .collect()
}
