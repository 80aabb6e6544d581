//! The host checks a call's arguments itself, and trusts neither the model nor the server to.

use serde_json::Value;

const MAX_PROBLEMS_SHOWN: usize = 5;

/// Checks `arguments` against a tool's `inputSchema`. If the schema is invalid, every call is
/// refused.
pub fn check_arguments(tool: &Value, arguments: &Value) -> Result<(), String> {
    if !arguments.is_object() {
        return Err("invalid arguments: they must be a JSON object".into());
    }
    let schema = jsonschema::validator_for(&tool["inputSchema"]).map_err(|error| {
        format!("the tool's own schema can't be used, so no call is sent: {error}")
    })?;
    let problems = schema
        .iter_errors(arguments)
        .take(MAX_PROBLEMS_SHOWN)
        .map(|error| {
            // The value is left out, since it may be long or secret.
            let place = error.instance_path().to_string();
            error
                .masked_with(place.strip_prefix('/').unwrap_or("the object"))
                .to_string()
        });
    match problems.collect::<Vec<_>>().as_slice() {
        [] => Ok(()),
        problems => Err(format!("invalid arguments: {}", problems.join("; "))),
    }
}
