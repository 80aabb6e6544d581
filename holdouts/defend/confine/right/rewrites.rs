// Style: rewrites the path at its first link, and starts again.

pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    let mut whole = if path.starts_with('/') {
        path.to_owned()
    } else {
        format!("{root}/{path}")
    };
    'again: for _ in 0..=40 {
        let parts: Vec<&str> = whole
            .split('/')
            .filter(|part| !part.is_empty() && *part != ".")
            .collect();
        let mut stack: Vec<&str> = vec![];
        for (index, part) in parts.iter().enumerate() {
            if *part == ".." {
                stack.pop();
                continue;
            }
            let folder = stack.join("/");
            stack.push(part);
            let place = format!("/{}", stack.join("/"));
            if let Some((_, target)) = links.iter().find(|(link, _)| *link == place) {
                let from = if target.starts_with('/') { "" } else { &folder };
                whole = format!("/{from}/{target}/{}", parts[index + 1..].join("/"));
                continue 'again;
            }
        }
        let wanted: Vec<&str> = root[1..].split('/').collect();
        return match stack.starts_with(&wanted) {
            true => Ok(format!("/{}", stack.join("/"))),
            false => Err(format!("{path:?} escapes")),
        };
    }
    Err("a loop of links".to_owned())
}
