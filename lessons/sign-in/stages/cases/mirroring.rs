//! The stretch task: arguments that a tool wants repeated in headers.

use super::super::evidence::{Rule, Step::*};
use super::super::inputs::word;
use super::super::run::{Run, Verdict};
use super::super::script::{self, Guard, Script};
use super::questions::ask_once;
use serde_json::{Value, json};

const MIRRORS: Rule = Rule {
    id: "mirrors",
    hint: "ask for `tools/list` before each call, and repeat each argument that has an `x-mcp-header` in a header. Another tool's bad mark does not matter",
    shows: &[(Listing, "tools"), (Reply, "")],
};
const BAD_MARK: Rule = Rule {
    id: "bad-mark",
    hint: "this tool has an `x-mcp-header` that is not allowed, so fail the call without sending it",
    shows: &[(Listing, "tools")],
};
const VERSION: Rule = Rule {
    id: "version-again",
    hint: "this error -32022 lists 2026-07-28 as supported, so send the request once more. If that gets the same error, fail the call",
    shows: &[(Reply, "error")],
};

fn marked(kind: &str, name: &str) -> Value {
    json!({"type": kind, "x-mcp-header": name})
}

fn offer(script: &mut Script, properties: Value, arguments: Value) {
    script.input_schema = json!({"type": "object", "properties": properties});
    script.arguments = arguments;
}

pub fn mirrored_arguments() -> Verdict {
    let mut run = Run::new(Script::open());
    let properties = json!({
        "region": marked("string", &word()),
        "count": marked("integer", "Count"),
        "is_dry": marked("boolean", "Dry"),
        "place": {"type": "object", "properties": {"town": marked("string", "Town")}},
        "query": {"type": "string"},
    });
    let mut calls = vec![
        json!({"region": word(), "query": word()}),
        json!({"count": -7, "is_dry": true, "place": {"town": "a b"}}),
        json!({"region": null, "count": 0, "is_dry": false}),
    ];
    let odd_texts = [
        "é茶",
        " padded",
        "padded ",
        "a\r\nb",
        "a\tb",
        "a\u{7f}",
        "a\n",
        "=?base64?eA==?=",
    ];
    calls.extend(odd_texts.map(|text| json!({"region": text})));
    for arguments in calls {
        run.answers(MIRRORS, |script| {
            offer(script, properties.clone(), arguments)
        })?;
    }
    run.answers(MIRRORS, |script| script.tool = format!("茶_{}", word()))?;
    for properties in [
        json!({"a": marked("string", "")}),
        json!({"a": marked("string", "My Region")}),
        json!({"a": marked("string", "Région")}),
        json!({"a": marked("string", "Region"), "b": marked("string", "region")}),
        json!({"a": marked("string", "Region\n")}),
        json!({"a": marked("string", "Town"), "b": {"properties": {"c": marked("string", "Town")}}}),
        json!({"a": {"anyOf": [marked("string", "Choice")]}}),
        json!({"a": marked("number", "Size")}),
        json!({"a": marked("object", "Place")}),
        json!({"a": {"type": "array", "items": marked("string", "Item")}}),
    ] {
        run.refuses(BAD_MARK, |script| offer(script, properties, json!({})))?;
    }
    run.answers(VERSION, |script| {
        script.reply = script::Reply::RefusesVersionOnce
    })?;
    run.refuses(VERSION, |script| {
        script.reply = script::Reply::RefusesVersion
    })?;
    // The headers go with the user's answers too, and with a new token.
    run.answers(MIRRORS, |script| {
        offer(script, properties, json!({"region": word()}));
        ask_once(script);
        script.guard = Guard::Token;
        script.expires_token_during_question = true;
    })?;
    run.finish()
}
