//! Stage 3: how each era opens.

use super::app::{App, NEW, OLD, Verdict};
use super::inputs::{seeded_rng, word};
use super::json_rpc::follows_json_rpc;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::errors::{MISSING_META, UNSUPPORTED_VERSION};
use mcp_lab_protocol::wire::opening::{agreed_revision, unsupported_version_data, version_kept};
use mcp_lab_protocol::wire::reply::is_complete;
use mcp_lab_protocol::wire::request::{
    CAPABILITIES_KEY, LEGACY, SERVER_INFO_KEY, VERSION_KEY, remove_meta,
};
use mcp_lab_protocol::wire::shape;

/// Returns two versions that do not exist: a date from before MCP, and one in the future.
fn unknown_versions() -> [String; 2] {
    let mut rng = seeded_rng();
    [rng.u8(10..24), rng.u8(40..99)].map(|year| format!("20{year}-01-01"))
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
    app.require(agreed_revision(&reply).is_some(), rule, hint)
}

fn handshake() -> Verdict {
    let (mut app, reply) = App::open(OLD)?;
    let result = app.result_in("initialize", &reply)?;
    app.require(
        version_kept(OLD, &reply).holds(),
        "version",
        "when you speak the version that is asked for, `protocolVersion` says it back",
    )?;
    require_capabilities(&app, &result)?;
    require_server_info(&app, &result["serverInfo"])?;

    let reply = app.ask(
        "ping",
        json!({"_meta": {"progressToken": word(&mut seeded_rng())}}),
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
        reply.get("error").is_some() || is_complete(&reply["result"]),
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
    if let Some(info) = result["_meta"].get(SERVER_INFO_KEY) {
        require_server_info(&app, info)?;
    }
    checks_meta(&mut app, "server/discover", json!({}))?;
    refuses_unlisted_versions(&mut app, &result["supportedVersions"])?;
    follows_json_rpc(&mut app)?;
    app.finish()
}

/// Rust's SDK serves a `_meta` that names any version in its list, so only the others are tried.
fn refuses_unlisted_versions(app: &mut App, supported: &Value) -> Verdict {
    let listed = supported.as_array().cloned().unwrap_or_default();
    for version in LEGACY.into_iter().rev() {
        if listed.contains(&version.into()) {
            continue;
        }
        let mut request = app.request("server/discover", json!({}));
        request["params"]["_meta"][VERSION_KEY] = version.into();
        let reply = app.exchange(&request)?;
        app.require(
            UNSUPPORTED_VERSION.matches(&reply),
            "unsupported",
            "a request whose `_meta` names a version that is not in your `supportedVersions` gets error -32022",
        )?;
    }
    Ok(())
}

fn lists_new_version(list: &Value) -> bool {
    let has_new = list
        .as_array()
        .is_some_and(|versions| versions.contains(&NEW.into()));
    has_new && shape::VERSIONS.has_required_fields(list)
}

fn require_capabilities(app: &App, result: &Value) -> Verdict {
    app.require(
        shape::CAPABILITIES.has_required_fields(&result["capabilities"]),
        "capabilities",
        "the result has `capabilities`, an object, even if it is empty",
    )
}

fn require_server_info(app: &App, info: &Value) -> Verdict {
    app.require(
        shape::IMPLEMENTATION.has_required_fields(info),
        "server-info",
        "the result has `serverInfo`, with a `name` and a `version`, both texts",
    )
}

/// Sends this request with an unknown version, and then with no capabilities, and requires an error
/// for each. It does nothing in the older era.
///
/// Call it before any request but `server/discover`, because TypeScript's SDK stops checking
/// `_meta` after that.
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
        request["params"]["_meta"][VERSION_KEY] = version.as_str().into();
        let reply = app.exchange(&request)?;
        app.require(UNSUPPORTED_VERSION.matches(&reply), rule, hint)?;
        let supported = &reply["error"]["data"]["supported"];
        app.require(
            unsupported_version_data(&version, &reply).holds() && lists_new_version(supported),
            "unsupported-data",
            "the error's `data` has `supported`, your list of versions, and `requested`, the one that was asked for",
        )?;
    }

    let mut request = app.request(method, params);
    remove_meta(&mut request, CAPABILITIES_KEY);
    let reply = app.exchange(&request)?;
    app.require(
        MISSING_META.matches(&reply),
        "meta",
        "a request whose `_meta` has a version and no `clientCapabilities` gets error -32602",
    )
}
