//! Stages 1 and 2: JSON-RPC.

use super::app::{App, MIXED_LINE, OLD, Verdict};
use super::inputs::{INHERITED_KEYS, awkward_text, dice, rounds, word};
use mcp_lab::driver::{Failure, Status};
use mcp_lab::prelude::{Value, json};
use std::thread::sleep;
use std::time::Duration;

/// The largest whole number that JavaScript holds exactly.
const LARGEST_ID: u64 = (1 << 53) - 1;
/// A server may put these in every result, so they don't stop one from being empty.
const ENVELOPE: [&str; 4] = ["_meta", "resultType", "ttlMs", "cacheScope"];

fn ping(id: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

pub fn one_line() -> Verdict {
    let mut app = App::start(OLD)?;
    let mut dice = dice();
    let mut ids = vec![
        json!(1),
        json!(word(&mut dice)),
        json!(0),
        json!(""),
        json!("7"),
        json!(7),
        json!(-3),
        json!(LARGEST_ID),
        json!(awkward_text(&mut dice)),
    ];
    ids.extend((0..rounds()).map(|_| json!(dice.u64(100..LARGEST_ID))));
    for id in &ids {
        let reply = app.exchange(&ping(id))?;
        let result = app.result_in("ping", &reply)?;
        let mut keys = result.as_object().into_iter().flat_map(|all| all.keys());
        app.require(
            keys.all(|key| ENVELOPE.contains(&key.as_str())),
            "empty",
            "the result of `ping` is empty: \"result\": {}",
        )?;
    }

    app.lines.clear();
    app.send(
        r#"{"method": "ping", "params": {"_meta": {"id": 5}}, "id": "\u00e9", "jsonrpc": "2.0"}"#,
    );
    app.reply_to(&json!("é"))?;

    let id = json!(format!("{}\u{85}\u{2028}\u{2029}", word(&mut dice)));
    app.exchange(&ping(&id)).map_err(because(
        "line-end",
        "only \\n ends a message. This id has characters such as U+2028, where Python's `splitlines` and a newer Node's `readline` also split",
    ))?;

    let id = json!(word(&mut dice).repeat(15_000));
    app.exchange(&ping(&id)).map_err(because(
        "whole-line",
        "a line can be longer than one read brings, as this one of 90 KB is. Read up to the newline",
    ))?;

    answers_a_burst(&mut app)?;
    answers_a_split_line(&mut app)?;
    app.finish()
}

/// For an input that tries one thing, so that any failure has the same cause. A crash keeps its
/// own words, which say where it happened.
pub fn because(rule: &'static str, hint: &'static str) -> impl Fn(Failure) -> Failure {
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
    app.note(true, &head, &ping(&waiting[0]).to_string());
    let lines: String = waiting.iter().map(|id| format!("{}\n", ping(id))).collect();
    app.write(lines.as_bytes());
    let hint = "one read can bring several messages. Each gets one reply, with its own id";
    while !waiting.is_empty() {
        let reply = app.next_reply().map_err(because("burst", hint))?;
        app.require(waiting.contains(&reply["id"]), "burst", hint)?;
        waiting.retain(|id| *id != reply["id"]);
    }
    Ok(())
}

/// The first half follows a whole message, whose reply proves that the server has read it.
fn answers_a_split_line(app: &mut App) -> Verdict {
    let whole = json!("whole");
    let split = json!("茶");
    let lines = format!("{}\n{}\n", ping(&whole), ping(&split));
    let inside_a_character = lines.find('茶').unwrap_or(0) + 1;
    let (first, second) = lines.as_bytes().split_at(inside_a_character);
    app.lines.clear();
    app.note(true, "", &ping(&whole).to_string());
    app.note(true, "in two writes", &ping(&split).to_string());
    let gathered = because(
        "split",
        "a read can end inside a message, and inside a character. Keep the bytes until the newline comes, and only then decode them",
    );
    app.write(first);
    app.reply_to(&whole).map_err(&gathered)?;
    sleep(Duration::from_millis(30));
    app.write(second);
    app.reply_to(&split).map(drop).map_err(&gathered)
}

pub fn errors() -> Verdict {
    // Until the next stage, `initialize` is one more unknown method.
    let (mut app, _) = App::open(OLD)?;
    keeps_to_json_rpc(&mut app)?;
    app.finish()
}

/// Stage 2, which stage 3 repeats in the newer era.
pub fn keeps_to_json_rpc(app: &mut App) -> Verdict {
    let mut dice = dice();
    for id in [json!(0), json!("")] {
        let mut request = app.request(&format!("{}/list", word(&mut dice)), json!({}));
        request["id"] = id;
        lacks_method(app, &request)?;
    }
    let awkward = awkward_text(&mut dice);
    // With an id, this is a request.
    let like_a_notification = format!("notifications/{}", word(&mut dice));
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
        lacks_method(app, &request)?;
    }

    app.ignores(&format!("notifications/{}", word(&mut dice)), json!({}))?;
    app.ignores(
        "notifications/cancelled",
        json!({"requestId": dice.u32(1_000..)}),
    )?;
    app.ignores(&word(&mut dice), json!({"id": 1}))?;
    app.ignores("ping", json!({}))?;

    let words = format!("{} {}", word(&mut dice), word(&mut dice));
    for line in [&words, "{\"jsonrpc\": \"2.0\", \"method\":", ""] {
        if let Some(reply) = reply_to_bad_line(app, line)? {
            app.require(
                reply.get("id") == Some(&Value::Null) && reply["error"]["code"] == -32700,
                "parse-error",
                "a line that is not JSON gets error -32700, with \"id\": null",
            )?;
        }
    }
    for line in ["null", &dice.u16(..).to_string(), "\"id\""] {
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

fn lacks_method(app: &mut App, request: &Value) -> Verdict {
    let reply = app.exchange(request)?;
    app.require(
        reply["error"]["code"] == -32601,
        "unknown-method",
        "a method that you don't have gets an `error`, with the code -32601",
    )
}

/// What comes before the reply to a sound request that follows the line. Most of the official SDKs
/// say nothing, so that passes too.
fn reply_to_bad_line(app: &mut App, line: &str) -> Verdict<Option<Value>> {
    app.lines.clear();
    app.note(
        true,
        if line.is_empty() { "an empty line" } else { "" },
        line,
    );
    let request = app.simplest_request();
    app.note(true, "", &request.to_string());
    app.write(format!("{line}\n{request}\n").as_bytes());
    let reply = app.next_reply()?;
    if reply["id"] == request["id"] {
        return Ok(None);
    }
    app.reply_to(&request["id"])?;
    Ok(Some(reply))
}
