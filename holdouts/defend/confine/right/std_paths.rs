// Style: `std::path`, and a walk that calls itself.

use std::path::{Component, Path, PathBuf};

fn walk(mut at: PathBuf, path: &str, links: &[(&str, &str)], budget: &mut u32) -> Option<PathBuf> {
    for component in Path::new(path).components() {
        match component {
            Component::RootDir => at = PathBuf::from("/"),
            Component::ParentDir => {
                at.pop();
            }
            Component::Normal(name) => match links
                .iter()
                .find(|(link, _)| Path::new(link) == at.join(name))
            {
                Some((_, target)) => {
                    *budget = budget.checked_sub(1)?;
                    at = walk(at, target, links, budget)?;
                }
                None => at.push(name),
            },
            _ => {}
        }
    }
    Some(at)
}

pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    let end = walk(root.into(), path, links, &mut 40).ok_or("too many links")?;
    if end.starts_with(root) {
        Ok(end.display().to_string())
    } else {
        Err("outside".into())
    }
}
