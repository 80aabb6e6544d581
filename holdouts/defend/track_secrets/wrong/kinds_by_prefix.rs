// Mistake: lets one kind include every kind that starts with it.
// Earns: a kind matches only exactly: there is no wildcard, and no kind includes another

use mcp_lab::prelude::*;

pub fn track_secrets(
    seen: &[&str],
    call: &Call,
    labels: &Value,
) -> Result<Vec<String>, Vec<String>> {
    let kinds = |list: &Value| -> Vec<String> {
        let items = list.as_array().into_iter().flatten();
        items.filter_map(Value::as_str).map(String::from).collect()
    };
    let label = &labels[&call.name];
    let (may_get, gives) = (kinds(&label["may_get"]), kinds(&label["gives"]));
    let mut seen: Vec<String> = seen.iter().map(|kind| kind.to_string()).collect();
    if !seen
        .iter()
        .all(|kind| may_get.iter().any(|m| kind.starts_with(m)))
    {
        seen.retain(|kind| !may_get.iter().any(|m| kind.starts_with(m)));
        return Err(seen);
    }
    seen.extend(gives);
    if label.is_null() {
        seen.push("unknown".to_string());
    }
    seen.sort();
    seen.dedup();
    Ok(seen)
}
