//! Judges each tool's entry in the list: its name, its schemas and its annotations.

use super::expect::NO_SUCH_NAME;
use super::headers;
use super::lists::{TOOLS, identities, read_all_pages};
use crate::outcome::ProbeResult;
use crate::session::Session;
use crate::wire::reply::describe;
use crate::wire::{hosts, schema, shape};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};

const RULES: [&str; 14] = [
    "input-schema",
    "schema-valid",
    "schema-self-contained",
    "output-schema",
    "tool-annotations",
    "tool-names",
    "tool-names-unique",
    "tool-order",
    "header-parameters",
    "host-array-items",
    "host-root-combinator",
    "host-property-names",
    "host-name-dots",
    "host-name-length",
];
/// For the message about a tool that is not listed.
const MAX_NAMES_SHOWN: usize = 30;

pub struct ListedTools {
    /// The tools that may be called, by name. The others are judged and not kept.
    pub wanted: BTreeMap<String, Value>,
    pub is_whole: bool,
}

/// Reads and judges the whole list. Returns `None` if the server has no list of tools.
pub fn list(session: &mut Session) -> ProbeResult<Option<ListedTools>> {
    let mut wanted = BTreeMap::new();
    let mut order = Vec::new();
    let mut seen = HashSet::new();
    session.record().skip(&RULES, "no tool has one");
    let listing = read_all_pages(session, &TOOLS, &mut |session, tools| {
        for (identity, tool) in identities(&tools).into_iter().zip(tools) {
            order.push(identity);
            let Some(name) = tool["name"].as_str() else {
                continue;
            };
            let duplicate = (!seen.insert(identity)).then(|| format!("two are called {name}"));
            session.record().judge("tool-names-unique", duplicate);
            judge_tool(session, name, &tool);
            let run = &mut *session.run;
            if run.tool_names.len() < MAX_NAMES_SHOWN {
                run.tool_names.insert(mcp_lab::message::excerpt(name));
            }
            if name == NO_SUCH_NAME || run.options.calls.iter().any(|call| call.tool == name) {
                wanted.entry(name.to_string()).or_insert(tool);
            }
        }
    })?;
    let Some(is_whole) = listing else {
        session.record().skip(&RULES, "it has no tools");
        return Ok(None);
    };
    if is_whole && order.len() > 1 && session.record().applies("tool-order") {
        judge_order(session, &order)?;
    }
    Ok(Some(ListedTools { wanted, is_whole }))
}

fn judge_tool(session: &mut Session, name: &str, tool: &Value) {
    let is_fit = hosts::is_plain(name, 128);
    let fault = (!is_fit).then(|| format!("one is called {name:?}"));
    session.record().judge("tool-names", fault);
    if is_fit {
        session.record().add_all(hosts::tool_name(name));
    }

    let (input, output) = match session.is_modern() {
        true => (&shape::OBJECT_SCHEMA, &shape::ANY_SCHEMA),
        false => (&shape::OLDER_OBJECT_SCHEMA, &shape::OLDER_OBJECT_SCHEMA),
    };
    if tool.get("inputSchema").is_none() {
        session
            .record()
            .fail("input-schema", &format!("{name} has none"));
    }
    for (key, rule, shape) in [
        ("inputSchema", "input-schema", input),
        ("outputSchema", "output-schema", output),
        ("annotations", "tool-annotations", &shape::HINTS),
    ] {
        let record = session.record();
        let Some(value) = tool.get(key).filter(|_| record.applies(rule)) else {
            continue;
        };
        let path = format!("{name}'s {key}");
        let fault = shape.fault(value, &path, record.revision);
        let is_schema = fault.is_none() && key != "annotations";
        record.judge(rule, fault);
        if is_schema {
            judge_schema(session, value, &path);
        }
        if is_schema && key == "inputSchema" {
            session.record().add_all(hosts::input_schema(value, &path));
        }
    }
    if session.is_modern() {
        headers::judge_annotations(session, name, &tool["inputSchema"]);
    }
}

fn judge_schema(session: &mut Session, value: &Value, path: &str) {
    if value["$schema"]
        .as_str()
        .is_some_and(|own| own.contains("draft-03"))
    {
        let why = "a schema is of draft-03, and check protocol knows draft-04 and later";
        return session.run.cannot_judge("schema-valid", why);
    }
    let record = session.record();
    record.judge("schema-valid", schema::fault(value, path, record.revision));
    record.judge(
        "schema-self-contained",
        schema::outside_reference(value, path),
    );
}

fn judge_order(session: &mut Session, order: &[u64]) -> ProbeResult {
    let reply = session.ask("answered", "tools/list", json!({}))?;
    let Some(tools) = reply["result"]["tools"].as_array() else {
        let detail = format!("asked again, it gave {}", describe(&reply));
        session.record().fail("declared-served", &detail);
        return Ok(());
    };
    let now = identities(tools);
    let before = &order[..now.len().min(order.len())];
    // A list may change between two requests. Only the same tools in another order count.
    if now.iter().collect::<HashSet<_>>() == before.iter().collect() {
        session.record().require(
            "tool-order",
            now == before,
            "an earlier list had the same tools in another order",
        );
    }
    Ok(())
}
