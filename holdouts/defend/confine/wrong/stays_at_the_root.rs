// Mistake: holds `..` at the root, and so answers for another file.
// Earns: `..` goes up one folder: refuse a walk that ends outside, and allow one that doesn't

pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    // Where the walk has got to. The top is "".
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    // The parts still to walk, with the next one last.
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    let mut followed = 0;
    while let Some(part) = ahead.pop() {
        let next = format!("{here}/{part}");
        match (part, links.iter().find(|link| link.0 == next)) {
            ("" | ".", _) => {}
            ("..", _) => here.truncate(here.rfind('/').unwrap_or(0).max(root.len())),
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
