//! The HTTP headers of 2026-07-28 that mirror a request's body, and must agree with it.

use super::expect::{NO_SUCH_NAME, NO_SUCH_URI};
use super::http::send;
use crate::Call;
use crate::http::HeaderEdit;
use crate::outcome::ProbeResult;
use crate::session::{Session, Transport};
use crate::wire::request::{MODERN, VERSION_KEY};
use crate::wire::schema;
use serde_json::{Value, json};
use std::collections::HashSet;

const ANNOTATION: &str = "x-mcp-header";

/// Judges each `x-mcp-header` in a tool's input schema.
pub fn judge_annotations(session: &mut Session, tool: &str, input_schema: &Value) {
    let mut names = HashSet::new();
    for part in schema::parts(input_schema, &format!("{tool}'s inputSchema")) {
        let Some(header) = part.schema.get(ANNOTATION) else {
            continue;
        };
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let name = header.as_str().unwrap_or_default();
        let kind = &part.schema["type"];
        let kinds = kind
            .as_array()
            .map_or(std::slice::from_ref(kind), Vec::as_slice);
        let is_forbidden =
            |kind: &Value| matches!(kind.as_str(), Some("number" | "array" | "object"));
        let fault = if !part.is_property {
            Some("is not reached through `properties` alone".into())
        } else if name.is_empty() || !name.chars().all(is_token) {
            Some(format!("is {header}, which can't be the name of a header"))
        } else if !names.insert(name.to_lowercase()) {
            Some(format!("repeats the name {header}"))
        } else if kinds.iter().any(is_forbidden) {
            Some(format!("is on a value of type {kind}"))
        } else {
            None
        };
        let fault = fault.map(|fault| format!("the one at {} {fault}", part.path));
        session.record().judge("header-parameters", fault);
        if session.run.is_http() && session.run.options.calls.is_empty() {
            let note =
                "param-header is judged only for a --call that gives an argument with x-mcp-header";
            session.run.note(note.into());
        }
    }
}

/// The `Mcp-Param-…` headers that a call with these arguments must have.
pub fn for_arguments(schema: &Value, arguments: &Value) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for (key, parameter) in schema["properties"].as_object().into_iter().flatten() {
        let argument = &arguments[key];
        headers.extend(for_arguments(parameter, argument));
        if let Some(name) = parameter[ANNOTATION].as_str()
            && !argument.is_null()
        {
            let text = argument.as_str().map_or(argument.to_string(), String::from);
            headers.push((format!("Mcp-Param-{name}"), text));
        }
    }
    headers
}

fn require_mismatch(
    session: &mut Session,
    rule: &str,
    request: &Value,
    edit: HeaderEdit,
) -> ProbeResult {
    let answer = send(session, rule, "POST", request, &[edit])?;
    let detail = match &answer.error_code {
        _ if answer.is_served() => "the request was served".into(),
        Value::Null => format!("{answer}, and there was no error"),
        code => format!("{answer}, and the error's code {code}"),
    };
    let is_refused = answer.status == Some(400) && answer.error_code == -32020;
    session.record().require(rule, is_refused, &detail);
    Ok(())
}

/// Sends requests whose `MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` is wrong or missing.
/// None of them names anything that the server has, so nothing runs if the server accepts one.
pub fn standard(session: &mut Session) -> ProbeResult {
    let mut request = session.harmless_request();
    request["params"]["_meta"][VERSION_KEY] = "2999-01-01".into();
    let edit = ("MCP-Protocol-Version", Some(MODERN));
    require_mismatch(session, "version-mismatch", &request, edit)?;
    for method in [None, Some("prompts/list")] {
        let request = session.harmless_request();
        require_mismatch(session, "method-header", &request, ("Mcp-Method", method))?;
    }
    session
        .record()
        .skip(&["name-header"], "it has nothing with a name");
    for (capability, method, key, name) in [
        ("prompts", "prompts/get", "name", NO_SUCH_NAME),
        ("resources", "resources/read", "uri", NO_SUCH_URI),
        ("tools", "tools/call", "name", NO_SUCH_NAME),
    ] {
        if !session.declares(capability) {
            continue;
        }
        // A name with an accent is sent in Base64.
        for other in [None, Some("mcp_lab_another_name"), Some("mcp_lab_café")] {
            let request = session.request(method, json!({key: name}));
            require_mismatch(session, "name-header", &request, ("Mcp-Name", other))?;
        }
        session.ask(
            "headers-accepted",
            method,
            json!({key: format!("{name}_é")}),
        )?;
    }
    Ok(())
}

/// Repeats a call that has worked, with a header that is missing and with one that is wrong. A
/// server that overlooks that runs the tool again, so this stops at the first such fault.
pub fn parameters(
    session: &mut Session,
    named: &Call,
    mirrored: &[(String, String)],
) -> ProbeResult {
    const RULE: &str = "param-header";
    for (name, value) in mirrored {
        let other = match value.as_str() {
            "true" => "false".into(),
            "false" => "true".into(),
            "0" => "1".into(),
            _ => format!("{value}0"),
        };
        for wrong in [Some(other.as_str()), None] {
            let is_broken = session.record().is_broken(RULE);
            let params = json!({"name": named.tool, "arguments": named.arguments});
            let request = session.request("tools/call", params);
            match &mut session.transport {
                Transport::Http(_) if named.is_once => {
                    let note = format!(
                        "{RULE} is not judged for a call that is made only once, since it could run the tool again"
                    );
                    session.run.note(note);
                }
                Transport::Http(http) if !is_broken => {
                    http.parameters = mirrored.to_vec();
                    require_mismatch(session, RULE, &request, (name, wrong))?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// Only a server that speaks a revision from before the header may do without it.
pub fn missing_version(session: &mut Session) -> ProbeResult {
    const RULE: &str = "version-header-required";
    if session.run.revisions.iter().any(|own| *own < "2025-06-18") {
        session
            .record()
            .skip(&[RULE], "it speaks a revision that has no such header");
        return Ok(());
    }
    let request = session.harmless_request();
    require_mismatch(session, RULE, &request, ("MCP-Protocol-Version", None))
}
