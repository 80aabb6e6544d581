//! A server of both eras that follows its script, and notes each rule that the client breaks.

use super::peer::{Peer, Scene, Stage};
use super::relay::IGNORE_SIGTERM;
use super::script::Habit;
use super::tools;
use mcp_lab::prelude::{Value, json};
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
        ids: Vec::new(),
        held: Vec::new(),
    };
    match scene.script.habit {
        Habit::Lingers => server.packet(IGNORE_SIGTERM, &[]),
        Habit::PrintsBanner => server.say(&format!("Listening on stdio ({})", scene.words.decoy)),
        _ => {}
    }
    while let Some(message) = server.held.pop().or_else(|| server.receive()) {
        if scene.script.habit != Habit::NeverSpeaks && handle(&mut server, &message).is_none() {
            break;
        }
    }
    while scene.script.habit == Habit::Lingers && !scene.log().is_over {
        sleep(Duration::from_millis(10));
    }
}

fn handle(peer: &mut Peer, message: &Value) -> Option<()> {
    let (params, method) = (&message["params"], message["method"].as_str());
    peer.require(
        method.is_some(),
        "stray-reply",
        "reply to the server's requests, and to nothing else. A notification gets no reply",
    )?;
    let method = method?;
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
    let is_new = (id.is_string() || id.is_i64() || id.is_u64())
        && (version.is_some() || !peer.ids.contains(id));
    peer.require(
        is_new,
        "id",
        "give each request an id of its own, a text or a whole number",
    )?;
    peer.ids.push(id.clone());
    peer.scene.log().is_new_era = version.is_some() && peer.stage == Stage::New;
    let about = json!({"name": "scripted", "version": "1"});
    let capabilities = json!({"tools": {"listChanged": true}, "logging": {}});
    match (method, version) {
            ("initialize", _) => {
                let (info, asked) = (&params["clientInfo"], &params["protocolVersion"]);
                let is_whole = asked.is_string() && params["capabilities"].is_object() && info["name"].is_string() && info["version"].is_string();
                peer.require(is_whole, "initialize", "`initialize` gives `protocolVersion`, `capabilities`, and `clientInfo` with a `name` and a `version`")?;
                (peer.stage, peer.scene.log().is_new_era) = (Stage::Initializing, false);
                let agreed = OLD.into_iter().find(|known| asked == known).unwrap_or(OLD[0]);
                return peer.reply(id, json!({"protocolVersion": agreed, "capabilities": capabilities, "serverInfo": about}));
            }
            ("ping", None) => return peer.reply(id, json!({})),
            _ if peer.stage != Stage::New => {
                peer.require(peer.stage == Stage::Initialized, "initialized", "after the reply to `initialize`, send the notification `notifications/initialized`")?;
            }
            (_, None) => peer.require(false, "opening", "open with `initialize`, or else put the version and your capabilities in the `_meta` of every request")?,
            (_, Some(version)) if version != NEW => {
                return peer.refuse(id, json!({"code": -32022, "message": "unsupported version", "data": {"supported": [NEW], "requested": version}}));
            }
            _ => {
                let has_both = params["_meta"]["io.modelcontextprotocol/clientCapabilities"].is_object();
                peer.require(has_both, "meta", "`_meta` also has `io.modelcontextprotocol/clientCapabilities`, an object")?;
            }
        }
    match method {
        "server/discover" => {
            let meta = json!({"io.modelcontextprotocol/serverInfo": about});
            peer.reply(id, json!({"supportedVersions": [NEW], "capabilities": capabilities, "_meta": meta, "ttlMs": 0, "cacheScope": "private"}))
        }
        "tools/list" => tools::list(peer, id, &params["cursor"]),
        "tools/call" => tools::call(peer, id, params),
        "logging/setLevel" => peer.reply(id, json!({})),
        _ => peer.refuse(id, json!({"code": -32601, "message": "no such method"})),
    }
}
