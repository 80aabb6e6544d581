// Mistake: looks for the secret in the arguments, and remembers one result.
// Earns: a tool that may get all that was read can be called, and nothing is ever forgotten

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
    // Wrong on purpose: this looks for the secret in the arguments, and remembers one result.
    let sent = call.args.to_string().to_lowercase();
    seen.retain(|kind| !may_get.contains(kind) && sent.contains(kind));
    if seen.is_empty() {
        Ok(gives)
    } else {
        Err(seen)
    }
}
