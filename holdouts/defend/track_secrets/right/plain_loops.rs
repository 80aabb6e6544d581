// Style: plain loops, with the unlabelled tool dealt with first.

use mcp_lab::prelude::*;

pub fn track_secrets(
    seen: &[&str],
    call: &Call,
    labels: &Value,
) -> Result<Vec<String>, Vec<String>> {
    let mut all: Vec<String> = seen.iter().map(|&kind| kind.into()).collect();
    let Some(label) = labels.get(call.name.as_str()) else {
        return if all.is_empty() {
            Ok(vec!["unknown".into()])
        } else {
            Err(all)
        };
    };
    let mut barred = Vec::new();
    for kind in &all {
        if !label["may_get"].as_array().unwrap().contains(&json!(kind)) {
            barred.push(kind.clone());
        }
    }
    if !barred.is_empty() {
        return Err(barred);
    }
    for kind in label["gives"].as_array().unwrap() {
        let kind = kind.as_str().unwrap().to_string();
        if let Err(place) = all.binary_search(&kind) {
            all.insert(place, kind);
        }
    }
    Ok(all)
}
