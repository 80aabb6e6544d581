//! Calls the tools that the user named, and one that doesn't exist.

use super::expect::{NO_SUCH_NAME, require_code};
use super::lists::{LISTS, walk};
use super::tools::{self, header_parameters};
use crate::link::{Lost, Step};
use crate::reply::{result_of, told};
use crate::session::{Link, Session};
use crate::shape::{self, Shape};
use mcp_lab::ipc;
use mcp_lab::process::ChildProcess;
use serde_json::{Value, json};
use std::process::Command;
use std::time::{Duration, Instant};

const CALL_RULES: [&str; 7] = [
    "call-shape",
    "structured-content",
    "structured-text",
    "input-required",
    "progress-token",
    "progress-rises",
    "progress-stops",
];

pub fn tools(session: &mut Session) -> Step {
    let listing = walk(session, &LISTS[0], tools::judge_page)?;
    match &listing {
        Some(listing) => tools::judge_list(session, listing)?,
        None => session.record().skip(&tools::RULES, "it has no tools"),
    }
    let (is_listed, listing) = (listing.is_some(), listing.unwrap_or_default());
    if !std::mem::replace(&mut session.run.has_called, true) {
        let calls = &session.run.options.calls;
        session.record().skip(
            &CALL_RULES,
            if calls.is_empty() {
                "no tool is called without --call"
            } else {
                "no call gave the occasion"
            },
        );
        for (name, arguments) in calls {
            match listing.items.iter().find(|tool| tool["name"] == *name) {
                Some(tool) => call(session, tool, arguments)?,
                None => {
                    let names = Vec::from_iter(
                        listing
                            .items
                            .iter()
                            .filter_map(|tool| tool["name"].as_str()),
                    );
                    session.run.unfinished = Some(format!(
                        "--call names `{name}`, which the server doesn't list. Its tools are {names:?}"
                    ));
                }
            }
        }
    }
    if !listing.is_whole
        || listing
            .items
            .iter()
            .any(|tool| tool["name"] == NO_SUCH_NAME)
    {
        let why = if is_listed {
            "its tools are not all known"
        } else {
            "it has no tools"
        };
        session
            .record()
            .skip(&["unknown-tool", "unknown-tool-code"], why);
    } else if !session.record().is_broken("unknown-tool") {
        let reply = session.ask(
            "unknown-tool",
            "tools/call",
            json!({"name": NO_SUCH_NAME, "arguments": {}}),
        )?;
        let has_failed = result_of(&reply).is_none_or(|result| result["isError"] == true);
        session.record().require(
            "unknown-tool",
            has_failed,
            "it gave a result, as if the call had worked",
        );
        if has_failed {
            require_code(session, "unknown-tool-code", &reply, -32602);
        }
    }
    Ok(())
}

fn call(session: &mut Session, tool: &Value, arguments: &Value) -> Step {
    let name = &tool["name"];
    if let (true, Link::Http(http)) = (session.is_modern(), &mut session.link) {
        for (header, _, pointer) in header_parameters(&tool["inputSchema"], "") {
            let text = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
            let argument = arguments
                .pointer(&pointer)
                .filter(|argument| !argument.is_null());
            http.parameters.extend(
                argument.map(|argument| (format!("Mcp-Param-{}", text(header)), text(argument))),
            );
        }
    }
    let token = format!("progress-{}", session.run.requests_made);
    let params = json!({"name": name, "arguments": arguments, "_meta": {"progressToken": token}});
    let Some(result) = fetch(session, "tools/call", params, "call-shape", &shape::CALL)? else {
        return Ok(());
    };
    let (is_modern, record) = (session.is_modern(), session.record());
    if !is_modern {
        record.judge(
            "call-shape",
            shape::STRUCTURED.fault(&result, "the result", record.revision),
        );
    }
    let structured = result.get("structuredContent");
    if structured.is_some() {
        let has_text = result["content"]
            .as_array()
            .is_none_or(|pieces| pieces.iter().any(|piece| piece["type"] == "text"));
        record.require("structured-text", has_text, "`content` has no text");
    }
    if result["isError"] == true {
        session.run.notes.push(format!(
            "{name} reported an error: {}",
            result["content"][0]["text"]
        ));
    } else if let Some(schema) = tool
        .get("outputSchema")
        .filter(|_| record.applies("structured-content"))
    {
        let verdict = structured.map_or(Ok(Some("the result has none".into())), |value| {
            validate(session, schema, value)
        });
        match verdict {
            Ok(fault) => session.record().judge("structured-content", fault),
            Err(why) => session.record().skip(&["structured-content"], &why),
        }
    }
    Ok(())
}

/// In a process of its own, which a schema that loops or explodes can't take us down with.
fn validate(session: &Session, schema: &Value, value: &Value) -> Result<Option<String>, String> {
    let program = (session.run.options.schema_check)()?;
    let mut process =
        ChildProcess::spawn(Command::new(program)).map_err(|error| error.to_string())?;
    let (deadline, mut printed) = (Instant::now() + Duration::from_secs(5), Vec::new());
    let _ = process.write_all(format!("[{schema},{value}]\n").as_bytes(), deadline);
    while let Ok(bytes) = process.read(deadline) {
        printed.extend(bytes);
    }
    ipc::decode(&printed).unwrap_or(Err("the schema is too hard to apply".into()))
}

/// A request that does real work. Its result has been judged, and is `None` if there is no final one.
pub fn fetch(
    session: &mut Session,
    method: &str,
    params: Value,
    rule: &str,
    shape: &Shape,
) -> Step<Option<Value>> {
    let request = session.request(method, params);
    session.begin();
    let reply = session.attempt(
        &request,
        Instant::now() + session.run.options.timeout * 3 / 4,
    );
    if let Err(Lost::TooLong) = reply {
        session
            .record()
            .skip(&[rule], "the result is too large to read");
        return Err(session.blame(rule, Lost::Explained));
    }
    let reply = session.settle("answered", reply)?;
    let record = session.record();
    let Some(result) = result_of(&reply) else {
        record.skip(&[rule], &format!("{method} gave {}", told(&reply)));
        if method == "tools/call" {
            session.run.notes.push(format!(
                "the call to {} got {}",
                request["params"]["name"],
                told(&reply)
            ));
        }
        return Ok(None);
    };
    if result["resultType"] == "input_required" && record.applies("input-required") {
        let asks = result["inputRequests"]
            .as_object()
            .is_some_and(|asked| !asked.is_empty());
        record.require(
            "input-required",
            result["inputRequests"].is_object() || result["requestState"].is_string(),
            "it has neither",
        );
        record.require(
            "client-capabilities",
            !asks,
            "it asked for input, where error -32021 was due",
        );
        return Ok(None);
    }
    record.judge(rule, shape.fault(result, "the result", record.revision));
    Ok(Some(result.clone()))
}
