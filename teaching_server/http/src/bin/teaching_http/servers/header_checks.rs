//! The shop's checks of a request's headers. In a scene, the learner's `admit` may make them
//! instead.

use crate::mode::Mode;
use crate::network::{Network, Party};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};
use teaching_http::wire::{Pairs, Request, Response};
use teaching_server::era::{self, MODERN_VERSION, VERSION_KEY};
use teaching_server::rpc;

type Admission = Result<(), (u16, Option<i64>)>;

/// The origins of the pages that the shop itself could have served.
fn own_origins(network: &Network) -> [String; 2] {
    let by_name = format!("http://localhost:{}", network.port(Party::Shop));
    [network.origin(Party::Shop), by_name]
}

fn uses_own_checks(network: &Network) -> bool {
    !network.has(Mode::NoDoor) && !network.asks_learner_for("admit")
}

/// Refuses a request from another site's page. This is the first check, whatever the path and the
/// body.
pub fn check_origin(network: &Network, request: &Request) -> Result<(), Response> {
    match request.headers.get("Origin").map(String::from) {
        Some(page) if uses_own_checks(network) && !own_origins(network).contains(&page) => {
            Err(Response::text(403, "pages of that origin may not call"))
        }
        _ => Ok(()),
    }
}

/// Checks that the headers of a well-formed modern request say the same as its body.
pub fn compare_headers(network: &Network, request: &Request, body: &Value) -> Result<(), Response> {
    let id = &body["id"];
    let params = &body["params"];
    let headers = decoded(&request.headers);
    if !uses_own_checks(network) {
        let arguments = json!([headers.0, body, own_origins(network)]);
        let decided = network.decide::<Admission>("shop", "admit", arguments);
        let admission = decided.map_err(|why| Response::text(500, &why))?;
        return admission
            .unwrap_or(Ok(()))
            .map_err(|(status, code)| refusal(status, code, body));
    }
    let mut mirrors = vec![
        ("MCP-Protocol-Version", &params["_meta"][VERSION_KEY]),
        ("Mcp-Method", &body["method"]),
    ];
    // The shop has tools, and nothing else with a name.
    mirrors.extend((body["method"] == "tools/call").then(|| ("Mcp-Name", &params["name"])));
    let differs = |(name, value): &&(&str, &Value)| json!(headers.get(name)) != **value;
    let error = match mirrors.iter().find(differs) {
        Some((name, value)) => {
            let problem = format!("{name} must be {value}, as in the body");
            Some(rpc::error(id, rpc::HEADER_MISMATCH, &problem))
        }
        None => era::version_error(&[], id, "", params),
    };
    error.map_or(Ok(()), |error| Err(Response::json(400, &error)))
}

/// Returns the headers with `Mcp-Name` decoded. A name that is not plain ASCII is sent in Base64.
fn decoded(headers: &Pairs) -> Pairs {
    let decode = |name: &str| {
        let encoded = name.strip_prefix("=?base64?")?.strip_suffix("?=")?;
        String::from_utf8(BASE64.decode(encoded).ok()?).ok()
    };
    let mut headers = headers.clone();
    if let Some(name) = headers.get("Mcp-Name").and_then(decode) {
        headers.set("Mcp-Name", &name);
    }
    headers
}

fn refusal(status: u16, code: Option<i64>, body: &Value) -> Response {
    let Some(code) = code else {
        return Response::text(status, "refused at the door");
    };
    let mut error = rpc::error(&body["id"], code, "refused at the door");
    if code == rpc::UNSUPPORTED_VERSION {
        let requested = &body["params"]["_meta"][VERSION_KEY];
        error["error"]["data"] = json!({"requested": requested, "supported": [MODERN_VERSION]});
    }
    Response::json(status, &error)
}
