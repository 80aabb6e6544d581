/// Returns `server.tool` for each pair `(server, tool)` in `tools`, in order, except for the pairs
/// that these rules drop. Two names *look alike* if their skeletons are equal.
///
/// 1. Drop a pair if the server's or the tool's name is not *plain*. A plain name has 1 to 128
///    characters, which are all ASCII letters, digits, `_` or `-`. A tool's name may have `.` too.
/// 2. If several servers look alike, keep only the tools of the one that comes first in `tools`.
/// 3. If a tool's name has a `.`, take the part before the first `.`. Drop the pair if that part
///    looks like a server in `tools`, but does not look like the tool's own server.
///
/// Rules 2 and 3 count the server of every pair in `tools`, even of a pair that is dropped. If a
/// pair comes twice, apply the rules to each copy.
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
        // let is_itself = !skeleton(server).is_empty(); // Wrong on purpose: no rule is checked.
        // END
        if is_itself {
            kept.push(format!("{server}.{tool}"));
        }
    }
    kept
}

/// Changes `name` to lower case. Then replaces `0` with `o`, both `1` and `i` with `l`, `-` with
/// `_`, and `rn` with `m`.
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
