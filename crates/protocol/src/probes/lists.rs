//! Reads each list page by page, and judges whether the lists agree with the capabilities.

use super::expect::require_code;
use crate::outcome::ProbeResult;
use crate::session::Session;
use crate::wire::errors;
use crate::wire::reply::{describe, result_of};
use crate::wire::results::{self, ShapeRule};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// No list of tools or prompts is this long. Resources may be, and are followed less far.
const MAX_PAGES: usize = 1_000;
const MAX_PAGES_OF_RESOURCES: usize = 50;
const MAX_PAGES_WITH_NOTHING_NEW: usize = 40;
const MAX_ITEMS: usize = 1_000_000;
const PAGING: [&str; 4] = [
    "cursor-accepted",
    "pages-end",
    "cursor-stable",
    "cache-scope",
];

pub struct List {
    pub capability: &'static str,
    pub method: &'static str,
    key: &'static str,
    shape: ShapeRule,
}

pub const TOOLS: List = List {
    capability: "tools",
    method: "tools/list",
    key: "tools",
    shape: results::TOOLS_LIST,
};
pub const PROMPTS: List = List {
    capability: "prompts",
    method: "prompts/list",
    key: "prompts",
    shape: results::PROMPTS_LIST,
};
pub const RESOURCES: List = List {
    capability: "resources",
    method: "resources/list",
    key: "resources",
    shape: results::RESOURCES_LIST,
};
pub const TEMPLATES: List = List {
    capability: "resources",
    method: "resources/templates/list",
    key: "resourceTemplates",
    shape: results::TEMPLATES_LIST,
};
/// The main list of each capability.
pub const LISTS: [List; 3] = [TOOLS, PROMPTS, RESOURCES];

/// An SDK may answer with an empty list for a capability that it doesn't declare.
pub fn undeclared(session: &mut Session) -> ProbeResult {
    for list in &LISTS {
        let mut count = 0;
        if !session.declares(list.capability) && !session.record().is_broken("unknown-method") {
            let reply = session.ask("unknown-method", list.method, json!({}))?;
            count = reply["result"][list.key].as_array().map_or(0, Vec::len);
        }
        let detail = format!(
            "it lists {count}, and does not declare `{}`",
            list.capability
        );
        session
            .record()
            .require("served-declared", count == 0, &detail);
    }
    Ok(())
}

/// Returns a hash of each item's name and URI, which tells it from the other items.
pub fn identities(items: &[Value]) -> Vec<u64> {
    let identity = |item: &Value| {
        let mut hasher = DefaultHasher::new();
        ["uri", "uriTemplate", "name"]
            .map(|key| item[key].as_str())
            .hash(&mut hasher);
        hasher.finish()
    };
    items.iter().map(identity).collect()
}

/// What is kept of a page. Its items are handed on, since they may be very many.
struct Page {
    next_cursor: Value,
    cache_scope: Value,
    identities: HashSet<u64>,
}

