//! Stage 3: how each era opens.

use super::app::{App, CAPABILITIES, NEW, OLD, VERSION, Verdict};
use super::inputs::{dice, word};
use super::wire::keeps_to_json_rpc;
use mcp_lab::prelude::{Value, json};

const WITH_A_HANDSHAKE: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", OLD];

/// A date from before MCP, and one that is still to come.
fn unknown_versions() -> [String; 2] {
    let mut dice = dice();
    [dice.u8(10..24), dice.u8(40..99)].map(|year| format!("20{year}-01-01"))
}

pub fn opening() -> Verdict {
    handshake()?;
    for version in unknown_versions() {
        offers_another(
            &version,
            "other-version",
            "asked for a version that you don't speak, `initialize` answers with one that you do: 2025-11-25",
        )?;
    }
    offers_another(
        NEW,
        "no-handshake",
        "2026-07-28 has no handshake, so `initialize` can't agree to it. It answers 2025-11-25",
    )?;
    discovery()
}

fn offers_another(version: &str, rule: &str, hint: &str) -> Verdict {
    let mut app = App::start(OLD)?;
    let reply = app.initialize(version)?;
    let offered = &reply["result"]["protocolVersion"];
    app.require(
        WITH_A_HANDSHAKE.iter().any(|known| offered == known),
        rule,
        hint,
    )
}

fn handshake() -> Verdict {
    let (mut app, reply) = App::open(OLD)?;
    let result = app.result_in("initialize", &reply)?;
    app.require(
        result["protocolVersion"] == OLD,
        "version",
        "when you speak the version that is asked for, `protocolVersion` says it back",
    )?;
    require_capabilities(&app, &result)?;
    require_server_info(&app, &result["serverInfo"])?;

    let reply = app.ask(
        "ping",
        json!({"_meta": {"progressToken": word(&mut dice())}}),
    )?;
    app.require(
        reply.get("result").is_some(),
        "era",
        "a request is of the newer era only when its `_meta` has a version. This one is of the older era",
    )?;

    // An SDK keeps a connection to the era that it opened in, and may refuse this.
    app.era = NEW;
    let reply = app.ask("server/discover", json!({}))?;
    app.require(
        reply.get("error").is_some() || reply["result"]["resultType"] == "complete",
        "result-type",
        "a request whose `_meta` has a version is of the newer era, whatever came before it, so its result has \"resultType\": \"complete\"",
    )?;
    app.finish()
}

fn discovery() -> Verdict {
    let (mut app, reply) = App::open(NEW)?;
    let result = app.result_in("server/discover", &reply)?;
    app.require(
        lists_new_version(&result["supportedVersions"]),
        "versions",
        "`supportedVersions` is a list of texts, with 2026-07-28 in it",
    )?;
    require_capabilities(&app, &result)?;
    if let Some(info) = result["_meta"].get("io.modelcontextprotocol/serverInfo") {
        require_server_info(&app, info)?;
    }
    checks_meta(&mut app, "server/discover", json!({}))?;
    refuses_unlisted_versions(&mut app, &result["supportedVersions"])?;
    keeps_to_json_rpc(&mut app)?;
    app.finish()
}

/// Rust's SDK serves a `_meta` that names any version in its list, so only the others are tried.
fn refuses_unlisted_versions(app: &mut App, supported: &Value) -> Verdict {
    let listed = supported.as_array().cloned().unwrap_or_default();
    for version in WITH_A_HANDSHAKE {
        if listed.contains(&version.into()) {
            continue;
        }
        let mut request = app.request("server/discover", json!({}));
        request["params"]["_meta"][VERSION] = version.into();
        let reply = app.exchange(&request)?;
        app.require(
            reply["error"]["code"] == -32022,
            "unsupported",
            "a request whose `_meta` names a version that is not in your `supportedVersions` gets error -32022",
        )?;
    }
    Ok(())
}

fn lists_new_version(list: &Value) -> bool {
    list.as_array().is_some_and(|versions| {
        versions.iter().all(Value::is_string) && versions.contains(&NEW.into())
    })
}

fn require_capabilities(app: &App, result: &Value) -> Verdict {
    app.require(
        result["capabilities"].is_object(),
        "capabilities",
        "the result has `capabilities`, an object, even if it is empty",
    )
}

fn require_server_info(app: &App, info: &Value) -> Verdict {
    app.require(
        info["name"].is_string() && info["version"].is_string(),
        "server-info",
        "the result has `serverInfo`, with a `name` and a `version`, both texts",
    )
}

/// In the newer era, a request that is otherwise sound is refused for what its `_meta` has or lacks.
/// Call this before any request but `server/discover`: TypeScript's SDK looks only until then.
pub fn checks_meta(app: &mut App, method: &str, params: Value) -> Verdict {
    if app.era != NEW {
        return Ok(());
    }
    let (rule, hint) = match method {
        "server/discover" => (
            "unsupported",
            "a request whose `_meta` names a version that you don't speak gets error -32022",
        ),
        _ => (
            "every-request",
            "in 2026-07-28 the version is checked on every request, and not only on server/discover",
        ),
    };
    for version in unknown_versions() {
        let mut request = app.request(method, params.clone());
        request["params"]["_meta"][VERSION] = version.as_str().into();
        let error = app.exchange(&request)?["error"].take();
        app.require(error["code"] == -32022, rule, hint)?;
        app.require(
            lists_new_version(&error["data"]["supported"]) && error["data"]["requested"] == version,
            "unsupported-data",
            "the error's `data` has `supported`, your list of versions, and `requested`, the one that was asked for",
        )?;
    }

    let mut request = app.request(method, params);
    if let Some(meta) = request["params"]["_meta"].as_object_mut() {
        meta.remove(CAPABILITIES);
    }
    let reply = app.exchange(&request)?;
    app.require(
        reply["error"]["code"] == -32602,
        "meta",
        "a request whose `_meta` has a version and no `clientCapabilities` gets error -32602",
    )
}
