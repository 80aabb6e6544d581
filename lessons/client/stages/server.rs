//! A server of both eras that follows its script, and notes each rule that the client breaks.

use super::peer::{Handshake, Peer, Scenario};
use super::relay::IGNORE_SIGTERM;
use super::script::{Behaviour, Ending, Script};
use super::tools;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::errors::{UNKNOWN_METHOD, UNSUPPORTED_VERSION};
use mcp_lab_protocol::wire::request::{
    CAPABILITIES_KEY, LEGACY, MODERN, SERVER_INFO_KEY, VERSION_KEY, legacy_revision,
};
use mcp_lab_protocol::wire::{envelope, shape};
use std::collections::HashSet;
use std::fs::File;
use std::sync::mpsc::Receiver;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub fn serve(scenario: &Scenario, input: Receiver<Vec<u8>>, output: File) {
    scenario.log().first_start.get_or_insert_with(Instant::now);
    let mut server = Peer {
        scenario,
        input,
        output,
        unread: Vec::new(),
        handshake: Handshake::NotStarted,
        ids: HashSet::new(),
        unsent: String::new(),
        pings: 0,
        postponed: Vec::new(),
    };
    match scenario.script.behaviour {
        Behaviour::IgnoresShutdown => server.packet(IGNORE_SIGTERM, &[]),
        Behaviour::PrintsBanner => {
            server.send_line(&format!("Listening on stdio ({})", scenario.inputs.decoy))
        }
        _ => {}
    }
    while let Some(message) = server.postponed.pop().or_else(|| server.receive()) {
        let goes_on = match scenario.script.behaviour {
            Behaviour::NeverSpeaks => true,
            Behaviour::DiesAtOnce => false,
            _ => handle(&mut server, &message).is_some(),
        };
        if !goes_on {
            break;
        }
    }
    if scenario.script.behaviour == Behaviour::SavesItsWork {
        sleep(Duration::from_millis(120));
    }
    while scenario.script.behaviour == Behaviour::IgnoresShutdown && !scenario.log().is_over {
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
    let is_whole = shape::INITIALIZE_PARAMS.has_required_fields(params);
    peer.require(is_whole, "initialize", "`initialize` gives `protocolVersion`, `capabilities`, and `clientInfo` with a `name` and a `version`")?;
    peer.scenario.log().is_new_era = false;
    if peer.scenario.script.behaviour == Behaviour::RefusesHandshake {
        return peer.refuse(
            id,
            json!({"code": -32603, "message": peer.scenario.inputs.decoy}),
        );
    }
    peer.handshake = Handshake::Initializing;
    let agreed = legacy_revision(&params["protocolVersion"]).unwrap_or(LEGACY[0]);
    peer.reply(id, json!({"protocolVersion": agreed, "capabilities": capabilities(), "serverInfo": server_info()}))
}

/// JSON-RPC has an error with no id for a line that is no message, and Rust's SDK sends it.
fn is_about_a_stray_line(script: Script, message: &Value) -> bool {
    let prints_one = script.behaviour == Behaviour::PrintsBanner
        || script.ending == Ending::AnswersAfterStrayLines;
    prints_one && message["id"].is_null() && message["error"].is_object()
}

fn handle(peer: &mut Peer, message: &Value) -> Option<()> {
    if is_about_a_stray_line(peer.scenario.script, message) {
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
        if method == "notifications/initialized" && peer.handshake == Handshake::Initializing {
            peer.handshake = Handshake::Initialized;
        }
        return peer.require(
            envelope::is_notification_method(method),
            "id",
            "a request has an `id`, or it gets no reply",
        );
    };
    peer.require(
        !envelope::is_notification_method(method),
        "no-id",
        "a notification has no `id`",
    )?;
    let version = params["_meta"].get(VERSION_KEY);
    let is_new = envelope::is_valid_id(id) && peer.ids.insert(id.clone());
    peer.require(
        is_new,
        "id",
        "give each request an id of its own, a text or a whole number",
    )?;
    peer.scenario.log().is_new_era = version.is_some() && peer.handshake == Handshake::NotStarted;
    match (method, version) {
        ("initialize", _) => return initialize(peer, id, params),
        ("ping", None) => return peer.reply(id, json!({})),
        _ if peer.handshake != Handshake::NotStarted => peer.require(
            peer.handshake == Handshake::Initialized,
            "initialized",
            "after the reply to `initialize`, send the notification `notifications/initialized`",
        )?,
        (_, None) if peer.scenario.script.behaviour == Behaviour::RefusesHandshake => peer.require(
            false,
            "handshake-error",
            "`initialize` got an error, so there is no connection to go on with. Exit with a status that is not 0",
        )?,
        (_, None) => peer.require(
            false,
            "opening",
            "open with `initialize`, or else put the version and your capabilities in the `_meta` of every request",
        )?,
        (_, Some(version)) if version != MODERN => {
            let data = json!({"supported": [MODERN], "requested": version});
            return peer.refuse(id, json!({"code": UNSUPPORTED_VERSION.code, "message": "unsupported version", "data": data}));
        }
        _ => peer.require(
            params["_meta"][CAPABILITIES_KEY].is_object(),
            "meta",
            "`_meta` also has `io.modelcontextprotocol/clientCapabilities`, an object",
        )?,
    }
    match method {
        "server/discover" => {
            let meta = json!({SERVER_INFO_KEY: server_info()});
            peer.reply(id, json!({"supportedVersions": [MODERN], "capabilities": capabilities(), "_meta": meta, "ttlMs": 0, "cacheScope": "private"}))
        }
        "tools/list" => tools::list(peer, id, params.get("cursor")),
        "tools/call" => tools::call(peer, id, params),
        "logging/setLevel" => peer.reply(id, json!({})),
        _ => peer.refuse(
            id,
            json!({"code": UNKNOWN_METHOD.code, "message": "no such method"}),
        ),
    }
}
