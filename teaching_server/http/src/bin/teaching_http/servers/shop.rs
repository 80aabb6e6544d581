//! The shop: the teaching server's tools, behind one MCP endpoint.

use super::{bearer, header_checks, stream};
use crate::journal::Event;
use crate::mode::Mode;
use crate::network::{Network, Party};
use serde_json::{Value, json};
use teaching_http::wire::{Request, Response};
use teaching_server::era::{self, CAPABILITIES_KEY, Era, VERSION_KEY};
use teaching_server::rpc::{self, Incoming};
use teaching_server::tools::{self, Tool};

const LEGACY_VERSIONS: [&str; 2] = ["2025-11-25", "2025-06-18"];

pub fn answer(network: &Network, request: &Request) -> Response {
    serve(network, request).unwrap_or_else(|refusal| refusal)
}

fn serve(network: &Network, request: &Request) -> Result<Response, Response> {
    header_checks::check_origin(network, request)?;
    match (request.method.as_str(), request.path()) {
        ("POST", "/mcp") => {}
        (_, "/mcp") => return Err(Response::text(405, "use POST").with("Allow", "POST")),
        ("GET", bearer::METADATA_PATH) if network.has(Mode::Protected) => {
            return Ok(bearer::metadata(network, Party::Shop, Party::SignIn));
        }
        _ => return Err(Response::text(404, "the MCP endpoint is /mcp")),
    }
    let bad = |id, code, problem| Response::json(400, &rpc::error(id, code, problem));
    let body: Value = request
        .body
        .parse()
        .map_err(|_| bad(&Value::Null, rpc::PARSE_ERROR, "the body is not JSON"))?;
    let (id, method) = match rpc::classify(&body) {
        Incoming::Request { id, method } => (id, method),
        Incoming::Notification { .. } => {
            return bearer::require(network, request, &body).map(|()| Response::empty(202));
        }
        _ => {
            let problem = "post one request or one notification";
            return Err(bad(&Value::Null, rpc::INVALID_REQUEST, problem));
        }
    };
    let params = &body["params"];
    let meta = &body["params"]["_meta"];
    let stated = request.headers.get("MCP-Protocol-Version");
    let is_legacy = network.has(Mode::BothEras)
        && meta.get(VERSION_KEY).is_none()
        && stated.is_none_or(|version| LEGACY_VERSIONS.contains(&version));
    if !is_legacy {
        if !(meta[VERSION_KEY].is_string() && meta[CAPABILITIES_KEY].is_object()) {
            let lacking = || rpc::error(id, rpc::INVALID_PARAMS, "params._meta is incomplete");
            let error = era::version_error(&[], id, method, params).unwrap_or_else(lacking);
            return Err(Response::json(400, &error));
        }
        header_checks::compare_headers(network, request, &body)?;
    }
    bearer::require(network, request, &body)?;
    let era = if is_legacy { Era::Legacy } else { Era::Modern };
    Ok(reply(network, Party::Shop, request, era, &body))
}

/// The response to a request that has been let in.
pub fn reply(
    network: &Network,
    party: Party,
    request: &Request,
    era: Era,
    body: &Value,
) -> Response {
    let id = &body["id"];
    let params = &body["params"];
    let offered = tools::offered(false);
    let result = match (era, body["method"].as_str().unwrap_or_default()) {
        (Era::Modern, "server/discover") => era::discover_result(&[]),
        (Era::Legacy, "ping") => json!({}),
        (Era::Legacy, "initialize") => {
            let mut result = era::initialize_result(&[]);
            let mut known = LEGACY_VERSIONS.into_iter();
            let agreed = known.find(|version| params["protocolVersion"] == *version);
            result["protocolVersion"] = json!(agreed.unwrap_or(LEGACY_VERSIONS[0]));
            result
        }
        (_, "tools/list") => {
            json!({"tools": offered.iter().map(Tool::listing).collect::<Vec<_>>()})
        }
        (_, "tools/call") => {
            let name = params["name"].clone();
            let arguments = params["arguments"].clone();
            let call = Event::Call { name, arguments };
            network.journal.add(party.name(), request.sender(), call);
            let reply = match tools::call(offered, params) {
                Ok(text) => rpc::tool_result(id, &text, false),
                Err(why) if tools::exists(offered, params) => rpc::tool_result(id, &why, true),
                Err(why) => rpc::error(id, rpc::INVALID_PARAMS, &why),
            };
            return stream::deliver(network, &era.add_required_fields(reply));
        }
        (_, method) => {
            let problem = format!("unknown method {method:?}");
            // In the legacy era a 404 means that the session has ended.
            let status = if era == Era::Modern { 404 } else { 200 };
            return Response::json(status, &rpc::error(id, rpc::METHOD_NOT_FOUND, &problem));
        }
    };
    Response::json(200, &era.add_required_fields(rpc::result(id, result)))
}
