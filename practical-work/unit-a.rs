// Unit A: build a client and connect it
//
// Read notebooks/unit-a.md beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run a        runs the cells in `main`, one at a time
//   cargo run --bin check watch a      grades the functions each time you save
//   cargo run --bin check hand-in a    packs this file, with the record of its runs

use mcp_lab::prelude::*;
use mcp_lab::notebook::*;

/// Decides what `message` means to a client that is waiting for the reply to `expected_id`.
///
/// - `Ok(None)`: a notification. Keep waiting.
/// - `Ok(Some(result))`: our reply, with its result.
/// - `Err(ReplyError::Server { code, message })`: our reply, with the server's error.
/// - `Err(ReplyError::Refused(why))`: anything else.
pub fn answer_for(message: &Value, expected_id: u64) -> Result<Option<Value>, ReplyError> {
    // Wrong on purpose: this accepts any result, without checking the message.
    Ok(message.get("result").cloned())
}

/// Allows a call if `name` is, exactly, in both lists, and refuses every other call.
///
/// `advertised` is what the server says it has. `allowed` is what the operator permits.
pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    // Wrong on purpose: this lets the server decide what is allowed.
    if !advertised.contains(&name) {
        return Err(format!("the server does not advertise {name}"));
    }
    Ok(())
}

/// Builds the menu that a model is shown. It has each allowed tool once, sorted by name, as:
///
/// `{"type": "function", "function": {"name": …, "description": …, "parameters": …}}`
///
/// `parameters` is the tool's `inputSchema`. A missing or null description becomes `""`.
pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    todo!()
}

// The cells have the numbers that they have on the page. Change them, and try things of your own.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use mcp_lab::notebook::editor::{cell, show};

    cell(2)?;
    let lab: Lab = open_lab!("a")?;
    show(lab.welcome());

    // ---------- Refreshers ----------

    cell(5)?;
    let sample: Value = json!({"id": null});
    println!("indexing: {:?} and {:?}", sample["id"], sample["result"]);
    println!("get:      {:?} and {:?}", sample.get("id"), sample.get("result"));

    // ---------- 1. Predict ----------

    cell(7)?;
    // What is on the next line, and what would prove you wrong?
    show(lab.note("prediction", r#"

"#));

    // ---------- 2. Read the wire ----------

    cell(10)?;
    let arrivals: Vec<Value> = vec![
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"data": "counting"}}),
        json!({"jsonrpc": "2.0", "id": 6, "result": {"words": 9}}),
        json!({"jsonrpc": "2.0", "id": 7, "result": {"words": 4}}),
    ];
    println!("the first line:   {}", arrivals[0]["result"]);
    println!("the first result: {}", arrivals.iter().find_map(|line| line.get("result")).unwrap());

    cell(12)?;
    show(arrivals_beside(&arrivals, 7));

    cell(15)?;
    use std::{io::Write, process::Stdio};
    show({
        let mut child = lab.server("stderr-log")
            .stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped())
            .spawn()?;
        let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
        writeln!(child.stdin.take().unwrap(), "{ping}")?; // dropping stdin closes it, so the server ends
        streams(&child.wait_with_output()?)
    });

    cell(18)?;
    {
        let line = b"{\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{\"words\":4}}\n";
        let (first_read, second_read) = line.split_at(20);
        for bytes in [first_read, second_read, &[first_read, second_read].concat()] {
            let parsed = serde_json::from_slice::<Value>(bytes).is_ok();
            println!("parses: {parsed:5}  {}", String::from_utf8_lossy(bytes).trim_end());
        }
    };

    cell(20)?;
    // Why is neither the next read nor the next line sure to be your reply?
    show(lab.note("wire", r#"

"#));

    // ---------- 3. Build ----------

    cell(24)?;
    show(lab.grade("answer_for"));

    cell(26)?;
    show(lab.hint("answer_for", 0));

    cell(29)?;
    show(lab.grade("authorize"));

    cell(30)?;
    show(lab.hint("authorize", 0));

    cell(32)?;
    // What did each starter get wrong, and what harm could that do?
    show(lab.note("repair", r#"

"#));

    // ---------- 4. Connect ----------

    cell(34)?;
    let mut session: Session = lab.connect("notify", &["word_count"]);
    show(session.menu());

    cell(36)?;
    show(session.call("word_count", json!({"text": "vanilla stock needs review"})));

    cell(38)?;
    show(session.call("place_purchase", json!({"flavor": "vanilla", "tubs": 40})));

    cell(40)?;
    show(session.exchange());

    cell(42)?;
    show(session.server_log());

    cell(44)?;
    show(session.diagram());

    cell(46)?;
    // Trace the 4 back to the message that carried it. How do you know that nothing was bought?
    show(lab.note("connection", r#"

"#));

    // ---------- 5. Transfer ----------

    cell(48)?;
    show(lab.examples(r#"
version 1

offer([{"name": "add", "description": "x", "inputSchema": {"type": "object"}}], ["add", "add"])
  => [{"type": "function", "function": {"name": "add", "description": "x", "parameters": {"type": "object"}}}]
"#));

    cell(51)?;
    show(lab.grade("offer"));

    cell(52)?;
    show(lab.hint("offer", 0));

    cell(54)?;
    show(lab.offer(&session.tools(), &["word_count"]));

    cell(56)?;
    show(lab.offer(&session.tools(), &["Word_Count"]));

    cell(58)?;
    // What does your own input test, and what did you expect from it?
    show(lab.note("own-case", r#"

"#));

    // ---------- 6. Explain and hand in ----------

    cell(62)?;
    // What happened, against what you predicted, and why?
    show(lab.note("revision", r#"

"#));

    cell(64)?;
    // What have you shown, and what have you not?
    show(lab.note("limit", r#"

"#));

    cell(66)?;
    show(lab.finish());

    cell(68)?;
    show(lab.hand_in());

    Ok(())
}
