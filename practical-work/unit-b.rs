// Unit B: break the client, repair it, transfer the idea
//
// Read notebooks/unit-b.md beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run b        runs the cells in `main`, one at a time
//   cargo run --bin check watch b      grades the functions each time you save
//   cargo run --bin check hand-in b    packs this file, with the record of its runs

use mcp_lab::prelude::*;
use mcp_lab::notebook::*;

fn careless(message: &Value, _expected_id: u64) -> Result<Option<Value>, ReplyError> {
    Ok(message.get("result").cloned())
}

/// Returns the complete lines in `buffer`, without their `\n`, and the bytes after the last one.
///
/// Refuses a line that is over `limit` bytes with its newline counted, and a remainder of
/// `limit` bytes or more. Bytes stay as they are: no decoding and no trimming.
pub fn split_frames(buffer: &[u8], limit: usize) -> Result<(Vec<Vec<u8>>, Vec<u8>), String> {
    let mut frames = Vec::new();
    let mut rest = buffer;
    while let Some(newline) = rest.iter().position(|&byte| byte == b'\n') {
        frames.push(rest[..newline].to_vec());
        rest = &rest[newline + 1..];
    }
    // Wrong on purpose: nothing here looks at `limit`.
    Ok((frames, rest.to_vec()))
}

/// Returns a sorted list of what is wrong with `arguments`. Each entry is `missing KEY`,
/// `unexpected KEY` or `KEY must be TYPE`. An empty list means that the arguments fit `schema`.
///
/// Returns `Err` if they cannot be checked. That is when `arguments` is not an object, or when a
/// property has a type other than `string`, `integer`, `number` or `boolean`.
pub fn problems(schema: &Value, arguments: &Value) -> Result<Vec<String>, String> {
    todo!()
}

// The cells have the numbers that they have on the page. Change them, and try things of your own.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use mcp_lab::notebook::editor::{cell, show};

    cell(2)?;
    let lab: Lab = open_lab!("b")?;
    show(lab.welcome());

    // ---------- Refreshers ----------

    cell(5)?;
    show(lab.start_from(None));

    // ---------- 1. Predict ----------

    cell(7)?;
    // What will the careless client report, and what would prove you wrong?
    show(lab.note("prediction", r#"

"#));

    // ---------- 2. Break a careless client ----------

    cell(11)?;
    let mut broken: Session = lab.demonstrate("stale", &["word_count"], Some(careless));
    show(broken.call("word_count", json!({"text": "one two three"})));

    cell(13)?;
    show(broken.exchange());

    cell(15)?;
    show(broken.call("word_count", json!({"text": "we are nearly out of pistachio"})));

    cell(17)?;
    show(broken.server_log());

    cell(19)?;
    show(broken.diagram());

    cell(21)?;
    let mut careful: Session = lab.demonstrate("stale", &["word_count"], None);
    show(careful.call("word_count", json!({"text": "one two three"})));

    cell(23)?;
    show(careful.call("word_count", json!({"text": "we are nearly out of pistachio"})));

    cell(25)?;
    // Where did the wrong number come from, and why is an error better?
    show(lab.note("stale", r#"

"#));

    // ---------- 3. Repair `split_frames` ----------

    cell(27)?;
    show(lab.examples(r#"
version 1

split_frames(b"one\ntw", 100) => Ok(([b"one"], b"tw"))
split_frames(b"abcdefgh\n", 4) => Err(any text)
"#));

    cell(30)?;
    show(lab.grade("split_frames"));

    cell(32)?;
    show(lab.hint("split_frames", 0));

    cell(34)?;
    show(lab.feed("ok\ncafé\n".as_bytes(), 1, 8)); // the stream, the size of a read, the limit

    cell(36)?;
    show(lab.feed(b"xxxxxxxxxxxx", 1, 8));

    cell(38)?;
    // Why is a limit on complete lines not enough?
    show(lab.note("repair", r#"

"#));

    // ---------- 4. Connect, in every mode ----------

    cell(40)?;
    let mut session: Session = lab.connect("normal", &["word_count"]);
    show(session.call("word_count", json!({"text": "vanilla stock needs review"})));

    cell(41)?;
    show(session.server_log());

    cell(43)?;
    show(lab.every_mode());

    cell(46)?;
    let mut silent: Session = lab.connect("hang", &["word_count"]);
    show(silent.call("word_count", json!({"text": "one two three"})));

    cell(47)?;
    show(silent.server_log());

    cell(50)?;
    show(silent.close());

    cell(52)?;
    let mut stubborn: Session = lab.connect("lingering", &["word_count"]);
    show(stubborn.close());

    cell(54)?;
    // Trace one refusal back through your function to its bytes. What did the deadline not do?
    show(lab.note("connection", r#"

"#));

    // ---------- 5. Transfer ----------

    cell(56)?;
    let depot: Session = lab.connect_with_delivery(&["record_delivery"]);
    let schema: Value = depot.schema("record_delivery");
    println!("{schema:#}");

    cell(58)?;
    show(lab.examples(r#"
version 1

problems({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}, {}) => Ok(["missing id"])
"#));

    cell(60)?;
    show(lab.grade("problems"));

    cell(61)?;
    show(lab.hint("problems", 0));

    cell(63)?;
    show(lab.problems(&schema, json!({"order_id": "A-17", "tubs": 12})));

    cell(65)?;
    show(lab.problems(&schema, json!({"tubs": "12", "urgent": true})));

    cell(67)?;
    // What does your own input test, and what did you expect from it?
    show(lab.note("own-case", r#"

"#));

    cell(69)?;
    show(session.call("place_purchase", json!({"flavor": "vanilla", "tubs": 40})));

    cell(70)?;
    show(session.server_log());

    cell(72)?;
    let mut unguarded: Session = lab.connect("normal", &["word_count", "place_purchase"]);
    show(unguarded.call("place_purchase", json!({"flavor": "vanilla", "tubs": 40})));

    cell(73)?;
    show(unguarded.server_log());

    // ---------- 6. Explain and hand in ----------

    cell(78)?;
    // What happened, against what you predicted, and why?
    show(lab.note("revision", r#"

"#));

    cell(80)?;
    // What have you shown, and what have you not?
    show(lab.note("limit", r#"

"#));

    cell(82)?;
    show(lab.finish());

    cell(84)?;
    show(lab.hand_in());

    Ok(())
}
