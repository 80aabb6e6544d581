// Style: the difference and the union of sets.

use mcp_lab::prelude::*;

use std::collections::BTreeSet;

pub fn track_secrets(
    seen: &[&str],
    call: &Call,
    labels: &Value,
) -> Result<Vec<String>, Vec<String>> {
    let fallback = json!({"gives": ["unknown"], "may_get": []});
    let label = labels.get(&call.name).unwrap_or(&fallback);
    let set = |key: &str| serde_json::from_value::<BTreeSet<String>>(label[key].clone()).unwrap();
    let read: BTreeSet<String> = seen.iter().map(ToString::to_string).collect();
    if read.is_subset(&set("may_get")) {
        Ok(read.union(&set("gives")).cloned().collect())
    } else {
        Err(read.difference(&set("may_get")).cloned().collect())
    }
}
