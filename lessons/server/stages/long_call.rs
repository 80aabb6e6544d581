//! Stage 10: `count`, which takes its time.

use super::app::{App, ERAS, NEW, Verdict};
use super::inputs::{dice, word};
use super::tools::{listed, refuses, worked};
use mcp_lab::prelude::{Value, json};
use std::time::{Duration, Instant};

/// Long enough that a cancellation comes well before the end, on a busy machine too.
const LONG_COUNT: u64 = 20;
const LONG_COUNT_ENDS: Duration = Duration::from_millis(2_500);

fn count(app: &mut App, to: u64, token: &Value) -> Value {
    let mut params = json!({"name": "count", "arguments": {"to": to}});
    if !token.is_null() {
        params["_meta"]["progressToken"] = token.clone();
    }
    app.notifications.clear();
    app.request("tools/call", params)
}

fn reports(app: &App) -> Vec<Value> {
    let own = app
        .notifications
        .iter()
        .filter(|notice| notice["method"] == "notifications/progress");
    own.cloned().collect()
}

fn counts(app: &mut App, to: u64, token: Value) -> Verdict {
    let request = count(app, to, &token);
    let reply = app.exchange(&request)?;
    let text = worked(app, &reply)?["content"][0]["text"].take();
    app.require_equal(
        &text,
        json!(to.to_string()),
        "counted",
        "the text is the number that was reached, in digits",
    )?;
    let reports = reports(app);
    let wanted = if token.is_null() { 0 } else { to as usize };
    for (report, number) in reports.iter().zip(1..) {
        app.lines.truncate(1);
        app.note(false, "", &report.to_string());
        let params = &report["params"];
        app.require(
            !token.is_null(),
            "no-token",
            "a call with no `progressToken` gets no progress",
        )?;
        app.require(params["progressToken"] == token, "token", "progress carries the call's `progressToken`, which is in its `_meta`, and is not its id")?;
        app.require_equal(
            &params["progress"],
            json!(number),
            "rises",
            "`progress` is 1, then 2, and so on",
        )?;
        app.require_equal(
            &params["total"],
            json!(to),
            "total",
            "`total` is the number that is counted to",
        )?;
    }
    app.require(reports.len() == wanted, "each-number", "a call with a `progressToken` gets one `notifications/progress` for each number, before its reply")
}

pub fn progress() -> Verdict {
    let (mut dice, mut cancelled) = (dice(), Vec::new());
    for era in ERAS {
        let mut app = App::with("tools", era)?;
        listed(&mut app, "count", &["to"])?;
        counts(
            &mut app,
            dice.u64(2..5),
            if era == NEW {
                json!(dice.u32(500..))
            } else {
                json!(word(&mut dice))
            },
        )?;
        counts(&mut app, 1, Value::Null)?;
        for arguments in [json!({}), json!({"to": 1_001})] {
            refuses(
                &mut app,
                json!({"name": "count", "arguments": arguments}),
                "count-arguments",
                "a `to` that is missing, or outside 0 to 1000,",
            )?;
        }
        let id = cancel_one_of_two(&mut app)?;
        cancelled.push((app, id));
    }
    let deadline = Instant::now() + LONG_COUNT_ENDS;
    for (app, id) in &mut cancelled {
        // The second app's messages have waited in its pipe.
        while let Some(reply) =
            app.reply_by(deadline.max(Instant::now() + Duration::from_millis(200)))?
        {
            require_no_result(app, &reply, id)?;
        }
        let is_last =
            |report: &&Value| report["params"]["progress"].as_f64() == Some(LONG_COUNT as f64);
        if let Some(report) = reports(app).iter().find(is_last) {
            app.note(false, "", &report.to_string());
            return app.require(false, "stops", "a call that is cancelled stops counting");
        }
        app.result("tools/list", json!({}))?;
    }
    Ok(())
}

/// Some SDKs close a cancelled call with an error, which an app ignores.
fn require_no_result(app: &App, reply: &Value, id: &Value) -> Verdict {
    app.require(
        reply["id"] == *id,
        "id",
        "each request gets one reply, with its own id",
    )?;
    app.require(
        reply.get("error").is_some(),
        "cancelled",
        "a call that is cancelled gets no reply",
    )
}

/// Returns the id of the call that it cancelled.
fn cancel_one_of_two(app: &mut App) -> Verdict<Value> {
    let (long, list) = (
        count(app, LONG_COUNT, &json!("long")),
        app.request("tools/list", json!({})),
    );
    app.lines.clear();
    app.send(&long.to_string());
    app.send(&list.to_string());
    let reply = app.next_reply()?;
    app.require(reply["id"] == list["id"], "meanwhile", "`count` takes a tenth of a second for each number, and other requests are answered meanwhile")?;

    let short = count(app, 2, &Value::Null);
    app.lines.truncate(1);
    app.send(&short.to_string());
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": long["id"]}});
    app.send(&notice.to_string());
    loop {
        let reply = app.reply_by(Instant::now() + Duration::from_secs(4))?;
        app.require(
            reply.is_some(),
            "only-that",
            "a cancellation stops the call whose id it names, and no other",
        )?;
        match reply.unwrap_or_default() {
            reply if reply["id"] == short["id"] => {
                return worked(app, &reply).map(|_| long["id"].clone());
            }
            reply => require_no_result(app, &reply, &long["id"])?,
        }
    }
}
