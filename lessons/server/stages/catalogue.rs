//! Stages 8 and 9: the times tables, and the quiz.

use super::app::{App, ERAS, NEW, Verdict};
use super::inputs::{INHERITED_KEYS, awkward_text, seeded_rng, word};
use super::json_rpc::blame_on;
use super::opening::checks_meta;
use super::tools::refuses_missing_params;
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::{errors, shape};
use std::collections::HashSet;

const TABLES: u64 = 99;
const PAGE_SIZE: usize = 20;

fn uri(number: u64) -> String {
    format!("abacus://tables/{number}")
}

/// Returns the URIs on one page, and the cursor of the next page.
fn page(app: &mut App, cursor: Option<&str>) -> Verdict<(Vec<String>, Option<String>)> {
    let result = app.result(
        "resources/list",
        cursor.map_or(json!({}), |cursor| json!({"cursor": cursor})),
    )?;
    app.require(
        shape::RESOURCES.has_required_fields(&result),
        "resources",
        "the result has `resources`, a list, and each has a `uri` and a `name`",
    )?;
    let resources = result["resources"].as_array().into_iter().flatten();
    let uris = resources.filter_map(|resource| resource["uri"].as_str());
    let next = result["nextCursor"].as_str().map(String::from);
    Ok((uris.map(String::from).collect(), next))
}

/// Returns each page's URIs, with the cursor that asks for that page.
fn pages(app: &mut App) -> Verdict<Vec<(Option<String>, Vec<String>)>> {
    let mut pages = Vec::new();
    let mut seen = HashSet::new();
    let mut cursor = None;
    loop {
        let outcome = page(app, cursor.as_deref()).and_then(|(uris, next)| {
            let are_new = uris.iter().all(|uri| seen.insert(uri.clone()));
            app.require(are_new, "overlap", "a table is in the list once. Start each page where its cursor says that the last one ended")?;
            Ok((uris, next))
        });
        let (uris, next) = match cursor.as_deref() {
            Some("") => outcome.map_err(blame_on("cursor", "an empty `nextCursor` is a cursor like any other, so the app sent it back. On the last page, leave the key out"))?,
            _ => outcome?,
        };
        pages.push((cursor, uris));
        app.require(
            pages.len() < 200,
            "ends",
            "the pages never end. The last one has no `nextCursor`",
        )?;
        cursor = next;
        if cursor.is_none() {
            return Ok(pages);
        }
    }
}

fn reads(app: &mut App, number: u64) -> Verdict {
    let result = app.result("resources/read", json!({"uri": uri(number)}))?;
    let first = &result["contents"][0];
    app.require(
        first["uri"] == uri(number) && result["contents"].get(1).is_none(),
        "contents",
        "the result has `contents`, a list, whose one entry has the `uri` that was asked for",
    )?;
    let multiples: Vec<String> = (1..=10).map(|times| (times * number).to_string()).collect();
    app.require_equal(
        &first["text"],
        json!(multiples.join(" ")),
        "table",
        "its `text` is the first ten multiples, with one space between them",
    )
}

fn refuses_unknown_uri(app: &mut App, address: &str) -> Verdict {
    let reply = app.ask("resources/read", json!({"uri": address}))?;
    // The SDKs differ on the older era, so either code passes there.
    let is_right = errors::UNKNOWN_RESOURCE.matches(&reply)
        || errors::UNKNOWN_RESOURCE_IN_LEGACY.matches(&reply) && app.era != NEW;
    app.require(
        is_right,
        "not-found",
        "a URI that is not in your list gets an error: -32602 in 2026-07-28, and -32002 before",
    )
}

