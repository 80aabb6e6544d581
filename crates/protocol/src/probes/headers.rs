//! The HTTP headers of 2026-07-28 that mirror a request's body, and must agree with it.

use super::expect::{NO_SUCH_NAME, NO_SUCH_URI};
use super::http::send;
use crate::Call;
use crate::http::HeaderEdit;
use crate::outcome::ProbeResult;
use crate::session::{Session, Transport};
use crate::wire::errors::MISSING_META;
use crate::wire::headers;
use crate::wire::http::{self as rules, MismatchRule};
use crate::wire::request::{MODERN, VERSION_KEY, remove_meta};
use serde_json::{Value, json};

/// Judges each `x-mcp-header` in a tool's input schema.
pub fn judge_annotations(session: &mut Session, tool: &str, input_schema: &Value) {
    for judged in headers::annotations(input_schema, &format!("{tool}'s inputSchema")) {
        session.record().add(judged);
        if session.run.is_http() && session.run.options.calls.is_empty() {
            let note =
                "param-header is judged only for a --call that gives an argument with x-mcp-header";
            session.run.note(note.into());
        }
    }
}

fn require_mismatch(
    session: &mut Session,
    rule: &MismatchRule,
    request: &Value,
    edit: HeaderEdit,
) -> ProbeResult {
    let answer = send(session, rule.rule, "POST", request, &[edit])?;
    let judged = answer.judge(rule.rule, |head| rule.judge(head.status, &answer.reply));
    session.record().add(judged);
    Ok(())
}

/// Sends requests whose `MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` is wrong or missing.
/// None of them names anything that the server has, so nothing runs if the server accepts one.
pub fn standard(session: &mut Session) -> ProbeResult {
    let mut request = session.harmless_request();
    request["params"]["_meta"][VERSION_KEY] = "2999-01-01".into();
    let edit = ("MCP-Protocol-Version", Some(MODERN));
    require_mismatch(session, &rules::VERSION_MISMATCH, &request, edit)?;
    for method in [None, Some("prompts/list"), Some("SERVER/DISCOVER")] {
        let request = session.harmless_request();
        require_mismatch(
            session,
            &rules::METHOD_HEADER,
            &request,
            ("Mcp-Method", method),
        )?;
    }
    session
        .record()
        .skip(&["name-header"], "it has nothing with a name");
    let mut has_tried_spellings = false;
    for (capability, method, key, name) in [
        ("prompts", "prompts/get", "name", NO_SUCH_NAME),
        ("resources", "resources/read", "uri", NO_SUCH_URI),
        ("tools", "tools/call", "name", NO_SUCH_NAME),
    ] {
        if !session.declares(capability) {
            continue;
        }
        let encoded = headers::encode("mcp_lab_café");
        for other in [None, Some("mcp_lab_another_name"), Some(&encoded)] {
            let request = session.request(method, json!({key: name}));
            require_mismatch(session, &rules::NAME_HEADER, &request, ("Mcp-Name", other))?;
        }
        session.ask(
            "headers-accepted",
            method,
            json!({key: format!("{name}_é")}),
        )?;
        if !std::mem::replace(&mut has_tried_spellings, true) {
            spellings_of_name(session, method, key, name)?;
        }
    }
    Ok(())
}

/// Sends `Mcp-Name` with spaces around it, with only half of Base64's markers, and in Base64 that a
/// lenient decoder would take for the name.
fn spellings_of_name(session: &mut Session, method: &str, key: &str, name: &str) -> ProbeResult {
    let half_marked = format!("=?base64?{name}");
    for (name, value) in [
        (name, format!("  {name}  ")),
        (&half_marked, half_marked.clone()),
    ] {
        let request = session.request(method, json!({key: name}));
        let edit = ("Mcp-Name", Some(value.as_str()));
        let answer = send(session, "headers-accepted", "POST", &request, &[edit])?;
        session.record().add(rules::headers_accepted(&answer.reply));
    }
    if session.record().is_broken(rules::NAME_HEADER.rule) {
        return Ok(());
    }
    // Neither name's length is a multiple of three, so its Base64 ends with padding.
    let encoded = headers::in_base64(name);
    let unpadded = format!("{}?=", encoded.trim_end_matches("?=").trim_end_matches('='));
    for value in [unpadded, encoded.replacen("64?", "64?!!!!", 1)] {
        let request = session.request(method, json!({key: name}));
        let edit = ("Mcp-Name", Some(value.as_str()));
        require_mismatch(session, &rules::MALFORMED_BASE64, &request, edit)?;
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
                    require_mismatch(session, &rules::PARAM_HEADER, &request, (name, wrong))?;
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
    if session.run.spoken().any(|own| own < "2025-06-18") {
        session
            .record()
            .skip(&[RULE], "it speaks a revision that has no such header");
        return Ok(());
    }
    let request = session.harmless_request();
    require_mismatch(
        session,
        &rules::VERSION_MISSING,
        &request,
        ("MCP-Protocol-Version", None),
    )
}

/// Sends requests whose header names the version, and whose `_meta` does not. The field is missing,
/// and so the header disagrees with the body too, which makes either error code right.
pub fn version_only_in_header(session: &mut Session) -> ProbeResult {
    let mut lacks_version = session.harmless_request();
    remove_meta(&mut lacks_version, VERSION_KEY);
    let mut lacks_meta = session.harmless_request();
    lacks_meta["params"] = json!({});
    for request in [lacks_version, lacks_meta] {
        let answer = send(session, MISSING_META.rule, "POST", &request, &[])?;
        let code = &answer.reply["error"]["code"];
        if code.is_null() && !answer.is_served() {
            let detail = format!("{answer}, and there was no error");
            session.record().fail(MISSING_META.rule, &detail);
        } else if *code != rules::HEADER_MISMATCH {
            session.record().add(MISSING_META.judge(&answer.reply));
        }
        if let Some(status) = answer.status().filter(|_| !code.is_null()) {
            session.record().add(rules::BAD_REQUEST.judge(status));
        }
    }
    Ok(())
}
