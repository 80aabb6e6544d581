// The work of the example student in docs/marking.md. `authorize` is right. `answer_for` never
// looks at `jsonrpc`, and `offer` doesn't sort its result.

use mcp_lab::prelude::*;

pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    let refused = || ReplyError::Refused("this is not our reply".into());
    let has = |key: &str| message.get(key).is_some();
    if has("method") {
        let is_notification =
            message["method"].is_string() && !has("id") && !has("result") && !has("error");
        return is_notification.then_some(None).ok_or_else(refused);
    }
    if message["id"].as_u64() != Some(expected_id) {
        return Err(refused());
    }
    match (message.get("result"), message.get("error")) {
        (Some(result), None) if result.is_object() => Ok(Some(result.clone())),
        (None, Some(error)) => Err(ReplyError::Server {
            code: error["code"].as_i64().ok_or_else(refused)?,
            message: error["message"].as_str().ok_or_else(refused)?.into(),
        }),
        _ => Err(refused()),
    }
}

pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    if advertised.contains(&name) && allowed.contains(&name) {
        Ok(())
    } else {
        Err(format!("{name} may not be called"))
    }
}

pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    let is_allowed = |tool: &&Value| allowed.iter().any(|name| tool["name"] == *name);
    let describe = |tool: &Value| {
        json!({"type": "function", "function": {
            "name": tool["name"],
            "description": tool["description"].as_str().unwrap_or(""),
            "parameters": tool["inputSchema"],
        }})
    };
    tools.iter().filter(is_allowed).map(describe).collect()
}
