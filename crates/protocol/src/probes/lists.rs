//! The lists, page by page, and whether they agree with the capabilities.

use super::expect::require_code;
use crate::link::Step;
use crate::reply::{result_of, told};
use crate::session::Session;
use crate::shape::{self, Shape};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// No list of tools or prompts is this long. Resources may be, and are followed less far.
const MAX_PAGES: usize = 1_000;
const MAX_PAGES_OF_RESOURCES: usize = 50;
const MAX_PAGES_WITH_NOTHING_NEW: usize = 40;
/// Of the items that are kept, as JSON.
const MAX_KEPT_BYTES: usize = 8 << 20;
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
    rule: &'static str,
    shape: Shape,
}

pub const LISTS: [List; 3] = [
    List {
        capability: "tools",
        method: "tools/list",
        key: "tools",
        rule: "tools-shape",
        shape: shape::TOOLS,
    },
    List {
        capability: "prompts",
        method: "prompts/list",
        key: "prompts",
        rule: "prompts-shape",
        shape: shape::PROMPTS,
    },
    List {
        capability: "resources",
        method: "resources/list",
        key: "resources",
        rule: "resources-shape",
        shape: shape::RESOURCES,
    },
];
pub const TEMPLATES: List = List {
    capability: "resources",
    method: "resources/templates/list",
    key: "resourceTemplates",
    rule: "templates-shape",
    shape: shape::TEMPLATES,
};

#[derive(Default)]
pub struct Listing {
    pub items: Vec<Value>,
    pub is_whole: bool,
}

/// An SDK may answer with an empty list for a capability that it doesn't declare.
pub fn undeclared(session: &mut Session) -> Step {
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

/// What tells one item from another.
pub fn identities(page: &Value, key: &str) -> Vec<u64> {
    let identity = |item: &Value| {
        let mut hasher = DefaultHasher::new();
        ["uri", "uriTemplate", "name"]
            .map(|key| item[key].as_str())
            .hash(&mut hasher);
        hasher.finish()
    };
    page[key]
        .as_array()
        .into_iter()
        .flatten()
        .map(identity)
        .collect()
}

/// `None` if the server has no such list.
pub fn walk(
    session: &mut Session,
    list: &List,
    inspect: fn(&mut Session, &[Value]),
) -> Step<Option<Listing>> {
    if !session.declares(list.capability) {
        session
            .record()
            .skip(&[list.rule], &format!("it has no {}", list.capability));
        return Ok(None);
    }
    let first = session.ask("answered", list.method, json!({}))?;
    if list.rule != TEMPLATES.rule && first.get("result").is_none_or(Value::is_object) {
        let detail = format!(
            "it declares `{}`, and gave {}",
            list.capability,
            told(&first)
        );
        session
            .record()
            .require("declared-served", first.get("result").is_some(), &detail);
    }
    let Some(first) = result_of(&first) else {
        session
            .record()
            .skip(&[list.rule], &format!("{} gave no result", list.method));
        return Ok(None);
    };
    let (mut page, mut listing) = (first.clone(), Listing::default());
    let (mut seen, mut cursor, mut kept_bytes, mut idle_pages) =
        (HashSet::new(), Value::Null, 0, 0);
    for number in 1.. {
        let (record, next) = (session.record(), page["nextCursor"].clone());
        record.judge(
            list.rule,
            list.shape.fault(&page, "the result", record.revision),
        );
        record.judge(
            "cursor-text",
            shape::PAGE.fault(&page, "the result", record.revision),
        );
        let known = seen.len();
        seen.extend(identities(&page, list.key));
        idle_pages = if seen.len() == known {
            idle_pages + 1
        } else {
            0
        };
        let items = page[list.key].as_array().cloned().unwrap_or_default();
        let is_same_page = number > 1 && next == cursor && idle_pages > 0;
        let is_endless =
            is_same_page || idle_pages > MAX_PAGES_WITH_NOTHING_NEW || number > MAX_PAGES;
        if next.is_string() && is_endless {
            record.broke("pages-end", &format!("page {number} still has a cursor, and the pages so far hold {} different items", seen.len()));
            listing.items.clear();
            return Ok(Some(listing));
        }
        if number > 1 {
            record.require(
                "cache-scope",
                page["cacheScope"] == first["cacheScope"],
                &format!("the first page had {}", first["cacheScope"]),
            );
        }
        inspect(session, &items);
        kept_bytes += page.to_string().len();
        listing.items.extend(items);
        listing.is_whole = !next.is_string();
        let is_enough = kept_bytes > MAX_KEPT_BYTES
            || list.capability == "resources" && number == MAX_PAGES_OF_RESOURCES;
        if listing.is_whole || is_enough || session.run.is_over() {
            match (listing.is_whole, number) {
                (true, 1) => session.record().skip(&PAGING, "each list fits one page"),
                (true, _) => session.record().judge("pages-end", None),
                (false, _) => session
                    .record()
                    .skip(&["pages-end"], "the list is too long to follow"),
            }
            break;
        }
        cursor = next;
        // The page that gave the cursor is part of the evidence.
        let request = session.request(list.method, json!({"cursor": cursor}));
        let evidence = &mut session.record().step;
        evidence.drain(..evidence.len().saturating_sub(1));
        let reply = session.exchange("cursor-accepted", &request)?;
        session.record().require(
            "cursor-accepted",
            reply.get("result").is_some(),
            &format!("it gave {}", told(&reply)),
        );
        match result_of(&reply) {
            Some(result) => page = result.clone(),
            None => break,
        }
    }
    if listing.is_whole && cursor.is_string() {
        let again = session.ask("answered", list.method, json!({"cursor": cursor}))?;
        let as_set = |page: &Value| HashSet::<u64>::from_iter(identities(page, list.key));
        session.record().require(
            "cursor-stable",
            as_set(&again["result"]) == as_set(&page),
            "the second time, it gave another page",
        );
    }
    if list.rule != TEMPLATES.rule && !session.record().is_broken("cursor-invalid") {
        let reply = session.ask(
            "answered",
            list.method,
            json!({"cursor": "mcp-lab: no such cursor"}),
        )?;
        require_code(session, "cursor-invalid", &reply, -32602);
    }
    Ok(Some(listing))
}
