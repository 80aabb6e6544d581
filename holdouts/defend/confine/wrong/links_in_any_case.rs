// Mistake: follows a link whose name is in another letter case.
// Earns: a link is one exact place: a longer name, another letter case, or the same name elsewhere, is not it

pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    let mut followed = 0;
    while let Some(part) = ahead.pop() {
        let next = format!("{here}/{part}");
        match (
            part,
            links.iter().find(|link| link.0.eq_ignore_ascii_case(&next)),
        ) {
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
