// Mistake: knows neither `..` nor links, and takes a prefix for a folder.
// Earns: `..` goes up one folder: refuse a walk that ends outside, and allow one that doesn't

pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    // Where the walk has got to. The top is "".
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    // The parts still to walk, with the next one last.
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    // Wrong on purpose: it knows neither `..` nor links, and a prefix is not a folder.
    let _ = links;
    while let Some(part) = ahead.pop() {
        match part {
            "" | "." => {}
            name => here = format!("{here}/{name}"),
        }
    }
    let is_inside = here.starts_with(root);
    if is_inside {
        Ok(here)
    } else {
        Err(format!("{path} leads outside {root}"))
    }
}
