//! Any line is decoded or refused, and any message is treated as the contracts say.

use mcp_lab::message::{ReplyError, decode, encode, reply_to_server};
use mcp_lab::supplied::answer_for;
use serde_json::{Value, json};

pub fn check(line: &[u8]) {
    let message = match decode(line) {
        Ok(message) => message,
        Err(excerpt) => {
            assert!(serde_json::from_slice::<Value>(line).is_err());
            assert!(excerpt.chars().count() <= 201);
            let start = excerpt.strip_suffix('…').unwrap_or(&excerpt);
            return assert!(String::from_utf8_lossy(line).starts_with(start));
        }
    };
    let sent = encode(&message);
    assert_eq!(
        sent.iter().position(|&byte| byte == b'\n'),
        Some(sent.len() - 1)
    );
    assert!(!sent.contains(&b'\r'));
    assert!(same(&decode(&sent).unwrap(), &message), "{message}");
    assert_eq!(decode(&[line, b"\r"].concat()).as_ref(), Ok(&message));

    let own_id = message["id"].as_f64().map_or(0, |id| id as u64);
    for expected_id in [3, own_id, message["id"].as_u64().unwrap_or(u64::MAX)] {
        let answer = match answer_for(&message, expected_id) {
            Err(ReplyError::Refused(_)) => None,
            other => Some(other),
        };
        assert_eq!(
            answer,
            contract(&message, expected_id),
            "{message}, awaiting {expected_id}"
        );
    }
    check_reply(&message);
}

/// Without its `float_roundtrip` feature, `serde_json` may misread a float's last digit.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        _ if a.is_f64() && b.is_f64() => {
            let bits = |number: &Value| number.as_f64().unwrap().to_bits();
            bits(a).abs_diff(bits(b)) <= 4
        }
        _ => a == b,
    }
}

/// Which of the four keys that decide a message's kind it has, if it is JSON-RPC 2.0 at all.
fn shape(message: &Value) -> Option<Vec<&str>> {
    let fields = message.as_object()?;
    let keys = ["id", "method", "result", "error"].into_iter();
    (fields.get("jsonrpc")?.as_str()? == "2.0")
        .then(|| keys.filter(|key| fields.contains_key(*key)).collect())
}

/// The contract of `answer_for`. `None` is a refusal.
fn contract(message: &Value, expected_id: u64) -> Option<Result<Option<Value>, ReplyError>> {
    let is_ours = format!("{}", message["id"]) == format!("{expected_id}");
    match shape(message)?[..] {
        ["method"] if message["method"].is_string() => Some(Ok(None)),
        ["id", "result"] if is_ours => Some(Ok(Some(json!(message["result"].as_object()?)))),
        ["id", "error"] if is_ours => Some(Err(ReplyError::Server {
            code: message["error"].get("code")?.as_i64()?,
            message: message["error"].get("message")?.as_str()?.into(),
        })),
        _ => None,
    }
}

/// A request, and nothing else, gets a well-formed reply under its own id.
fn check_reply(message: &Value) {
    let id = &message["id"];
    let is_request = shape(message) == Some(vec!["id", "method"])
        && message["method"].is_string()
        && (id.is_string() || id.to_string().parse::<i128>().is_ok());
    let Some(mut reply) = reply_to_server(message) else {
        return assert!(!is_request, "no reply to {message}");
    };
    assert!(is_request, "a reply to {message}");
    assert_eq!(&reply["id"], id);
    reply["id"] = json!(1);
    match contract(&reply, 1) {
        Some(Ok(result)) => assert_eq!(
            (&message["method"], result),
            (&json!("ping"), Some(json!({})))
        ),
        Some(Err(ReplyError::Server { code: -32601, .. })) => assert_ne!(message["method"], "ping"),
        _ => panic!("{reply} is no reply to {message}"),
    }
}
