//! Stages 4 to 7: `multiply` and `divide`.

use super::app::{App, ERAS, NEW, VERSION, Verdict};
use super::inputs::{dice, rounds, word};
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};

const MOST: u64 = 1_000;

/// The tool's entry in the list, which has a sound schema with these whole numbers in it.
pub fn listed(app: &mut App, name: &str, arguments: &[&str]) -> Verdict<Value> {
    let result = app.result("tools/list", json!({}))?;
    app.require(
        result["tools"].is_array(),
        "tools",
        "the result has `tools`, a list",
    )?;
    let mut tools = result["tools"].as_array().into_iter().flatten();
    let Some(tool) = tools.find(|tool| tool["name"] == name) else {
        return Err(app.failure(
            Status::NotWritten,
            "listed",
            &format!("no tool in the list has the name `{name}`"),
        ));
    };
    let is_described = tool["description"]
        .as_str()
        .is_some_and(|text| !text.trim().is_empty());
    app.require(
        is_described,
        "description",
        &format!("give `{name}` a `description`: it is all that a model knows of the tool"),
    )?;
    require_schema(app, name, "inputSchema", tool, arguments)?;
    Ok(tool.clone())
}

fn require_schema(app: &App, name: &str, key: &str, tool: &Value, fields: &[&str]) -> Verdict {
    let schema = &tool[key];
    app.require(
        schema["type"] == "object",
        "schema",
        &format!("`{name}` has an `{key}`, whose `type` is \"object\""),
    )?;
    for field in fields {
        let hint = format!(
            "the `properties` of the `{key}` of `{name}` have `{field}`, of type \"integer\""
        );
        app.require(
            schema["properties"][field]["type"] == "integer",
            "properties",
            &hint,
        )?;
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&json!(field)));
        app.require(
            is_required,
            "required",
            &format!("the `{key}` of `{name}` has a list `required`, with \"{field}\" in it"),
        )?;
    }
    Ok(())
}

/// The result of a call that must work.
pub fn worked(app: &App, reply: &Value) -> Verdict<Value> {
    let result = app.result_in("tools/call", reply)?;
    require_text(app, &result)?;
    let is_fine = result.get("isError").is_none_or(|flag| *flag == false);
    app.require(
        is_fine,
        "good-call",
        "these arguments are sound, so `isError` is false or left out",
    )?;
    Ok(result)
}

fn require_text(app: &App, result: &Value) -> Verdict {
    let piece = &result["content"][0];
    let has_text =
        piece["type"] == "text" && piece["text"].as_str().is_some_and(|text| !text.is_empty());
    app.require(has_text, "content", "`content` is a list, whose first piece has \"type\": \"text\" and a `text` that is a string")
}

fn call(app: &mut App, name: &str, a: u64, b: u64) -> Verdict<Value> {
    let reply = app.ask(
        "tools/call",
        json!({"name": name, "arguments": {"a": a, "b": b}}),
    )?;
    worked(app, &reply)
}

fn multiplies(app: &mut App, a: u64, b: u64) -> Verdict {
    let result = call(app, "multiply", a, b)?;
    app.require_equal(
        &result["content"][0]["text"],
        json!((a * b).to_string()),
        "product",
        "the text is the product, in digits and nothing else",
    )
}

pub fn refuses(app: &mut App, params: Value, rule: &str, what: &str) -> Verdict {
    let reply = app.ask("tools/call", params)?;
    app.require(reply.get("error").is_none(), "as-result", "a bad argument gets a result with \"isError\": true, which the model reads, and not a JSON-RPC error")?;
    let result = app.result_in("tools/call", &reply)?;
    app.require(
        result["isError"] == true,
        rule,
        &format!("{what} gets a result with \"isError\": true"),
    )?;
    require_text(app, &result)
}

pub fn listing() -> Verdict {
    for era in ERAS {
        listed(&mut App::with("tools", era)?, "multiply", &["a", "b"])?;
    }
    // An app of this era need not start with `server/discover`.
    let mut app = App::start(NEW)?;
    let mut request = app.request("tools/list", json!({}));
    request["params"]["_meta"][VERSION] = "2077-01-01".into();
    let reply = app.exchange(&request)?;
    app.require(
        reply["error"]["code"] == -32022,
        "every-request",
        "in 2026-07-28 the version is checked on every request, and not only on server/discover",
    )?;
    listed(&mut app, "multiply", &["a", "b"]).map(drop)
}

