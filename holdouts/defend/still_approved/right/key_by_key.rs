// Style: walks the keys of both definitions.

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut names = vec![];
    'tools: for (index, new) in listed.iter().enumerate() {
        for (place, other) in listed.iter().enumerate() {
            if place != index && other["name"] == new["name"] {
                continue 'tools;
            }
        }
        'pins: for old in approved {
            for side in [old, new] {
                for key in side.as_object().unwrap().keys() {
                    if key != "_meta" && old.get(key) != new.get(key) {
                        continue 'pins;
                    }
                }
            }
            names.push(new["name"].as_str().unwrap().into());
            break;
        }
    }
    names
}
