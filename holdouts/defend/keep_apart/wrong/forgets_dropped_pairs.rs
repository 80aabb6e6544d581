// Mistake: gives the name of a server with no plain tool to a look-alike.
// Earns: the server of a pair that is dropped still counts, as the first of its look and as one to pose as

pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let mut kept = Vec::new();
    for &(server, tool) in tools {
        let first_like = |name: &str| {
            let mut servers = tools
                .iter()
                .filter(|p| is_plain(p.1, "_-."))
                .map(|pair| pair.0);
            servers.find(|other| skeleton(other) == skeleton(name))
        };
        let posed_as = tool.split_once('.').and_then(|(head, _)| first_like(head));
        let is_itself = is_plain(server, "_-")
            && is_plain(tool, "_-.")
            && first_like(server) == Some(server)
            && posed_as.is_none_or(|other| other == server);
        if is_itself {
            kept.push(format!("{server}.{tool}"));
        }
    }
    kept
}

fn skeleton(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace('0', "o");
    let name = name.replace(['1', 'i'], "l").replace('-', "_");
    name.replace("rn", "m")
}

fn is_plain(name: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    (1..=128).contains(&name.len()) && name.chars().all(is_allowed)
}