pub fn first_tool() -> Verdict {
    let mut dice = dice();
    for era in ERAS {
        let mut app = App::with("tools", era)?;
        multiplies(&mut app, 6, 7)?;
        for _ in 0..rounds() {
            multiplies(&mut app, dice.u64(1..MOST), dice.u64(1..MOST))?;
        }
        for name in [word(&mut dice), "Multiply".into(), "multiply_all".into()] {
            let reply = app.ask(
                "tools/call",
                json!({"name": name, "arguments": {"a": 2, "b": 3}}),
            )?;
            // Python's SDK answers with `isError`, so that passes too.
            let is_refused = reply["error"]["code"] == -32602 || reply["result"]["isError"] == true;
            app.require(
                is_refused,
                "unknown-tool",
                "a call to a tool that you don't list gets error -32602",
            )?;
        }
    }
    Ok(())
}

/// Every kind of bad value, in each argument in turn.
fn refuses_bad_arguments(app: &mut App, name: &str) -> Verdict {
    let mut dice = dice();
    refuses(
        app,
        json!({"name": name}),
        "no-arguments",
        "a call with no `arguments`",
    )?;
    for (key, other) in [("b", "a"), ("a", "b")] {
        let good = dice.u64(1..MOST);
        refuses(
            app,
            json!({"name": name, "arguments": {other: good}}),
            "missing",
            "a call that lacks an argument",
        )?;
        for (bad, rule, what) in [
            (
                json!(word(&mut dice)),
                "type",
                "an argument that is not a number",
            ),
            (json!(null), "type", "an argument that is not a number"),
            (json!([good]), "type", "an argument that is not a number"),
            (
                json!(good as f64 - 0.5),
                "fraction",
                "a number that is not whole",
            ),
            (
                json!(-dice.i64(1..9)),
                "range",
                "a number outside 0 to 1000",
            ),
            (json!(MOST + 1), "range", "a number outside 0 to 1000"),
            (
                json!((1 << 32) + good),
                "range",
                "a number outside 0 to 1000",
            ),
            (json!(i64::MAX), "range", "a number outside 0 to 1000"),
        ] {
            refuses(
                app,
                json!({"name": name, "arguments": {key: bad, other: good}}),
                rule,
                what,
            )?;
        }
    }
    Ok(())
}

pub fn bad_arguments() -> Verdict {
    for era in ERAS {
        let mut app = App::with("tools", era)?;
        multiplies(&mut app, 3, 4)?;
        refuses_bad_arguments(&mut app, "multiply")?;
        for (a, b) in [(0, 5), (5, 0), (MOST, MOST)] {
            multiplies(&mut app, a, b)?;
        }
    }
    Ok(())
}

pub fn structured() -> Verdict {
    let mut dice = dice();
    for era in ERAS {
        let mut app = App::with("tools", era)?;
        let tool = listed(&mut app, "divide", &["a", "b"])?;
        require_schema(
            &app,
            "divide",
            "outputSchema",
            &tool,
            &["quotient", "remainder"],
        )?;
        app.require(
            tool["annotations"]["readOnlyHint"] == true,
            "read-only",
            "`divide` changes nothing, so its `annotations` have \"readOnlyHint\": true",
        )?;
        let drawn = Vec::from_iter((0..rounds()).map(|_| (dice.u64(0..=MOST), dice.u64(1..60))));
        for (a, b) in [(17, 5), (0, 3), (3, MOST), (MOST, 1)]
            .into_iter()
            .chain(drawn)
        {
            let result = call(&mut app, "divide", a, b)?;
            let structured = &result["structuredContent"];
            app.require(structured.is_object(), "structured", "a tool with an `outputSchema` returns `structuredContent`, an object, beside `content`")?;
            app.require_equal(
                &structured["quotient"],
                json!(a / b),
                "quotient",
                "`quotient` is a number: how many whole times b goes into a",
            )?;
            app.require_equal(
                &structured["remainder"],
                json!(a % b),
                "remainder",
                "`remainder` is a number: what is left of a",
            )?;
            let text = result["content"][0]["text"]
                .as_str()
                .and_then(|text| text.parse::<Value>().ok());
            app.require(text.as_ref() == Some(structured), "text-too", "the text is the same object, written as JSON, for an app that reads only `content`")?;
        }
        refuses(
            &mut app,
            json!({"name": "divide", "arguments": {"a": dice.u64(1..MOST), "b": 0}}),
            "by-zero",
            "a division by 0",
        )?;
        refuses_bad_arguments(&mut app, "divide")?;
    }
    Ok(())
}
