//! Stages 1 and 2: JSON-RPC.

use super::app::{App, MIXED_LINE, OLD, Verdict};
use super::inputs::{INHERITED_KEYS, awkward_text, rounds, seeded_rng, word};
use mcp_lab::driver::{Failure, Status};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::errors::{PARSE_ERROR, UNKNOWN_METHOD};
use mcp_lab_protocol::wire::request::LARGEST_ID;
use std::thread::sleep;
use std::time::Duration;

/// A server may put these in every result, so they don't stop one from being empty.
const COMMON_RESULT_KEYS: [&str; 4] = ["_meta", "resultType", "ttlMs", "cacheScope"];

fn ping(id: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

pub fn one_line() -> Verdict {
    let mut app = App::start(OLD)?;
    let mut rng = seeded_rng();
    let mut ids = vec![
        json!(1),
        json!(word(&mut rng)),
        json!(0),
        json!(""),
        json!("7"),
        json!(7),
        json!(-3),
        json!(LARGEST_ID),
        json!(awkward_text(&mut rng)),
    ];
    ids.extend((0..rounds()).map(|_| json!(rng.u64(100..LARGEST_ID))));
    for id in &ids {
        let reply = app.exchange(&ping(id))?;
        let result = app.result_in("ping", &reply)?;
        let mut keys = result.as_object().into_iter().flat_map(|all| all.keys());
        app.require(
            keys.all(|key| COMMON_RESULT_KEYS.contains(&key.as_str())),
            "empty",
            "the result of `ping` is empty: \"result\": {}",
        )?;
    }

    app.lines.clear();
    app.send(
        r#"{"method": "ping", "params": {"_meta": {"id": 5}}, "id": "\u00e9", "jsonrpc": "2.0"}"#,
    );
    app.reply_to(&json!("é"))?;

    let id = json!(format!("{}\u{85}\u{2028}\u{2029}", word(&mut rng)));
    app.exchange(&ping(&id)).map_err(blame_on(
        "line-end",
        "only \\n ends a message. This id has characters such as U+2028, where Python's `splitlines` and a newer Node's `readline` also split",
    ))?;

    let id = json!(word(&mut rng).repeat(15_000));
    app.exchange(&ping(&id)).map_err(blame_on(
        "whole-line",
        "a line can be longer than one read brings, as this one of 90 KB is. Read up to the newline",
    ))?;

    answers_a_burst(&mut app)?;
    answers_a_split_line(&mut app)?;
    app.finish()
}

/// Replaces a failure's rule and hint. Use it for an input that tests one thing, so that any
/// failure has the same cause. A crash keeps its own message, which says where it happened.
pub fn blame_on(rule: &'static str, hint: &'static str) -> impl Fn(Failure) -> Failure {
    move |failure| match failure.status {
        _ if failure.rule == MIXED_LINE => failure,
        Status::Wrong | Status::TimedOut => Failure::wrong(rule, hint).shown_by(&failure.lines),
        Status::Crashed | Status::NotWritten => failure,
    }
}

fn answers_a_burst(app: &mut App) -> Verdict {
    let mut waiting: Vec<Value> = (0..rounds()).map(|n| json!(format!("burst-{n}"))).collect();
    app.lines.clear();
    let head = format!("the first of {} in one write", waiting.len());
    app.add_evidence(true, &head, &ping(&waiting[0]).to_string());
    let lines: String = waiting.iter().map(|id| format!("{}\n", ping(id))).collect();
    app.write(lines.as_bytes());
    let hint = "one read can bring several messages. Each gets one reply, with its own id";
    while !waiting.is_empty() {
        let reply = app.next_reply().map_err(blame_on("burst", hint))?;
        app.require(waiting.contains(&reply["id"]), "burst", hint)?;
        waiting.retain(|id| *id != reply["id"]);
    }
    Ok(())
}

/// Sends a line in two writes. The first half follows a whole message, so the reply to that message
/// proves that the server has read the first half.
fn answers_a_split_line(app: &mut App) -> Verdict {
    let whole = json!("whole");
    let split = json!("茶");
    let lines = format!("{}\n{}\n", ping(&whole), ping(&split));
    let inside_a_character = lines.find('茶').unwrap_or(0) + 1;
    let (first, second) = lines.as_bytes().split_at(inside_a_character);
    app.lines.clear();
    app.add_evidence(true, "", &ping(&whole).to_string());
    app.add_evidence(true, "in two writes", &ping(&split).to_string());
    let blame_on_split = blame_on(
        "split",
        "a read can end inside a message, and inside a character. Keep the bytes until the newline comes, and only then decode them",
    );
    app.write(first);
    app.reply_to(&whole).map_err(&blame_on_split)?;
    sleep(Duration::from_millis(30));
    app.write(second);
    app.reply_to(&split).map(drop).map_err(&blame_on_split)
}

pub fn errors() -> Verdict {
    // Until the next stage, `initialize` is one more unknown method.
    let (mut app, _) = App::open(OLD)?;
    follows_json_rpc(&mut app)?;
    app.finish()
}

/// Runs the checks of stage 2. Stage 3 runs them again in the newer era.
pub fn follows_json_rpc(app: &mut App) -> Verdict {
    let mut rng = seeded_rng();
    for id in [json!(0), json!("")] {
        let mut request = app.request(&format!("{}/list", word(&mut rng)), json!({}));
        request["id"] = id;
        refuses_unknown_method(app, &request)?;
    }
    let awkward = awkward_text(&mut rng);
    // With an id, this is a request.
    let like_a_notification = format!("notifications/{}", word(&mut rng));
    let near_misses = [
        "Ping",
        "ping/pong",
        "pin",
        "ping ",
        &awkward,
        &like_a_notification,
    ];
    for method in near_misses.into_iter().chain(INHERITED_KEYS) {
        let request = app.request(method, json!({}));
        refuses_unknown_method(app, &request)?;
    }

    app.ignores(&format!("notifications/{}", word(&mut rng)), json!({}))?;
    app.ignores(
        "notifications/cancelled",
        json!({"requestId": rng.u32(1_000..)}),
    )?;
    app.ignores(&word(&mut rng), json!({"id": 1}))?;
    app.ignores("ping", json!({}))?;

    let words = format!("{} {}", word(&mut rng), word(&mut rng));
    for line in [&words, "{\"jsonrpc\": \"2.0\", \"method\":", ""] {
        if let Some(reply) = reply_to_bad_line(app, line)? {
            app.require(
                reply.get("id") == Some(&Value::Null) && PARSE_ERROR.matches(&reply),
                "parse-error",
                "a line that is not JSON gets error -32700, with \"id\": null",
            )?;
        }
    }
    for line in ["null", &rng.u16(..).to_string(), "\"id\""] {
        if let Some(reply) = reply_to_bad_line(app, line)? {
            app.require(
                reply["id"].is_null() && reply.get("error").is_some(),
                "no-message",
                "a line of JSON that is not an object gets an error with a null id, or nothing",
            )?;
        }
    }
    Ok(())
}

fn refuses_unknown_method(app: &mut App, request: &Value) -> Verdict {
    let reply = app.exchange(request)?;
    app.require(
        UNKNOWN_METHOD.matches(&reply),
        "unknown-method",
        "a method that you don't have gets an `error`, with the code -32601",
    )
}

/// Sends a bad line and then a valid request, and returns the reply to the bad line if there is
/// one. Most of the official SDKs send none, so that passes too.
fn reply_to_bad_line(app: &mut App, line: &str) -> Verdict<Option<Value>> {
    app.lines.clear();
    app.add_evidence(
        true,
        if line.is_empty() { "an empty line" } else { "" },
        line,
    );
    let request = app.harmless_request();
    app.add_evidence(true, "", &request.to_string());
    app.write(format!("{line}\n{request}\n").as_bytes());
    let reply = app.next_reply()?;
    if reply["id"] == request["id"] {
        return Ok(None);
    }
    app.reply_to(&request["id"])?;
    Ok(Some(reply))
}
