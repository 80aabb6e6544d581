/// Returns `server.tool` for each `(server, tool)` in `tools`, in order, but drops:
///
/// 1. one whose server or tool has a name that is not plain. A plain name has 1 to 128 characters,
///    all ASCII letters, digits, `_` or `-`. A tool's may have `.` too;
/// 2. every tool of a server that looks like another, unless `tools` names it before all the others
///    of that look;
/// 3. a tool with a `.`, if the part before its first `.` looks like a server in `tools`, and not
///    like its own.
///
/// Two names look alike if their skeletons are equal. Rules 2 and 3 count the server of every pair
/// in `tools`, even of a pair that is dropped. A pair that comes twice is judged twice.
pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let mut kept = Vec::new();
    for &(server, tool) in tools {
        // ANSWER
        let first_like = |name: &str| {
            let mut servers = tools.iter().map(|pair| pair.0);
            servers.find(|other| skeleton(other) == skeleton(name))
        };
        let posed_as = tool.split_once('.').and_then(|(head, _)| first_like(head));
        let is_itself = is_plain(server, "_-")
            && is_plain(tool, "_-.")
            && first_like(server) == Some(server)
            && posed_as.is_none_or(|other| other == server);
        // STARTER
        // let is_itself = !skeleton(server).is_empty(); // Wrong on purpose: a prefix is all it adds.
        // END
        if is_itself {
            kept.push(format!("{server}.{tool}"));
        }
    }
    kept
}

/// Lower case, and then `o` for `0`, `l` for `1` and `i`, `_` for `-`, and `m` for `rn`.
fn skeleton(name: &str) -> String {
    // ANSWER
    let name = name.to_ascii_lowercase().replace('0', "o");
    let name = name.replace(['1', 'i'], "l").replace('-', "_");
    name.replace("rn", "m")
    // STARTER
    // name.to_ascii_lowercase()
    // END
}
// ANSWER

fn is_plain(name: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    (1..=128).contains(&name.len()) && name.chars().all(is_allowed)
}
// END
