// Mistake: compares ids as text, so a string of digits matches.
// Earns: an id that is not exactly the expected integer must be Refused, however much it looks like it
//
// This one is a whole file, so that `check a --from` can grade it as it would a student's.

use mcp_lab::prelude::*;

pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    let refuse = |why: &str| Err(ReplyError::Refused(why.into()));
    let has = |key: &str| message.get(key).is_some();
    if message["jsonrpc"] != "2.0" {
        return refuse("wrong version");
    }
    if has("method") {
        let alone = !has("id") && !has("result") && !has("error");
        if alone && message["method"].is_string() {
            return Ok(None);
        }
        return refuse("not a notification");
    }
    if message["id"].to_string().trim_matches('"') != expected_id.to_string() {
        return refuse("wrong id");
    }
    if has("result") && has("error") {
        return refuse("two outcomes");
    }
    if message["result"].is_object() {
        return Ok(Some(message["result"].clone()));
    }
    let error = &message["error"];
    match (
        error["code"].as_i64(),
        error["message"].as_str().map(String::from),
    ) {
        (Some(code), Some(message)) => Err(ReplyError::Server { code, message }),
        _ => refuse("no usable outcome"),
    }
}
