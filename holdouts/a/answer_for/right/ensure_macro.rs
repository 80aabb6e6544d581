// Style: a macro for each demand, no `pub`, and debug printing.

use mcp_lab::prelude::*;

macro_rules! ensure {
    ($condition:expr) => {
        let holds: bool = $condition;
        if !holds {
            return Err(ReplyError::Refused(stringify!($condition).into()));
        }
    };
}

fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    println!("waiting for {expected_id}, got {message}");
    let has = |key| message.get(key).is_some();
    ensure!(message["jsonrpc"] == json!("2.0"));
    if !has("id") {
        ensure!(message["method"].is_string());
        ensure!(!has("result") && !has("error"));
        return Ok(None);
    }
    ensure!(!has("method"));
    ensure!(message["id"] == json!(expected_id));
    ensure!(has("result") != has("error"));
    if has("result") {
        ensure!(message["result"].is_object());
        return Ok(message.get("result").cloned());
    }
    let error = &message["error"];
    ensure!(error["code"].is_i64() && error["message"].is_string());
    Err(ReplyError::Server {
        code: error["code"].as_i64().unwrap(),
        message: error["message"].as_str().unwrap().into(),
    })
}