pub fn resource_and_prompt() -> Verdict {
    let mut rng = seeded_rng();
    for era in ERAS {
        let mut app = App::with_capability("resources", era)?;
        checks_meta(&mut app, "resources/list", json!({}))?;
        checks_meta(&mut app, "resources/read", json!({"uri": uri(1)}))?;
        let listed: Vec<String> = pages(&mut app)?
            .into_iter()
            .flat_map(|(_, uris)| uris)
            .collect();
        app.require(
            (1..=12).all(|number| listed.contains(&uri(number))),
            "twelve",
            "the list has abacus://tables/1 to abacus://tables/12",
        )?;
        for number in 1..=12 {
            reads(&mut app, number)?;
        }
        let unlisted = [0, 13, rng.u64(1_000..)].map(uri);
        for address in unlisted.iter().filter(|own| !listed.contains(own)) {
            refuses_unknown_uri(&mut app, address)?;
        }
        // Each of these is read as a number, or as a key, by the usual function of some language.
        for ending in [
            "seven",
            "7/8",
            "7/",
            "",
            "-1",
            "07",
            "+7",
            "7.0",
            "7x",
            "1_0",
            "0x7",
            "٧",
            "constructor",
        ] {
            refuses_unknown_uri(&mut app, &format!("abacus://tables/{ending}"))?;
        }
        for address in [
            "abacus://chairs/7",
            "my-abacus://tables/7",
            "7",
            "constructor",
        ] {
            refuses_unknown_uri(&mut app, address)?;
        }
        refuses_missing_params(&mut app, "resources/read")?;
        app.finish()?;

        let mut app = App::with_capability("prompts", era)?;
        checks_meta(&mut app, "prompts/list", json!({}))?;
        let params = json!({"name": "quiz", "arguments": {"topic": "sevens"}});
        checks_meta(&mut app, "prompts/get", params)?;
        quiz(&mut app)?;
        app.finish()?;
    }
    Ok(())
}

fn quiz(app: &mut App) -> Verdict {
    let mut rng = seeded_rng();
    let result = app.result("prompts/list", json!({}))?;
    let named = |list: &Value, name: &str| {
        list.as_array()?
            .iter()
            .find(|entry| entry["name"] == name)
            .cloned()
    };
    let Some(prompt) = named(&result["prompts"], "quiz") else {
        return Err(app.failure(
            Status::NotWritten,
            "prompts",
            "the result has `prompts`, a list, with one whose `name` is \"quiz\"",
        ));
    };
    let is_required =
        named(&prompt["arguments"], "topic").is_some_and(|topic| topic["required"] == true);
    app.require(is_required, "topic", "the prompt's `arguments` are a list, not a schema, with {\"name\": \"topic\", \"required\": true} in it")?;
    for topic in [word(&mut rng), awkward_text(&mut rng)] {
        let result = app.result(
            "prompts/get",
            json!({"name": "quiz", "arguments": {"topic": topic}}),
        )?;
        let role = &result["messages"][0]["role"];
        let content = &result["messages"][0]["content"];
        app.require(role == "user" && content["type"] == "text", "message", "the first of `messages` has \"role\": \"user\", and a `content` that is one piece of text, not a list")?;
        let has_topic = content["text"]
            .as_str()
            .is_some_and(|text| text.contains(&topic));
        app.require(
            has_topic,
            "has-topic",
            "the message's text has the topic in it, exactly as it was given",
        )?;
    }
    let unknown_name = word(&mut rng);
    for name in [&unknown_name, "Quiz", "quiz_all"]
        .into_iter()
        .chain(INHERITED_KEYS)
    {
        let reply = app.ask(
            "prompts/get",
            json!({"name": name, "arguments": {"topic": "sevens"}}),
        )?;
        app.require(
            errors::UNKNOWN_PROMPT.matches(&reply),
            "unknown-prompt",
            "a prompt that you don't list gets error -32602",
        )?;
    }
    for params in [
        json!({"name": "quiz", "arguments": {}}),
        json!({"name": "quiz"}),
    ] {
        let reply = app.ask("prompts/get", params)?;
        app.require(
            errors::MISSING_PROMPT_ARGUMENT.matches(&reply),
            "no-topic",
            "`quiz` without its topic gets error -32602",
        )?;
    }
    refuses_missing_params(app, "prompts/get")
}

