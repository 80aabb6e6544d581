// Unit C: take the client out of the classroom
//
// Read notebooks/unit-c.md beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run c        runs the cells in `main`, one at a time
//   cargo run --bin check watch c      grades the functions each time you save
//   cargo run --bin check hand-in c    packs this file, with the record of its runs

use mcp_lab::prelude::*;
use mcp_lab::notebook::*;
use mcp_lab::notebook::unit_c::*;

fn in_order(mut ledger: Ledger, event: LedgerEvent, _now: u64) -> Result<(Ledger, Vec<Settled>), String> {
    let mut settled = Vec::new();
    match event {
        LedgerEvent::Sent { id, deadline } => {
            ledger.waiting.insert(id, deadline);
        }
        LedgerEvent::Reply(_) => {
            if let Some((oldest, _)) = ledger.waiting.pop_first() {
                settled.push(Settled::Answered(oldest));
            }
        }
        _ => {}
    }
    Ok((ledger, settled))
}

/// Returns the ledger after `event`, and the waits that have just ended.
///
/// First every request whose deadline is `now` or earlier times out, in order of id. Then the
/// event applies, whichever it is.
/// Refuses a reply whose id is neither waiting nor abandoned.
pub fn track(
    mut ledger: Ledger,
    event: LedgerEvent,
    now: u64,
) -> Result<(Ledger, Vec<Settled>), String> {
    let mut settled = Vec::new();
    let _ = now; // Wrong on purpose: nothing is ever timed out, cancelled or refused.
    match event {
        LedgerEvent::Sent { id, deadline } => {
            ledger.waiting.insert(id, deadline);
        }
        LedgerEvent::Reply(id) => {
            if ledger.waiting.remove(&id).is_some() {
                settled.push(Settled::Answered(id));
            }
        }
        LedgerEvent::Cancel(_id) => {}
        LedgerEvent::Tick => {}
    }
    Ok((ledger, settled))
}

/// Picks the era from the outcome of the probe. `ours` lists the modern revisions that we speak,
/// with the one that we prefer first.
///
/// A result, or error -32020, -32021 or -32022, counts as modern here, and never gives `Legacy`.
pub fn choose_era(probe: &Probe, ours: &[&str]) -> Result<Era, String> {
    // Wrong on purpose: this ignores the server's list, and treats every error as legacy.
    match probe {
        Probe::Answered(_result) => Ok(Era::Modern(ours[0].to_string())),
        Probe::Failed(_error) => Ok(Era::Legacy),
        Probe::Silent | Probe::Died => Ok(Era::Legacy),
    }
}

/// Returns the cursor to send next, or `None` if `page` is the last. `pages_read` counts `page`.
///
/// A page is the last when its `nextCursor` is absent or null. A string comes back unchanged.
/// Refuses a cursor that is not a string, and one that would take us past `max_pages`.
pub fn next_cursor(
    page: &Value,
    pages_read: usize,
    max_pages: usize,
) -> Result<Option<String>, String> {
    let _ = (pages_read, max_pages); // Wrong on purpose: no limit, and a wrong `match`.
    match page["nextCursor"].as_str() {
        None | Some("") => Ok(None),
        Some(cursor) => Ok(Some(cursor.to_string())),
    }
}

/// Uses up the first approval that equals `call`, and returns the others in their order.
///
/// Refuses if no approval equals `call`, or if a call in `in_doubt` equals it. The other calls in
/// `in_doubt` make no difference.
pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    let _ = (call, approved, in_doubt);
    todo!()
}

