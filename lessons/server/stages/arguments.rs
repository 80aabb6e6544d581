//! The arguments that every tool must refuse.

use super::app::{App, Verdict};
use super::inputs::{dice, word};
use super::tools::{MOST, require_text};
use mcp_lab::prelude::{Value, json};

pub const OUT_OF_RANGE: &str = "a number outside 0 to 1000 gets a result with \"isError\": true";

pub fn refuses(app: &mut App, params: Value, rule: &str, hint: &str) -> Verdict {
    let reply = app.ask("tools/call", params)?;
    app.require(reply.get("error").is_none(), "as-result", "a bad argument gets a result with \"isError\": true, which the model reads, and not a JSON-RPC error")?;
    let result = app.result_in("tools/call", &reply)?;
    app.require(result["isError"] == true, rule, hint)?;
    require_text(app, &result)
}

/// Each kind of bad value: its rule, its hint, and examples that are near to `good`.
fn bad_values(good: u64) -> [(&'static str, &'static str, Value); 5] {
    let mut dice = dice();
    let near = good as f64;
    [
        (
            "type",
            "an argument that is not a number gets a result with \"isError\": true",
            json!([word(&mut dice), null, [good], [], {}, ""]),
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
                -dice.i64(2..1_000),
                MOST + 1,
                (1 << 32) + good,
                i64::MAX,
                u64::MAX,
                1e300
            ]),
        ),
    ]
}

/// Every kind of bad value, in each of the tool's arguments in turn.
pub fn refuses_bad_arguments(app: &mut App, name: &str, keys: &[&str]) -> Verdict {
    refuses(
        app,
        json!({"name": name}),
        "no-arguments",
        "a call with no `arguments` gets a result with \"isError\": true",
    )?;
    // It is small, so that a `count` which takes a bad value for it still ends in time.
    let good = dice().u64(2..9);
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
        spares_the_sound_argument(app, name, second, first)?;
        spares_the_sound_argument(app, name, first, second)?;
    }
    Ok(())
}

/// The words are the learner's, and Rust's SDK often names no argument. So a complaint fails only if
/// it names the sound argument alone, in the very words that it has when that one is at fault.
fn spares_the_sound_argument(app: &mut App, name: &str, bad: &str, sound: &str) -> Verdict {
    for value in [
        None,
        Some(json!("six")),
        Some(json!(2.5)),
        Some(json!(MOST + 1)),
    ] {
        let mut complaint = |bad: &str, sound: &str| -> Verdict<String> {
            let mut arguments = json!({sound: 6});
            if let Some(value) = &value {
                arguments[bad] = value.clone();
            }
            let reply = app.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
            let text = reply["result"]["content"][0]["text"].as_str();
            Ok(text.unwrap_or_default().to_lowercase())
        };
        let other_way_round = complaint(sound, bad)?;
        let text = complaint(bad, sound)?;
        let is_misleading =
            text == other_way_round && surely_names(&text, sound) && !may_name(&text, bad);
        let hint = format!(
            "`{bad}` is at fault here, and the complaint names only `{sound}`. Tell the model which argument to mend"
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

/// Parsers differ on these: one refuses the line, and another gives a float. So any refusal will do,
/// or none. That leaves replies that may never come, so this is the last use of the server.
pub fn survives_what_is_not_finite(mut app: App) -> Verdict {
    app.lines.clear();
    for number in ["1e999", "NaN"] {
        let params = json!({"name": "multiply", "arguments": {"a": "HERE", "b": 2}});
        let request = app.request("tools/call", params);
        app.send(&request.to_string().replace("\"HERE\"", number));
    }
    let last = app.simplest_request();
    app.send(&last.to_string());
    let require_refusal = |app: &App, reply: &Value| {
        app.require(
            reply.get("error").is_some() || reply["result"]["isError"] == true,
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
    for reply in app.last_replies()? {
        require_refusal(&app, &reply)?;
    }
    Ok(())
}
