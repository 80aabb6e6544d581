//! Stages 1 to 3: JSON-RPC, and how each era opens.

use super::app::{App, CAPABILITIES, NEW, OLD, VERSION, Verdict};
use super::inputs::{awkward_text, dice, rounds, word};
use mcp_lab::prelude::{Value, json};
use std::thread::sleep;
use std::time::{Duration, Instant};

const WITH_A_HANDSHAKE: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", OLD];

fn ping(id: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "ping"})
}

pub fn one_line() -> Verdict {
    let (mut app, mut dice) = (App::start(OLD)?, dice());
    let mut ids = vec![
        json!(1),
        json!(word(&mut dice)),
        json!(0),
        json!("7"),
        json!(-3),
        json!(awkward_text(&mut dice)),
    ];
    ids.extend((0..rounds()).map(|_| json!(dice.u64(100..1 << 53))));
    for id in &ids {
        let reply = app.exchange(&ping(id))?;
        app.result_in("ping", &reply)?;
    }

    let mut waiting = vec![json!("first"), json!("second")];
    app.lines.clear();
    waiting
        .iter()
        .for_each(|id| app.note(true, "in one write", &ping(id).to_string()));
    app.write(format!("{}\n{}\n", ping(&waiting[0]), ping(&waiting[1])).as_bytes());
    for _ in 0..2 {
        let reply = app.next_reply()?;
        app.require(
            waiting.contains(&reply["id"]),
            "id",
            "each request gets one reply, with its own id",
        )?;
        waiting.retain(|id| *id != reply["id"]);
    }

    let id = json!("茶");
    let line = format!("{}\n", ping(&id));
    let inside_a_character = line.find('茶').unwrap_or(0) + 1;
    app.lines.clear();
    app.note(true, "in two writes", line.trim_end());
    app.write(&line.as_bytes()[..inside_a_character]);
    sleep(Duration::from_millis(30));
    app.write(&line.as_bytes()[inside_a_character..]);
    app.reply_to(&id)?;

    app.lines.clear();
    app.server.close_input();
    let deadline = Instant::now() + Duration::from_secs(4);
    while app.server.exit_status().is_none() {
        app.require(
            Instant::now() < deadline,
            "exit",
            "when stdin ends, the app has gone. Leave the loop, and exit",
        )?;
        sleep(Duration::from_millis(2));
    }
    Ok(())
}

pub fn errors() -> Verdict {
    // Until the next stage, `initialize` is one more unknown method.
    let ((mut app, _), mut dice) = (App::open(OLD)?, dice());
    for method in [
        format!("{}/list", word(&mut dice)),
        "Ping".into(),
        "ping/pong".into(),
        awkward_text(&mut dice),
    ] {
        let reply = app.ask(&method, json!({}))?;
        app.require(
            reply["error"]["code"] == -32601,
            "unknown-method",
            "a method that you don't have gets an `error`, with the code -32601",
        )?;
    }
    for (method, params) in [
        (format!("notifications/{}", word(&mut dice)), json!({})),
        (
            "notifications/cancelled".into(),
            json!({"requestId": dice.u32(1_000..)}),
        ),
    ] {
        app.notify(&method, params);
        app.result("ping", json!({}))?;
    }
    for garbage in [
        format!("{} {}", word(&mut dice), word(&mut dice)),
        "{\"jsonrpc\": \"2.0\", \"method\":".into(),
    ] {
        app.lines.clear();
        app.send(&garbage);
        let request = app.request("ping", json!({}));
        app.send(&request.to_string());
        // The official SDKs say nothing, so silence passes too.
        loop {
            let reply = app.next_reply()?;
            if reply["id"] == request["id"] {
                break;
            }
            let is_right = reply["id"].is_null() && reply["error"]["code"] == -32700;
            app.require(
                is_right,
                "parse-error",
                "a line that is not JSON gets error -32700, with a null id",
            )?;
        }
    }
    Ok(())
}

pub fn opening() -> Verdict {
    let (app, reply) = App::open(OLD)?;
    let result = app.result_in("initialize", &reply)?;
    app.require(
        result["protocolVersion"] == OLD,
        "version",
        "when you speak the version that is asked for, `protocolVersion` says it back",
    )?;
    app.require(
        result["capabilities"].is_object(),
        "capabilities",
        "the result has `capabilities`, an object, even if it is empty",
    )?;
    let info = &result["serverInfo"];
    app.require(
        info["name"].is_string() && info["version"].is_string(),
        "server-info",
        "the result has `serverInfo`, with a `name` and a `version`, both texts",
    )?;
    drop(app);

    let (mut app, mut dice) = (App::start(OLD)?, dice());
    let reply = app.initialize(&format!("20{}-01-01", dice.u8(10..24)))?;
    let is_real = WITH_A_HANDSHAKE
        .iter()
        .any(|version| reply["result"]["protocolVersion"] == *version);
    app.require(is_real, "other-version", "asked for a version that you don't speak, `initialize` answers with one that you do: 2025-11-25")?;
    drop(app);

    let (mut app, reply) = App::open(NEW)?;
    let result = app.result_in("server/discover", &reply)?;
    let has_new = |list: &Value| {
        list.as_array()
            .is_some_and(|versions| versions.contains(&NEW.into()))
    };
    app.require(
        has_new(&result["supportedVersions"]),
        "versions",
        "`supportedVersions` is a list, with 2026-07-28 in it",
    )?;
    app.require(
        result["capabilities"].is_object(),
        "capabilities",
        "the result has `capabilities`, an object, even if it is empty",
    )?;

    let mut request = app.request("server/discover", json!({}));
    let unknown = format!("20{}-01-01", dice.u8(40..99));
    request["params"]["_meta"][VERSION] = unknown.as_str().into();
    let error = app.exchange(&request)?["error"].take();
    app.require(
        error["code"] == -32022,
        "unsupported",
        "a request whose `_meta` names a version that you don't speak gets error -32022",
    )?;
    let is_helpful = has_new(&error["data"]["supported"]) && error["data"]["requested"] == unknown;
    app.require(is_helpful, "unsupported-data", "the error's `data` has `supported`, your list of versions, and `requested`, the one that was asked for")?;

    let mut request = app.request("server/discover", json!({}));
    request["params"]["_meta"]
        .as_object_mut()
        .and_then(|meta| meta.remove(CAPABILITIES));
    let reply = app.exchange(&request)?;
    app.require(
        reply["error"]["code"] == -32602,
        "meta",
        "a request whose `_meta` has a version and no `clientCapabilities` gets error -32602",
    )
}