// The cells have the numbers that they have on the page. Change them, and try things of your own.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use mcp_lab::notebook::editor::{cell, show};

    cell(2)?;
    let lab: Lab = open_lab!("c")?;
    show(lab.welcome());

    // ---------- Refreshers ----------

    cell(5)?;
    show(lab.start_from(None));

    // ---------- 1. Predict ----------

    cell(7)?;
    // What will each caller be told, and what would prove you wrong?
    show(lab.note("prediction", r#"

"#));

    // ---------- 2. Track every id ----------

    cell(11)?;
    let mut naive: Remote = lab.scripted("modern,crossed").tracked_by(in_order).connect();
    show(naive.count_together(&["mint", "we are nearly out of pistachio"]));

    cell(13)?;
    show(naive.diagram());

    cell(18)?;
    show(lab.grade("track"));

    cell(20)?;
    show(lab.hint("track", 0));

    cell(22)?;
    let mut crossed: Remote = lab.scripted("modern,crossed").only_my(&["track"]).connect();
    show(crossed.count_together(&["mint", "we are nearly out of pistachio"]));

    cell(24)?;
    let mut slow: Remote = lab.scripted("modern,late").only_my(&["track"]).connect();
    show(slow.call("word_count", json!({"text": "mint"})));

    cell(26)?;
    show(slow.call("word_count", json!({"text": "one two three"})));

    cell(27)?;
    show(slow.diagram());

    cell(29)?;
    let mut echo: Remote = lab.scripted("modern,duplicate").only_my(&["track"]).connect();
    show(echo.count_together(&["mint", "one two three"]));

    cell(30)?;
    show(echo.diagram());

    cell(32)?;
    // A late reply and a duplicate both answer nobody. How does your function tell them apart, and why treat them differently?
    show(lab.note("ledger", r#"

"#));

    // ---------- 3. Open a connection ----------

    cell(34)?;
    show(lab.scripted("probe-dies").only_my(&[]).connect().diagram());

    cell(36)?;
    show(lab.scripted("modern").speaking(&["2099-01-01", "2026-07-28"]).only_my(&[]).connect().diagram());

    cell(40)?;
    show(lab.grade("choose_era"));

    cell(41)?;
    show(lab.hint("choose_era", 0));

    cell(43)?;
    show(lab.every_era());

    cell(47)?;
    show(lab.grade("next_cursor"));

    cell(48)?;
    show(lab.hint("next_cursor", 0));

    cell(50)?;
    show(lab.scripted("modern,paged").connect().diagram());

    cell(52)?;
    show(lab.scripted("modern,endless-pages").connect().diagram());

    cell(54)?;
    // For each of the two starters, name a server that would trip it. What would its user have seen?
    show(lab.note("repair", r#"

"#));

    // ---------- 4. Transfer ----------

    cell(57)?;
    show(lab.grade("spend_approval"));

    cell(58)?;
    show(lab.hint("spend_approval", 0));

    cell(60)?;
    let order: Value = json!({"flavor": "vanilla", "tubs": 2});
    let mut shop: Remote = lab.scripted("modern").allow(&["place_purchase"]).connect();
    show(shop.approve("place_purchase", order.clone()));

    cell(62)?;
    show(shop.call("place_purchase", json!({"flavor": "vanilla", "tubs": 20})));

    cell(63)?;
    show(shop.call("place_purchase", order.clone()));

    cell(64)?;
    show(shop.call("place_purchase", order.clone()));

    cell(66)?;
    show(shop.server_log());

    cell(68)?;
    let mut supplier: Remote = lab.scripted("modern,late").allow(&["place_purchase"]).connect();
    let _ = supplier.approve("place_purchase", order.clone());
    let _ = supplier.approve("place_purchase", order.clone());
    show(supplier.call("place_purchase", order.clone()));

    cell(70)?;
    show(supplier.call("place_purchase", order.clone()));

    cell(71)?;
    show(supplier.server_log());

    cell(73)?;
    let _ = shop.approve("place_purchase", json!({}));
    show(shop.call("place_purchase", json!({})));

    cell(74)?;
    show(shop.server_log());

    cell(75)?;
    // What does your own case test, what did you expect, and what does the server's log say?
    show(lab.note("own-case", r#"

"#));

    // ---------- 5. Connect to a stranger ----------

    cell(77)?;
    let mut session: Remote = lab.scripted("paged,crlf,server-requests,image,stderr-flood").connect();
    show(session.call("word_count", json!({"text": "vanilla stock needs review"})));

    cell(79)?;
    let mut tracker: Remote = lab.kit_server(&["tickets"]).allow(&["get_ticket"]).connect();
    show(tracker.menu());

    cell(80)?;
    show(tracker.call("get_ticket", json!({"id": "9182"})));

    cell(81)?;
    show(tracker.diagram());

    cell(83)?;
    let mut older: Remote = lab.kit_server(&["tickets"]).allow(&["get_ticket"]).speaking(&[]).connect();
    let _ = older.call("get_ticket", json!({"id": "9182"}));
    show(older.diagram());

    cell(85)?;
    // Trace the stranger's result back through your functions to the messages that caused it.
    show(lab.note("connection", r#"

"#));

    cell(87)?;
    show(lab.examples(r#"
version 1

track({waiting: {3: 500}, abandoned: []}, Reply(3), 100) => Ok(({waiting: {}, abandoned: []}, [Answered(3)]))
track({waiting: {}, abandoned: [3]}, Reply(2), 700) => Err(any text)

choose_era(Answered({"supportedVersions": ["2026-07-28"]}), ["2026-07-28"]) => Ok(Modern("2026-07-28"))
choose_era(Answered({"supportedVersions": []}), ["2026-07-28"]) => Err(any text)

next_cursor({"nextCursor": "", "tools": [{"name": "word_count"}]}, 1, 5) => Ok(Some(""))
next_cursor({"nextCursor": 2, "tools": [{"name": "word_count"}]}, 1, 5) => Err(any text)

spend_approval({name: "place_purchase", args: {"flavor": "vanilla", "tubs": 2}},
    [{name: "place_purchase", args: {"flavor": "vanilla", "tubs": 2}}, {name: "place_purchase",
      args: {"flavor": "mint", "tubs": 1}}, {name: "place_purchase", args: {"flavor": "peach", "tubs": 5}}], [])
  => Ok([{name: "place_purchase", args: {"flavor": "mint", "tubs": 1}}, {name: "place_purchase",
      args: {"flavor": "peach", "tubs": 5}}])
spend_approval({name: "place_purchase", args: {"flavor": "vanilla", "tubs": 2}}, [], []) => Err(any text)
"#));

    // ---------- 6. Explain and hand in ----------

    cell(91)?;
    // What happened, against what you predicted, and why?
    show(lab.note("revision", r#"

"#));

    cell(93)?;
    // What have you shown, and what have you not?
    show(lab.note("limit", r#"

"#));

    cell(95)?;
    show(lab.finish());

    cell(97)?;
    show(lab.hand_in());

    Ok(())
}
