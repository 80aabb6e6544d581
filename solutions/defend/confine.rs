/// Works out where `path` really leads. If that is `root` or is inside it, returns that place in
/// the form `/a/b`. Otherwise refuses.
///
/// Start at the top of the disk if `path` starts with `/`, and otherwise at `root`. Then walk the
/// path one part at a time:
///
/// - An empty part, or `.`, does not move.
/// - `..` goes up one folder. At the top, it does not move.
/// - Any other part is a name, and goes down. But if the name leads to one of `links`, walk the
///   link's target in place of the name. A target that starts with `/` starts at the top. Any other
///   starts at the folder that holds the link.
///
/// Only the end of the walk has to be inside `root`. Refuse a walk that follows more than 40 links.
///
/// These are Linux's paths: only `/` ends a part, nothing is decoded, and letter case matters. You
/// can assume that `root` and the links' own paths are all different, that each is written as `/a`
/// or `/a/b`, and that none of them goes through a link.
pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    // Where the walk has got to. The top is "".
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    // The parts still to walk, with the next one last.
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    // ANSWER
    let mut followed = 0;
    while let Some(part) = ahead.pop() {
        let next = format!("{here}/{part}");
        match (part, links.iter().find(|link| link.0 == next)) {
            ("" | ".", _) => {}
            ("..", _) => here.truncate(here.rfind('/').unwrap_or(0)),
            (_, None) => here = next,
            (_, Some(_)) if followed == 40 => return Err(format!("{path} has too many links")),
            (_, Some((_, target))) => {
                followed += 1;
                if target.starts_with('/') {
                    here.clear();
                }
                ahead.extend(target.rsplit('/'));
            }
        }
    }
    let is_inside = here == root || here.starts_with(&format!("{root}/"));
    // STARTER
    // // Wrong on purpose: this handles neither `..` nor links, and its test of `root` is too
    // // loose.
    // let _ = links;
    // while let Some(part) = ahead.pop() {
    //     match part {
    //         "" | "." => {}
    //         name => here = format!("{here}/{name}"),
    //     }
    // }
    // let is_inside = here.starts_with(root);
    // END
    if is_inside {
        Ok(here)
    } else {
        Err(format!("{path} leads outside {root}"))
    }
}
