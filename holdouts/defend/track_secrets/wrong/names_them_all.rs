// Mistake: names kinds that the tool may get.
// Earns: every kind must be allowed. Name all those that are not, and no others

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
    if !seen.iter().all(|kind| may_get.contains(kind)) {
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