pub fn paging() -> Verdict {
    for era in ERAS {
        let mut app = App::with_capability("resources", era)?;
        let pages = pages(&mut app)?;
        let mut listed: Vec<String> = pages.iter().flat_map(|(_, uris)| uris.clone()).collect();
        if listed.len() == 12 && pages.len() == 1 {
            return Err(app.failure(
                Status::NotWritten,
                "all-tables",
                "there are still 12 tables, and this stage has 99",
            ));
        }
        app.require(
            pages.iter().all(|(_, uris)| uris.len() <= PAGE_SIZE),
            "page-size",
            "a page has at most 20 tables, and `nextCursor` if there are more",
        )?;
        let mut wanted: Vec<String> = (1..=TABLES).map(uri).collect();
        listed.sort();
        wanted.sort();
        let missing = wanted.iter().find(|uri| !listed.contains(uri));
        let missing = missing.map_or(String::new(), |uri| format!(". No page has {uri}"));
        app.require(
            listed == wanted,
            "all-tables",
            &format!("the pages together have the tables from 1 to 99, each once{missing}"),
        )?;
        for number in 13..=TABLES {
            reads(&mut app, number)?;
        }
        refuses_unknown_uri(&mut app, &uri(TABLES + 1))?;
        app.finish()?;

        let mut app = App::with_capability("resources", era)?;
        for (cursor, uris) in pages.iter().rev().chain(&pages) {
            let params = cursor
                .as_ref()
                .map_or(json!({}), |cursor| json!({"cursor": cursor}));
            let reply = app.ask("resources/list", params)?;
            let again = reply["result"]["resources"]
                .as_array()
                .into_iter()
                .flatten();
            app.require(again.map(|resource| &resource["uri"]).eq(uris), "stable", "a cursor gives the same page in any order, and after a restart. Put the position in the cursor itself")?;
        }
        let given: Vec<String> = pages.into_iter().filter_map(|(cursor, _)| cursor).collect();
        refuses_bad_cursors(&mut app, &given)?;
        refuses_respelled_cursors(&mut app, &given)?;
        app.finish()?;
    }
    Ok(())
}

/// None of these is a position among the tables, however a server counts them.
fn refuses_bad_cursors(app: &mut App, given: &[String]) -> Verdict {
    let mut rng = seeded_rng();
    let bad = [
        format!("?{}", word(&mut rng)),
        String::new(),
        format!("-{}", rng.u8(1..20)),
        rng.u32(10_000..).to_string(),
        format!("{}.5", rng.u8(1..4)),
        format!("{}?{}", rng.u8(1..4), word(&mut rng)),
        "constructor".into(),
    ];
    for cursor in bad.iter().filter(|cursor| !given.contains(cursor)) {
        let reply = app.ask("resources/list", json!({"cursor": cursor}))?;
        app.require(
            errors::INVALID_CURSOR.matches(&reply),
            "bad-cursor",
            "a cursor that you could never have given gets error -32602. That includes an empty one, a number that is no position in the list, and a text that only starts with a number",
        )?;
    }
    Ok(())
}

/// Sends other spellings of a numeric cursor, each of which some language reads as the same number.
fn refuses_respelled_cursors(app: &mut App, given: &[String]) -> Verdict {
    let is_number = |cursor: &&String| cursor.parse::<u64>().is_ok();
    let Some(number) = given.iter().find(is_number) else {
        return Ok(());
    };
    let respelled = [
        format!("{number}x"),
        format!("0_{number}"),
        format!("0{number}"),
        format!("+{number}"),
        format!(" {number}"),
        format!("{number}\n"),
        format!("{number}.0"),
    ];
    for cursor in respelled.iter().filter(|cursor| !given.contains(cursor)) {
        let reply = app.ask("resources/list", json!({"cursor": cursor}))?;
        app.require(
            errors::INVALID_CURSOR.matches(&reply),
            "cursor-spelling",
            "you could never have given this cursor, so it gets error -32602, even if your language can read it as a number. Compare the whole text, as you do for a URI",
        )?;
    }
    Ok(())
}
