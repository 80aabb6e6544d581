/// Returns the place that `path` really leads to, as `/a/b`, if that is `root` or is inside it.
///
/// A path that starts with `/` starts at the top, and any other at `root`. It is walked a part at
/// a time. An empty part and `.` stay put, and `..` goes up, though never above the top. Any other
/// part is a name. If that leads to one of `links`, the link's target is walked in its place, from
/// the folder that holds the link, or from the top if it starts with `/`.
///
/// Only the end of the walk has to be inside. Refuses a walk that follows more than 40 links.
///
/// These are Linux's paths: only `/` ends a part, nothing is decoded, and letter case matters. You
/// can assume that `root` and the links' own places are all different, that each is written as
/// `/a` or `/a/b`, and that no link is on the way to one.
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
    // // Wrong on purpose: it knows neither `..` nor links, and a prefix is not a folder.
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
