//! The arguments that every tool must refuse.

use super::app::{App, Verdict};
use super::inputs::{seeded_rng, word};
use super::tools::{MAX_NUMBER, require_text};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::reply::is_tool_error;

pub const OUT_OF_RANGE: &str = "a number outside 0 to 1000 gets a result with \"isError\": true";

pub fn refuses(app: &mut App, params: Value, rule: &str, hint: &str) -> Verdict {
    let reply = app.ask("tools/call", params)?;
    app.require(reply.get("error").is_none(), "as-result", "a bad argument gets a result with \"isError\": true, which the model reads, and not a JSON-RPC error")?;
    let result = app.result_in("tools/call", &reply)?;
    app.require(is_tool_error(&reply), rule, hint)?;
    require_text(app, &result)
}

/// Each kind of bad value: its rule, its hint, and examples that are near to `good`.
fn bad_values(good: u64) -> [(&'static str, &'static str, Value); 5] {
    let mut rng = seeded_rng();
    let near = good as f64;
    [
        (
            "type",
            "an argument that is not a number gets a result with \"isError\": true",
            json!([word(&mut rng), null, [good], [], {}, ""]),
        ),
        (
            "boolean",
            "true and false are not numbers, though Python counts them as ints. Each gets a result with \"isError\": true",
            json!([true, false]),
        ),
        (
            "digits",
            "a text is not a number, even if it is all digits. Don't convert it: it gets a result with \"isError\": true",
            json!([good.to_string()]),
        ),
        (
            "fraction",
            "a number that is not whole gets a result with \"isError\": true",
            json!([near - 0.5, near + 1e-9]),
        ),
        (
            "range",
            OUT_OF_RANGE,
            json!([
                -1,
                -rng.i64(2..1_000),
                MAX_NUMBER + 1,
                (1 << 32) + good,
                i64::MAX,
                u64::MAX,
                1e300
            ]),
        ),
    ]
}

/// Sends every kind of bad value, in each of the tool's arguments in turn.
pub fn refuses_bad_arguments(app: &mut App, name: &str, keys: &[&str]) -> Verdict {
    refuses(
        app,
        json!({"name": name}),
        "no-arguments",
        "a call with no `arguments` gets a result with \"isError\": true",
    )?;
    // The valid value is small, so that a `count` which accepts a bad value near it still ends in
    // time.
    let good = seeded_rng().u64(2..9);
    for key in keys.iter().rev() {
        let others = keys.iter().filter(|other| *other != key);
        let arguments: Value = others.map(|other| (*other, good)).collect();
        let mut params = json!({"name": name, "arguments": arguments});
        refuses(
            app,
            params.clone(),
            "missing",
            "a call that lacks an argument gets a result with \"isError\": true",
        )?;
        for (rule, hint, values) in bad_values(good) {
            for value in values.as_array().into_iter().flatten() {
                params["arguments"][key] = value.clone();
                refuses(app, params.clone(), rule, hint)?;
            }
        }
    }
    if let [first, second] = keys {
        blames_the_right_argument(app, name, second, first)?;
        blames_the_right_argument(app, name, first, second)?;
    }
    Ok(())
}

/// Checks that a complaint does not blame the wrong argument. The learner chooses the wording, and
/// Rust's SDK often names no argument. So a complaint fails only if it names just the valid
/// argument, and is the same text that the server sends when that argument is at fault.
fn blames_the_right_argument(app: &mut App, name: &str, bad: &str, valid: &str) -> Verdict {
    for value in [
        None,
        Some(json!("six")),
        Some(json!(2.5)),
        Some(json!(MAX_NUMBER + 1)),
    ] {
        let mut complaint = |bad: &str, valid: &str| -> Verdict<String> {
            let mut arguments = json!({valid: 6});
            if let Some(value) = &value {
                arguments[bad] = value.clone();
            }
            let reply = app.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
            let text = reply["result"]["content"][0]["text"].as_str();
            Ok(text.unwrap_or_default().to_lowercase())
        };
        let other_way_round = complaint(valid, bad)?;
        let text = complaint(bad, valid)?;
        let is_misleading =
            text == other_way_round && surely_names(&text, valid) && !may_name(&text, bad);
        let hint = format!(
            "`{bad}` is at fault here, and the complaint names only `{valid}`. Tell the model which argument to mend"
        );
        app.require(!is_misleading, "which-argument", &hint)?;
    }
    Ok(())
}

/// "a" is also an English word, so it must be in quotes, or be what the sentence is about.
fn surely_names(text: &str, key: &str) -> bool {
    let text = format!(" {text}");
    let quoted = ['`', '\'', '"'].map(|quote| format!("{quote}{key}{quote}"));
    let subject = [":", " must ", " should ", " is "].map(|next| format!(" {key}{next}"));
    quoted
        .iter()
        .chain(&subject)
        .any(|form| text.contains(form))
}

fn may_name(text: &str, key: &str) -> bool {
    text.replace(" be a ", " ")
        .split(|letter: char| !letter.is_ascii_alphabetic())
        .any(|word| word == key)
}

/// Sends infinity and NaN. One JSON parser refuses such a line and another reads a float, so any
/// refusal passes, and so does silence. We then cannot know which replies are still to come, so
/// this must be the last use of the server.
pub fn survives_what_is_not_finite(mut app: App) -> Verdict {
    app.lines.clear();
    for number in ["1e999", "NaN"] {
        let params = json!({"name": "multiply", "arguments": {"a": "HERE", "b": 2}});
        let request = app.request("tools/call", params);
        app.send(&request.to_string().replace("\"HERE\"", number));
    }
    let last = app.harmless_request();
    app.send(&last.to_string());
    let require_refusal = |app: &App, reply: &Value| {
        app.require(
            reply.get("error").is_some() || is_tool_error(reply),
            "not-finite",
            "infinity and NaN are not whole numbers, so they have no product",
        )
    };
    loop {
        let reply = app.next_reply()?;
        if reply["id"] == last["id"] {
            break;
        }
        require_refusal(&app, &reply)?;
    }
    for reply in app.close_and_read_replies()? {
        require_refusal(&app, &reply)?;
    }
    Ok(())
}
