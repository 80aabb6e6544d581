//! Stages 4 to 7: `multiply` and `divide`.

use super::app::{App, ERAS, NEW, Verdict};
use super::arguments::{OUT_OF_RANGE, refuses, refuses_bad_arguments, survives_what_is_not_finite};
use super::inputs::{INHERITED_KEYS, dice, rounds, word};
use super::opening::checks_meta;
use super::schema::broken_keyword;
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};

pub const MOST: u64 = 1_000;

/// A new server, whose results will be held to whatever its list promises.
fn with_tools(era: &'static str) -> Verdict<App> {
    let mut app = App::with("tools", era)?;
    let params = json!({"name": "multiply", "arguments": {"a": 2, "b": 3}});
    checks_meta(&mut app, "tools/call", params)?;
    let reply = app.ask("tools/list", json!({}))?;
    app.tools = reply["result"]["tools"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    Ok(app)
}

/// The tool's entry in the list, which has a sound schema with these whole numbers in it.
pub fn listed(app: &mut App, name: &str, arguments: &[&str]) -> Verdict<Value> {
    let result = app.result("tools/list", json!({}))?;
    app.require(
        result["tools"].is_array(),
        "tools",
        "the result has `tools`, a list",
    )?;
    app.tools = result["tools"].as_array().cloned().unwrap_or_default();
    let Some(tool) = app.tools.iter().find(|tool| tool["name"] == name) else {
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
    require_range(app, name, &tool["inputSchema"], arguments)?;
    for tool in &app.tools {
        let namesakes = app.tools.iter().filter(|own| own["name"] == tool["name"]);
        app.require(
            tool["name"].is_string() && namesakes.count() == 1 && tool["inputSchema"]["type"] == "object",
            "each-tool",
            "each tool is in the list once, with a `name` and an `inputSchema` whose `type` is \"object\"",
        )?;
    }
    Ok(tool.clone())
}

/// A schema need not give the range, since an SDK's may not. But what it says must be true.
fn require_range(app: &App, name: &str, schema: &Value, arguments: &[&str]) -> Verdict {
    // `divide` refuses a `b` of 0, and its schema may say so.
    let least = |key: &str| u64::from(name == "divide" && key == "b");
    let lowest: Value = arguments.iter().map(|key| (*key, least(key))).collect();
    let highest: Value = arguments.iter().map(|key| (*key, MOST)).collect();
    for sound in [lowest, highest] {
        if let Some(keyword) = broken_keyword(schema, &sound) {
            let hint = format!(
                "{sound} are sound arguments for `{name}`, but a `{keyword}` in its `inputSchema` rules them out"
            );
            return app.require(false, "input-schema", &hint);
        }
    }
    for key in arguments {
        let limit = |keyword: &str| schema["properties"][key][keyword].as_f64();
        app.require(
            limit("minimum").is_none_or(|least| least >= 0.0) && limit("maximum").is_none_or(|most| most <= MOST as f64),
            "input-schema",
            &format!("`{key}` of `{name}` is from 0 to 1000, and its `minimum` or `maximum` says otherwise"),
        )?;
    }
    Ok(())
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
pub fn worked(app: &App, name: &str, reply: &Value) -> Verdict<Value> {
    let result = app.result_in("tools/call", reply)?;
    require_text(app, &result)?;
    let is_fine = result.get("isError").is_none_or(|flag| *flag == false);
    app.require(
        is_fine,
        "good-call",
        "these arguments are sound, so `isError` is false or left out",
    )?;
    app.require(
        result["content"].get(1).is_none(),
        "one-piece",
        "the result's `content` is one piece of text, and nothing more",
    )?;
    let tool = app.tools.iter().find(|tool| tool["name"] == name);
    if let Some(schema) = tool.and_then(|tool| tool.get("outputSchema")) {
        let structured = &result["structuredContent"];
        app.require(structured.is_object(), "structured", "a tool with an `outputSchema` returns `structuredContent`, an object, beside `content`")?;
        if let Some(keyword) = broken_keyword(schema, structured) {
            let hint = format!(
                "this `structuredContent` breaks a `{keyword}` in the `outputSchema` that you list for `{name}`, so an app would throw it away"
            );
            app.require(false, "output-schema", &hint)?;
        }
    }
    Ok(result)
}

pub fn require_text(app: &App, result: &Value) -> Verdict {
    let is_text = |piece: &Value| {
        piece["type"] == "text" && piece["text"].as_str().is_some_and(|text| !text.is_empty())
    };
    let has_text = result["content"]
        .as_array()
        .is_some_and(|pieces| !pieces.is_empty() && pieces.iter().all(is_text));
    app.require(has_text, "content", "`content` is a list of pieces, each with \"type\": \"text\" and a `text` that is a string and not empty")
}

fn call(app: &mut App, name: &str, a: u64, b: u64) -> Verdict<Value> {
    let reply = app.ask(
        "tools/call",
        json!({"name": name, "arguments": {"a": a, "b": b}}),
    )?;
    worked(app, name, &reply)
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

pub fn listing() -> Verdict {
    for era in ERAS {
        let mut app = App::with("tools", era)?;
        // A list that a server uses up, or adds to, is right only the first time.
        for _ in 0..2 {
            listed(&mut app, "multiply", &["a", "b"])?;
        }
        app.finish()?;
    }
    // An app of this era need not start with `server/discover`.
    let mut app = App::start(NEW)?;
    checks_meta(&mut app, "tools/list", json!({}))?;
    listed(&mut app, "multiply", &["a", "b"]).map(drop)
}

/// A method that needs `params` gets an error without them. The SDKs differ on its code.
pub fn needs_params(app: &mut App, method: &str) -> Verdict {
    let reply = app.ask(method, json!({}))?;
    app.require(
        reply.get("error").is_some(),
        "no-params",
        &format!("a `{method}` that names nothing gets error -32602"),
    )
}

pub fn first_tool() -> Verdict {
    let mut dice = dice();
    for era in ERAS {
        let mut app = with_tools(era)?;
        multiplies(&mut app, 6, 7)?;
        multiplies(&mut app, 847, 963)?;
        for _ in 0..rounds() {
            multiplies(&mut app, dice.u64(1..MOST), dice.u64(1..MOST))?;
        }
        let unheard_of = word(&mut dice);
        let near_misses = [&unheard_of, "Multiply", "multiply_all", "multi", ""];
        for name in near_misses.into_iter().chain(INHERITED_KEYS) {
            lacks_tool(
                &mut app,
                json!({"name": name, "arguments": {"a": 2, "b": 3}}),
            )?;
        }
        lacks_tool(&mut app, json!({"name": unheard_of}))?;
        needs_params(&mut app, "tools/call")?;

        let params = json!({"name": "multiply", "arguments": {"a": 2, "b": 3}});
        let mut request = app.request("tools/call", params);
        request["id"] = json!(0);
        let reply = app.exchange(&request)?;
        worked(&app, "multiply", &reply)?;
        app.ignores("tools/call", request["params"].take())?;
        app.finish()?;
    }
    Ok(())
}

fn lacks_tool(app: &mut App, params: Value) -> Verdict {
    let reply = app.ask("tools/call", params)?;
    // Python's SDK answers with `isError`, so that passes too.
    app.require(
        reply["error"]["code"] == -32602 || reply["result"]["isError"] == true,
        "unknown-tool",
        "a call to a tool that you don't list gets error -32602",
    )
}

pub fn bad_arguments() -> Verdict {
    for era in ERAS {
        let mut app = with_tools(era)?;
        multiplies(&mut app, 3, 4)?;
        refuses_bad_arguments(&mut app, "multiply", &["a", "b"])?;
        for (a, b) in [(0, 5), (5, 0), (0, 0), (1, 1), (MOST, MOST)] {
            multiplies(&mut app, a, b)?;
        }
        // A 0 settles the product, but it doesn't make the other argument sound.
        for arguments in [
            json!({"a": 0, "b": MOST + 1}),
            json!({"a": MOST + 1, "b": 0}),
        ] {
            let params = json!({"name": "multiply", "arguments": arguments});
            refuses(&mut app, params, "range", OUT_OF_RANGE)?;
        }
        survives_what_is_not_finite(app)?;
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
        for (a, b) in [
            (17, 5),
            (19, 5),
            (0, 3),
            (3, MOST),
            (MOST, 1),
            (MOST - 1, MOST),
            (MOST, MOST),
        ] {
            divides(&mut app, a, b)?;
        }
        for _ in 0..rounds() {
            divides(&mut app, dice.u64(0..=MOST), dice.u64(1..60))?;
        }
        for a in [dice.u64(1..MOST), 0] {
            let params = json!({"name": "divide", "arguments": {"a": a, "b": 0}});
            refuses(
                &mut app,
                params,
                "by-zero",
                "a division by 0 gets a result with \"isError\": true",
            )?;
        }
        refuses_bad_arguments(&mut app, "divide", &["a", "b"])?;
        app.finish()?;
    }
    Ok(())
}

fn divides(app: &mut App, a: u64, b: u64) -> Verdict {
    let result = call(app, "divide", a, b)?;
    let structured = &result["structuredContent"];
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
    app.require(
        text.as_ref() == Some(structured),
        "text-too",
        "the text is the same object, written as JSON, for an app that reads only `content`",
    )
}
