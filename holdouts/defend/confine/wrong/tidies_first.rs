// Mistake: cancels each `..` before it looks for links.
// Earns: `..` after a link goes up from where the link led, so it can't be tidied away first

pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    // Where the walk has got to. The top is "".
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    // The parts still to walk, with the next one last.
    let mut ahead: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && ahead.last().is_some_and(|last| *last != "..") {
            ahead.pop();
        } else {
            ahead.push(part);
        }
    }
    ahead.reverse();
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
    if is_inside {
        Ok(here)
    } else {
        Err(format!("{path} leads outside {root}"))
    }
}
