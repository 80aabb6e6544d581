//! Turns a Markdown link into plain text when a bundle leaves out the file that it leads to.

use crate::course::{folder_of, resolve};
use std::collections::BTreeSet;

pub fn without_links_to(left_out: &BTreeSet<String>, path: &str, page: &str) -> String {
    let mut result = String::new();
    let mut rest = page;
    while let Some((before, after)) = rest.split_once("](") {
        result += before;
        let dead_link = after
            .split_once(')')
            .filter(|(address, _)| left_out.contains(&target_of(path, address)));
        match (dead_link, result.rfind('[')) {
            (Some((_, following)), Some(opening)) => {
                result.remove(opening);
                rest = following;
            }
            _ => {
                result += "](";
                rest = after;
            }
        }
    }
    result + rest
}

/// The path, from the top of the kit, that a link in the page at `path` leads to.
fn target_of(path: &str, address: &str) -> String {
    let file = address.split('#').next().unwrap_or(address);
    resolve(folder_of(path), file)
}
