//! A server of both eras that follows its script, and notes each rule that the client breaks.

use super::peer::{Peer, Scene, Stage};
use super::relay::IGNORE_SIGTERM;
use super::script::{Ending, Habit, Script};
use super::tools;
use mcp_lab::prelude::{Value, json};
use std::collections::HashSet;
use std::fs::File;
use std::sync::mpsc::Receiver;
use std::thread::sleep;
use std::time::{Duration, Instant};

const OLD: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const NEW: &str = "2026-07-28";
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

pub fn serve(scene: &Scene, input: Receiver<Vec<u8>>, output: File) {
    scene.log().first_start.get_or_insert_with(Instant::now);
    let mut server = Peer {
        scene,
        input,
        output,
        unread: Vec::new(),
        stage: Stage::New,
        ids: HashSet::new(),
        unsaid: String::new(),
        pings: 0,
        held: Vec::new(),
    };
    match scene.script.habit {
        Habit::Lingers => server.packet(IGNORE_SIGTERM, &[]),
        Habit::PrintsBanner => server.say(&format!("Listening on stdio ({})", scene.words.decoy)),
        _ => {}
    }
    while let Some(message) = server.held.pop().or_else(|| server.receive()) {
        let goes_on = match scene.script.habit {
            Habit::NeverSpeaks => true,
            Habit::DiesAtOnce => false,
            _ => handle(&mut server, &message).is_some(),
        };
        if !goes_on {
            break;
        }
    }
    if scene.script.habit == Habit::SavesItsWork {
        sleep(Duration::from_millis(120));
    }
    while scene.script.habit == Habit::Lingers && !scene.log().is_over {
        sleep(Duration::from_millis(10));
    }
}

fn server_info() -> Value {
    json!({"name": "scripted", "version": "1"})
}

fn capabilities() -> Value {
    json!({"tools": {"listChanged": true}, "logging": {}})
}

fn initialize(peer: &mut Peer, id: &Value, params: &Value) -> Option<()> {
    let info = &params["clientInfo"];
    let asked = &params["protocolVersion"];
    let is_whole = asked.is_string()
        && params["capabilities"].is_object()
        && info["name"].is_string()
        && info["version"].is_string();
    peer.require(is_whole, "initialize", "`initialize` gives `protocolVersion`, `capabilities`, and `clientInfo` with a `name` and a `version`")?;
    peer.scene.log().is_new_era = false;
    if peer.scene.script.habit == Habit::RefusesHandshake {
        return peer.refuse(
            id,
            json!({"code": -32603, "message": peer.scene.words.decoy}),
        );
    }
    peer.stage = Stage::Initializing;
    let agreed = OLD
        .into_iter()
        .find(|known| asked == known)
        .unwrap_or(OLD[0]);
    peer.reply(id, json!({"protocolVersion": agreed, "capabilities": capabilities(), "serverInfo": server_info()}))
}

/// JSON-RPC has an error with no id for a line that is no message, and Rust's SDK sends it.
fn is_about_a_stray_line(script: Script, message: &Value) -> bool {
    let prints_one =
        script.habit == Habit::PrintsBanner || script.ending == Ending::AnswersAfterStrayLines;
    prints_one && message["id"].is_null() && message["error"].is_object()
}

fn handle(peer: &mut Peer, message: &Value) -> Option<()> {
    if is_about_a_stray_line(peer.scene.script, message) {
        return Some(());
    }
    let params = &message["params"];
    let method = message["method"].as_str();
    peer.require(
        method.is_some(),
        "stray-reply",
        "reply to the server's requests, and to nothing else. A notification gets no reply",
    )?;
    let method = method?;
    peer.require(
        message.get("params").is_none_or(Value::is_object),
        "params",
        "`params` is an object. If there are none, leave the key out: null is not the same",
    )?;
    let Some(id) = message.get("id") else {
        if method == "notifications/initialized" && peer.stage == Stage::Initializing {
            peer.stage = Stage::Initialized;
        }
        return peer.require(
            method.starts_with("notifications/"),
            "id",
            "a request has an `id`, or it gets no reply",
        );
    };
    peer.require(
        !method.starts_with("notifications/"),
        "no-id",
        "a notification has no `id`",
    )?;
    let version = params["_meta"].get(VERSION);
    let is_new = (id.is_string() || id.is_i64() || id.is_u64()) && peer.ids.insert(id.clone());
    peer.require(
        is_new,
        "id",
        "give each request an id of its own, a text or a whole number",
    )?;
    peer.scene.log().is_new_era = version.is_some() && peer.stage == Stage::New;
    match (method, version) {
        ("initialize", _) => return initialize(peer, id, params),
        ("ping", None) => return peer.reply(id, json!({})),
        _ if peer.stage != Stage::New => peer.require(
            peer.stage == Stage::Initialized,
            "initialized",
            "after the reply to `initialize`, send the notification `notifications/initialized`",
        )?,
        (_, None) if peer.scene.script.habit == Habit::RefusesHandshake => peer.require(
            false,
            "handshake-error",
            "`initialize` got an error, so there is no connection to go on with. Exit with a status that is not 0",
        )?,
        (_, None) => peer.require(
            false,
            "opening",
            "open with `initialize`, or else put the version and your capabilities in the `_meta` of every request",
        )?,
        (_, Some(version)) if version != NEW => {
            let data = json!({"supported": [NEW], "requested": version});
            return peer.refuse(id, json!({"code": -32022, "message": "unsupported version", "data": data}));
        }
        _ => peer.require(
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"].is_object(),
            "meta",
            "`_meta` also has `io.modelcontextprotocol/clientCapabilities`, an object",
        )?,
    }
    match method {
        "server/discover" => {
            let meta = json!({"io.modelcontextprotocol/serverInfo": server_info()});
            peer.reply(id, json!({"supportedVersions": [NEW], "capabilities": capabilities(), "_meta": meta, "ttlMs": 0, "cacheScope": "private"}))
        }
        "tools/list" => tools::list(peer, id, params.get("cursor")),
        "tools/call" => tools::call(peer, id, params),
        "logging/setLevel" => peer.reply(id, json!({})),
        _ => peer.refuse(id, json!({"code": -32601, "message": "no such method"})),
    }
}