impl Page {
    fn take(mut reply: Value, list: &List) -> (Page, Vec<Value>) {
        let mut field = |key| {
            let found = reply
                .get_mut("result")
                .and_then(|result| result.get_mut(key));
            found.map(Value::take).unwrap_or_default()
        };
        let items = match field(list.key) {
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        let page = Page {
            next_cursor: field("nextCursor"),
            cache_scope: field("cacheScope"),
            identities: identities(&items).into_iter().collect(),
        };
        (page, items)
    }
}

/// Gives each page's items to `inspect`, and says whether the last page was reached. `None` if the
/// server has no such list.
pub fn read_all_pages(
    session: &mut Session,
    list: &List,
    inspect: &mut dyn FnMut(&mut Session, Vec<Value>),
) -> ProbeResult<Option<bool>> {
    if !session.declares(list.capability) {
        session.record().skip(
            &[list.shape.rule],
            &format!("it has no {}", list.capability),
        );
        return Ok(None);
    }
    let first = session.ask("answered", list.method, json!({}))?;
    // A server that has resources need have no templates.
    let is_optional = list.method == TEMPLATES.method && first["error"]["code"] == -32601;
    if !is_optional && first.get("result").is_none_or(Value::is_object) {
        let detail = format!(
            "it declares `{}`, and {} gave {}",
            list.capability,
            list.method,
            describe(&first)
        );
        session
            .record()
            .require("declared-served", first.get("result").is_some(), &detail);
    }
    if result_of(&first).is_none() {
        session.record().skip(
            &[list.shape.rule],
            &format!("{} gave no result", list.method),
        );
        return Ok(None);
    }
    let is_whole = follow_cursors(session, list, first, inspect)?;
    if list.method != TEMPLATES.method && !session.record().is_broken("cursor-invalid") {
        let reply = session.ask(
            "answered",
            list.method,
            json!({"cursor": "mcp-lab: no such cursor"}),
        )?;
        require_code(session, &errors::INVALID_CURSOR, &reply);
    }
    Ok(Some(is_whole))
}

/// Reads the rest of a list, given the reply that has its first page. Returns true if it reached
/// the last page.
fn follow_cursors(
    session: &mut Session,
    list: &List,
    mut reply: Value,
    inspect: &mut dyn FnMut(&mut Session, Vec<Value>),
) -> ProbeResult<bool> {
    let mut seen = HashSet::new();
    let mut cursor = Value::Null;
    let mut first_scope = None;
    let mut idle_pages = 0;
    let mut number = 0;
    let last = loop {
        number += 1;
        let record = session.record();
        record.judge_shape(&list.shape, &reply["result"]);
        record.judge_shape(&results::NEXT_CURSOR, &reply["result"]);
        let (page, items) = Page::take(reply, list);
        let known = seen.len();
        seen.extend(page.identities.iter().copied());
        idle_pages = if seen.len() == known {
            idle_pages + 1
        } else {
            0
        };
        let is_same_page = page.next_cursor == cursor && idle_pages > 0;
        let has_next = page.next_cursor.is_string();
        if has_next && (is_same_page || idle_pages > MAX_PAGES_WITH_NOTHING_NEW) {
            let detail = format!("page {number} has nothing new, and still has a cursor");
            record.fail("pages-end", &detail);
            return Ok(false);
        }
        let scope = first_scope.get_or_insert_with(|| page.cache_scope.clone());
        if number > 1 {
            let detail = format!("the first page had {scope}");
            record.require("cache-scope", page.cache_scope == *scope, &detail);
        }
        inspect(session, items);
        if !has_next {
            break page;
        } else if list.capability == "resources" && number == MAX_PAGES_OF_RESOURCES {
            let why = format!("only the first {number} pages of {} were read", list.method);
            session.record().skip(&["pages-end"], &why);
            session.run.note(why);
            return Ok(false);
        } else if number == MAX_PAGES || seen.len() > MAX_ITEMS || session.run.is_over() {
            let why = format!(
                "{} still had a cursor on page {number}, where we stopped",
                list.method
            );
            session.run.cannot_judge("pages-end", &why);
            return Ok(false);
        }
        cursor = page.next_cursor;
        // The page that gave the cursor is part of the evidence.
        let request = session.request(list.method, json!({"cursor": cursor}));
        let evidence = &mut session.record().evidence;
        evidence.drain(..evidence.len().saturating_sub(1));
        reply = session.exchange("cursor-accepted", &request)?;
        session.record().require(
            "cursor-accepted",
            reply.get("result").is_some(),
            &format!("it gave {}", describe(&reply)),
        );
        if result_of(&reply).is_none() {
            return Ok(false);
        }
    };
    if number == 1 {
        session.record().skip(&PAGING, "each list fits one page");
        return Ok(true);
    }
    session.record().judge("pages-end", None);
    let again = session.ask("answered", list.method, json!({"cursor": cursor}))?;
    let detail = match result_of(&again) {
        Some(_) => "the second time, it gave another page".into(),
        None => format!("the second time, it gave {}", describe(&again)),
    };
    let is_same = Page::take(again, list).0.identities == last.identities;
    session.record().require("cursor-stable", is_same, &detail);
    Ok(true)
}
