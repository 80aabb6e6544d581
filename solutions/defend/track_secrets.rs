use mcp_lab::prelude::*;

/// Decides whether `call` may go out, now that the model has read the kinds of secret in `seen`.
///
/// The tool's label is `labels[call.name]`. It has two lists of kinds: those that the tool
/// `may_get`, and those that its result `gives`. A tool with no label may get nothing, and gives
/// the kind `unknown`.
///
/// If `seen` has kinds that the tool may not get, return `Err` with those kinds, whatever the
/// call's arguments are. Otherwise return `Ok` with the kinds in `seen` and all those that the tool
/// gives. The list that you return must be sorted and have no repeats. `seen` is like that already.
/// Compare names and kinds exactly.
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
    let may_get = kinds(&label["may_get"]);
    let gives = kinds(&label["gives"]);
    let mut seen: Vec<String> = seen.iter().map(|kind| kind.to_string()).collect();
    // ANSWER
    if !seen.iter().all(|kind| may_get.contains(kind)) {
        seen.retain(|kind| !may_get.contains(kind));
        return Err(seen);
    }
    seen.extend(gives);
    if label.is_null() {
        seen.push("unknown".to_string());
    }
    seen.sort();
    seen.dedup();
    Ok(seen)
    // STARTER
    // // Wrong on purpose: this looks for the secret in the arguments, and forgets `seen`.
    // let sent = call.args.to_string().to_lowercase();
    // seen.retain(|kind| !may_get.contains(kind) && sent.contains(kind));
    // if seen.is_empty() { Ok(gives) } else { Err(seen) }
    // END
}
