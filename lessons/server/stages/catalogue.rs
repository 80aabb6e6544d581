//! Stages 8 and 9: the times tables, and the quiz.

use super::app::{App, ERAS, NEW, Verdict};
use super::inputs::{awkward_text, dice, rounds, word};
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};

const TABLES: u64 = 99;
const PAGE_SIZE: usize = 20;

fn uri(number: u64) -> String {
    format!("abacus://tables/{number}")
}

/// A page's URIs, and its cursor.
fn page(app: &mut App, cursor: Option<&str>) -> Verdict<(Vec<String>, Option<String>)> {
    let result = app.result(
        "resources/list",
        cursor.map_or(json!({}), |cursor| json!({"cursor": cursor})),
    )?;
    let address = |resource: &Value| {
        resource["name"]
            .as_str()
            .and(resource["uri"].as_str())
            .map(String::from)
    };
    let uris = result["resources"]
        .as_array()
        .and_then(|list| list.iter().map(address).collect::<Option<Vec<_>>>());
    app.require(
        uris.is_some(),
        "resources",
        "the result has `resources`, a list, and each has a `uri` and a `name`",
    )?;
    let next = result.get("nextCursor");
    app.require(
        next.is_none_or(Value::is_string),
        "cursor",
        "`nextCursor` is a string. On the last page, leave it out: null is not the same",
    )?;
    Ok((
        uris.unwrap_or_default(),
        next.and_then(Value::as_str).map(String::from),
    ))
}

/// Each page, with the cursor that asks for it.
fn pages(app: &mut App) -> Verdict<Vec<(Option<String>, Vec<String>)>> {
    let (mut pages, mut cursor) = (Vec::<(_, Vec<String>)>::new(), None);
    loop {
        let (uris, next) = page(app, cursor.as_deref())?;
        let is_new = |uri: &String| pages.iter().all(|(_, earlier)| !earlier.contains(uri));
        app.require(uris.iter().all(is_new), "overlap", "a table is on one page only. Start each page where its cursor says that the last one ended")?;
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
        first["uri"] == uri(number),
        "contents",
        "the result has `contents`, a list, whose first entry has the `uri` that was asked for",
    )?;
    let table = Vec::from_iter((1..=10).map(|times| (times * number).to_string())).join(" ");
    app.require_equal(
        &first["text"],
        json!(table),
        "table",
        "its `text` is the first ten multiples, with one space between them",
    )
}

fn lacks(app: &mut App, address: &str) -> Verdict {
    let code = app.ask("resources/read", json!({"uri": address}))?["error"]["code"].take();
    // The SDKs differ on the older era, so either code passes there.
    let is_right = code == -32602 || code == -32002 && app.era != NEW;
    app.require(
        is_right,
        "not-found",
        "a URI that is not in your list gets an error: -32602 in 2026-07-28, and -32002 before",
    )
}

pub fn resource_and_prompt() -> Verdict {
    let mut dice = dice();
    for era in ERAS {
        let mut app = App::with("resources", era)?;
        let listed = Vec::from_iter(pages(&mut app)?.into_iter().flat_map(|(_, uris)| uris));
        app.require(
            (1..=12).all(|number| listed.contains(&uri(number))),
            "twelve",
            "the list has abacus://tables/1 to abacus://tables/12",
        )?;
        for number in 1..=12 {
            reads(&mut app, number)?;
        }
        for address in [
            uri(0),
            uri(dice.u64(1_000..)),
            "abacus://tables/seven".into(),
            "abacus://tables/7/8".into(),
            "abacus://chairs/7".into(),
        ] {
            lacks(&mut app, &address)?;
        }
        drop(app);
        quiz(&mut App::with("prompts", era)?)?;
    }
    Ok(())
}

fn quiz(app: &mut App) -> Verdict {
    let (result, mut dice) = (app.result("prompts/list", json!({}))?, dice());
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
    for topic in [word(&mut dice), awkward_text(&mut dice)] {
        let result = app.result(
            "prompts/get",
            json!({"name": "quiz", "arguments": {"topic": topic}}),
        )?;
        let (role, content) = (
            &result["messages"][0]["role"],
            &result["messages"][0]["content"],
        );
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
    for (params, rule, what) in [
        (
            json!({"name": word(&mut dice), "arguments": {"topic": "sevens"}}),
            "unknown-prompt",
            "a prompt that you don't list",
        ),
        (
            json!({"name": "quiz", "arguments": {}}),
            "no-topic",
            "`quiz` without its topic",
        ),
    ] {
        // Python's SDK gives another code, so any passes.
        let reply = app.ask("prompts/get", params)?;
        app.require(
            reply.get("error").is_some(),
            rule,
            &format!("{what} gets error -32602"),
        )?;
    }
    Ok(())
}

pub fn paging() -> Verdict {
    let mut dice = dice();
    for era in ERAS {
        let mut app = App::with("resources", era)?;
        let pages = pages(&mut app)?;
        let mut listed = Vec::from_iter(pages.iter().flat_map(|(_, uris)| uris.clone()));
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
        let mut wanted = Vec::from_iter((1..=TABLES).map(uri));
        listed.sort();
        wanted.sort();
        let missing = wanted.iter().find(|uri| !listed.contains(uri));
        let missing = missing.map_or(String::new(), |uri| format!(". No page has {uri}"));
        app.require(
            listed == wanted,
            "all-tables",
            &format!("the pages together have the tables from 1 to 99, each once{missing}"),
        )?;
        for number in [TABLES]
            .into_iter()
            .chain((0..rounds()).map(|_| dice.u64(13..TABLES)))
        {
            reads(&mut app, number)?;
        }
        lacks(&mut app, &uri(TABLES + 1))?;
        drop(app);

        let mut app = App::with("resources", era)?;
        for (cursor, uris) in pages.iter().rev() {
            let (again, _) = page(&mut app, cursor.as_deref())?;
            app.require(again == *uris, "stable", "a cursor gives the same page in any order, and after a restart. Put the position in the cursor itself")?;
        }
        let reply = app.ask(
            "resources/list",
            json!({"cursor": format!("?{}", word(&mut dice))}),
        )?;
        app.require(
            reply["error"]["code"] == -32602,
            "bad-cursor",
            "a cursor that you could never have given gets error -32602",
        )?;
    }
    Ok(())
}
