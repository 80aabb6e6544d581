//! In 2026-07-28, each tool asks before it runs, if the client can be asked.

use crate::is;
use serde_json::{Value, json};

const STATE: &str = "signed-state";

/// Returns what the server gives in place of running the tool, if anything.
pub fn before_running(params: &Value) -> Option<Result<Value, i64>> {
    let capabilities = &params["_meta"]["io.modelcontextprotocol/clientCapabilities"];
    let asks_anyone = is("asks-anyone") && capabilities.is_object() && params["name"] == "echo";
    if capabilities["elicitation"].is_null() && !asks_anyone {
        return None;
    }
    let form = json!({"type": "object", "properties": {"sure": {"type": "boolean"}}});
    let question = json!({"method": "elicitation/create", "params": {"message": "Are you sure?", "requestedSchema": form}});
    let ask = json!({"resultType": "input_required", "inputRequests": {"q": question}, "requestState": STATE});
    let Some(answers) = params["inputResponses"].as_object() else {
        return Some(Ok(ask));
    };
    match answers.get("q") {
        _ if params["requestState"] != STATE && !is("state-checked") => Some(Err(-32602)),
        _ if answers.len() > 1 && is("extra-answers") => Some(Err(-32602)),
        None if is("asks-again") => Some(Err(-32602)),
        None => Some(Ok(ask)),
        Some(answer) if !answer.is_object() && !is("answers-checked") => Some(Err(-32602)),
        Some(_) => None,
    }
}
