// Style: sorts the message into an enum, then decides.

use mcp_lab::prelude::*;

enum Kind<'a> {
    Notification,
    Success(u64, &'a Value),
    Failure(u64, i64, &'a str),
}

fn classify(message: &Value) -> Option<Kind<'_>> {
    let fields = message.as_object()?;
    (fields.get("jsonrpc")?.as_str()? == "2.0").then_some(())?;
    let present: Vec<&str> = ["method", "id", "result", "error"]
        .into_iter()
        .filter(|key| fields.contains_key(*key))
        .collect();
    match present[..] {
        ["method"] => fields["method"].as_str().map(|_| Kind::Notification),
        ["id", "result"] => {
            fields["result"].as_object()?;
            Some(Kind::Success(fields["id"].as_u64()?, &fields["result"]))
        }
        ["id", "error"] => Some(Kind::Failure(
            fields["id"].as_u64()?,
            fields["error"].get("code")?.as_i64()?,
            fields["error"].get("message")?.as_str()?,
        )),
        _ => None,
    }
}

pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    match classify(message) {
        Some(Kind::Notification) => Ok(None),
        Some(Kind::Success(id, result)) if id == expected_id => Ok(Some(result.clone())),
        Some(Kind::Failure(id, code, text)) if id == expected_id => Err(ReplyError::Server {
            code,
            message: text.to_owned(),
        }),
        _ => Err(ReplyError::Refused(String::new())),
    }
}
