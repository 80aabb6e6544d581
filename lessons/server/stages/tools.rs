//! Stages 4 to 7: `multiply` and `divide`.

use super::app::{App, ERAS, NEW, Verdict};
use super::arguments::{OUT_OF_RANGE, refuses, refuses_bad_arguments, survives_what_is_not_finite};
use super::inputs::{INHERITED_KEYS, rounds, seeded_rng, word};
use super::opening::checks_meta;
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::errors::UNKNOWN_TOOL;
use mcp_lab_protocol::wire::reply::is_tool_error;
use mcp_lab_protocol::wire::schema::broken_keyword;
use mcp_lab_protocol::wire::shape;

pub const MAX_NUMBER: u64 = 1_000;

/// Starts a server and reads its list of tools, so that results can be checked against their output
/// schemas.
fn with_tools(era: &'static str) -> Verdict<App> {
    let mut app = App::with_capability("tools", era)?;
    let params = json!({"name": "multiply", "arguments": {"a": 2, "b": 3}});
    checks_meta(&mut app, "tools/call", params)?;
    let reply = app.ask("tools/list", json!({}))?;
    app.tools = reply["result"]["tools"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    Ok(app)
}

/// Returns the tool's entry in the list. Its schema must require each of `arguments`, as a whole
/// number.
pub fn listed_tool(app: &mut App, name: &str, arguments: &[&str]) -> Verdict<Value> {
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
        let is_well_formed = shape::TOOL.has_required_fields(tool)
            && shape::OBJECT_SCHEMA.has_required_fields(&tool["inputSchema"]);
        let same_name = app.tools.iter().filter(|own| own["name"] == tool["name"]);
        app.require(
            is_well_formed && same_name.count() == 1,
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
    let highest: Value = arguments.iter().map(|key| (*key, MAX_NUMBER)).collect();
    for valid in [lowest, highest] {
        if let Some(keyword) = broken_keyword(schema, &valid) {
            let hint = format!(
                "{valid} are sound arguments for `{name}`, but a `{keyword}` in its `inputSchema` rules them out"
            );
            return app.require(false, "input-schema", &hint);
        }
    }
    for key in arguments {
        let limit = |keyword: &str| schema["properties"][key][keyword].as_f64();
        app.require(
            limit("minimum").is_none_or(|least| least >= 0.0) && limit("maximum").is_none_or(|most| most <= MAX_NUMBER as f64),
            "input-schema",
            &format!("`{key}` of `{name}` is from 0 to 1000, and its `minimum` or `maximum` says otherwise"),
        )?;
    }
    Ok(())
}

fn require_schema(app: &App, name: &str, key: &str, tool: &Value, fields: &[&str]) -> Verdict {
    let schema = &tool[key];
    app.require(
        shape::OBJECT_SCHEMA.has_required_fields(schema),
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

/// Returns the result of a call that must succeed.
pub fn successful_result(app: &App, name: &str, reply: &Value) -> Verdict<Value> {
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
    let is_text = |piece: &Value| piece["type"] == "text" && piece["text"] != "";
    let is_all_text = result["content"]
        .as_array()
        .is_some_and(|pieces| !pieces.is_empty() && pieces.iter().all(is_text));
    let has_text = shape::CALL.has_required_fields(result) && is_all_text;
    app.require(has_text, "content", "`content` is a list of pieces, each with \"type\": \"text\" and a `text` that is a string and not empty")
}

fn call(app: &mut App, name: &str, a: u64, b: u64) -> Verdict<Value> {
    let reply = app.ask(
        "tools/call",
        json!({"name": name, "arguments": {"a": a, "b": b}}),
    )?;
    successful_result(app, name, &reply)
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
        let mut app = App::with_capability("tools", era)?;
        // The list is asked for twice, because a server that empties or extends its list is right
        // only the first time.
        for _ in 0..2 {
            listed_tool(&mut app, "multiply", &["a", "b"])?;
        }
        app.finish()?;
    }
    // An app of this era need not start with `server/discover`.
    let mut app = App::start(NEW)?;
    checks_meta(&mut app, "tools/list", json!({}))?;
    listed_tool(&mut app, "multiply", &["a", "b"]).map(drop)
}

/// A method that needs `params` gets an error without them. The SDKs differ on its code.
pub fn refuses_missing_params(app: &mut App, method: &str) -> Verdict {
    let reply = app.ask(method, json!({}))?;
    app.require(
        reply.get("error").is_some(),
        "no-params",
        &format!("a `{method}` that names nothing gets error -32602"),
    )
}

pub fn first_tool() -> Verdict {
    let mut rng = seeded_rng();
    for era in ERAS {
        let mut app = with_tools(era)?;
        multiplies(&mut app, 6, 7)?;
        multiplies(&mut app, 847, 963)?;
        for _ in 0..rounds() {
            multiplies(&mut app, rng.u64(1..MAX_NUMBER), rng.u64(1..MAX_NUMBER))?;
        }
        let unknown_name = word(&mut rng);
        let near_misses = [&unknown_name, "Multiply", "multiply_all", "multi", ""];
        for name in near_misses.into_iter().chain(INHERITED_KEYS) {
            refuses_unknown_tool(
                &mut app,
                json!({"name": name, "arguments": {"a": 2, "b": 3}}),
            )?;
        }
        refuses_unknown_tool(&mut app, json!({"name": unknown_name}))?;
        refuses_missing_params(&mut app, "tools/call")?;

        let params = json!({"name": "multiply", "arguments": {"a": 2, "b": 3}});
        let mut request = app.request("tools/call", params);
        request["id"] = json!(0);
        let reply = app.exchange(&request)?;
        successful_result(&app, "multiply", &reply)?;
        app.ignores("tools/call", request["params"].take())?;
        app.finish()?;
    }
    Ok(())
}

fn refuses_unknown_tool(app: &mut App, params: Value) -> Verdict {
    let reply = app.ask("tools/call", params)?;
    // Python's SDK answers with `isError`, so that passes too.
    app.require(
        UNKNOWN_TOOL.matches(&reply) || is_tool_error(&reply),
        "unknown-tool",
        "a call to a tool that you don't list gets error -32602",
    )
}

pub fn bad_arguments() -> Verdict {
    for era in ERAS {
        let mut app = with_tools(era)?;
        multiplies(&mut app, 3, 4)?;
        refuses_bad_arguments(&mut app, "multiply", &["a", "b"])?;
        for (a, b) in [(0, 5), (5, 0), (0, 0), (1, 1), (MAX_NUMBER, MAX_NUMBER)] {
            multiplies(&mut app, a, b)?;
        }
        // The product is 0 whatever the other argument is, but that argument must still be checked.
        for arguments in [
            json!({"a": 0, "b": MAX_NUMBER + 1}),
            json!({"a": MAX_NUMBER + 1, "b": 0}),
        ] {
            let params = json!({"name": "multiply", "arguments": arguments});
            refuses(&mut app, params, "range", OUT_OF_RANGE)?;
        }
        survives_what_is_not_finite(app)?;
    }
    Ok(())
}

pub fn structured() -> Verdict {
    let mut rng = seeded_rng();
    for era in ERAS {
        let mut app = App::with_capability("tools", era)?;
        let tool = listed_tool(&mut app, "divide", &["a", "b"])?;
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
            (3, MAX_NUMBER),
            (MAX_NUMBER, 1),
            (MAX_NUMBER - 1, MAX_NUMBER),
            (MAX_NUMBER, MAX_NUMBER),
        ] {
            divides(&mut app, a, b)?;
        }
        for _ in 0..rounds() {
            divides(&mut app, rng.u64(0..=MAX_NUMBER), rng.u64(1..60))?;
        }
        for a in [rng.u64(1..MAX_NUMBER), 0] {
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
