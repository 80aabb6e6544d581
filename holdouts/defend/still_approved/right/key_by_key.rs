// Style: finds the pin by name, and walks the keys of both.

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut names = vec![];
    'tools: for (index, new) in listed.iter().enumerate() {
        for (place, other) in listed.iter().enumerate() {
            if place != index && other["name"] == new["name"] {
                continue 'tools;
            }
        }
        let Some(old) = approved.iter().find(|old| old["name"] == new["name"]) else {
            continue;
        };
        for side in [old, new] {
            for key in side.as_object().unwrap().keys() {
                if key != "_meta" && old[key] != new[key] {
                    continue 'tools;
                }
            }
        }
        names.push(new["name"].as_str().unwrap().into());
    }
    names
}
