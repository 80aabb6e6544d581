//! Stage 10: `count`, which takes its time.
//!
//! A busy machine can only make a count slower. So the clock is used to prove that one was too
//! quick, or that all were far too slow. Any other wait is measured in the server's own counts.

use super::app::{App, ERAS, TIME_TO_ANSWER, Verdict};
use super::arguments::refuses_bad_arguments;
use super::inputs::{seeded_rng, word};
use super::json_rpc::blame_on;
use super::opening::checks_meta;
use super::tools::{MAX_NUMBER, listed_tool, successful_result};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::reply::is_tool_error;
use mcp_lab_protocol::wire::request::{cancellation, is_progress_of};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// A tenth of a second, less what a coarse timer may take off it.
const SHORTEST_STEP: Duration = Duration::from_millis(80);
/// Even on a busy machine, the quickest of several counts does better than this.
const LONGEST_STEP: Duration = Duration::from_millis(450);

/// One call to `count`. If `token` is null, the call asks for no progress.
struct Count {
    to: u64,
    token: Value,
    request: Value,
}

impl Count {
    fn new(app: &mut App, to: u64, token: Value) -> Count {
        let mut params = json!({"name": "count", "arguments": {"to": to}});
        if !token.is_null() {
            params["_meta"]["progressToken"] = token.clone();
        }
        let request = app.request("tools/call", params);
        Count { to, token, request }
    }

    fn start(app: &mut App, to: u64, token: Value) -> Count {
        let count = Count::new(app, to, token);
        app.send(&count.request.to_string());
        count
    }

    fn id(&self) -> &Value {
        &self.request["id"]
    }

    fn cancellation(&self) -> String {
        cancellation(self.id()).to_string()
    }

    /// Returns the progress notifications that have come with this call's token.
    fn reports(&self, app: &App) -> Vec<Value> {
        let own =
            all_reports(app).filter(|report| is_progress_of(&self.request, &report["params"]));
        own.cloned().collect()
    }

    /// Judges its reply, and the progress that came before that.
    fn require_done(&self, app: &mut App, reply: &Value) -> Verdict {
        let text = successful_result(app, "count", reply)?["content"][0]["text"].take();
        app.require_equal(
            &text,
            json!(self.to.to_string()),
            "counted",
            "the text is the number that was reached, in digits",
        )?;
        if self.token.is_null() {
            return Ok(());
        }
        let reports = self.reports(app);
        let evidence = app.lines.clone();
        for (report, number) in reports.iter().zip(1..) {
            self.show_with(app, report);
            let params = &report["params"];
            app.require_equal(
                &params["progress"],
                json!(number),
                "rises",
                "`progress` is 1, then 2, and so on",
            )?;
            app.require_equal(
                &params["total"],
                json!(self.to),
                "total",
                "`total` is the number that is counted to",
            )?;
        }
        app.lines = evidence;
        app.require(reports.len() as u64 == self.to, "each-number", "a call with a `progressToken` gets one `notifications/progress` for each number, before its reply. 0 and \"\" are tokens too")
    }

    fn show_with(&self, app: &mut App, report: &Value) {
        app.lines.clear();
        app.add_evidence(true, "", &self.request.to_string());
        app.add_evidence(false, "", &report.to_string());
    }
}

fn all_reports(app: &App) -> impl Iterator<Item = &Value> {
    app.notifications
        .iter()
        .filter(|notice| notice["method"] == "notifications/progress")
}

pub fn progress() -> Verdict {
    let mut rng = seeded_rng();
    let mut exiting = Vec::new();
    for era in ERAS {
        let mut app = App::with_capability("tools", era)?;
        let params = json!({"name": "count", "arguments": {"to": 1}});
        checks_meta(&mut app, "tools/call", params)?;
        listed_tool(&mut app, "count", &["to"])?;
        let steps = [
            counts_alone(&mut app, 2, json!(word(&mut rng)))? / 2,
            counts_alone(&mut app, 1, json!(0))?,
            counts_alone(&mut app, 1, json!(""))?,
            counts_alone(&mut app, 1, Value::Null)?,
        ];
        app.require(steps.iter().any(|step| *step < LONGEST_STEP), "pace", "`count` waits a tenth of a second before each number, and every count took several times as long")?;
        counts_alone(&mut app, 0, json!(rng.u32(500..)))?;
        refuses_bad_arguments(&mut app, "count", &["to"])?;
        let long = runs_beside_other_work(&mut app)?;
        cancels(&mut app, &long)?;
        takes_turns_to_write(&mut app)?;
        keeps_ids_apart(&mut app)?;

        app.lines.clear();
        Count::start(&mut app, MAX_NUMBER, Value::Null);
        // A server may take seconds to leave, so the next era goes on meanwhile.
        app.server.close_input();
        exiting.push(app);
    }
    for mut app in exiting {
        app.close_and_read_replies()?;
    }
    Ok(())
}

/// Runs and judges one count while nothing else is running. Returns how long it took.
fn counts_alone(app: &mut App, to: u64, token: Value) -> Verdict<Duration> {
    app.notifications.clear();
    app.lines.clear();
    let started = Instant::now();
    let count = Count::start(app, to, token);
    let require_pace = |app: &App, reached: u64| {
        app.require(
            started.elapsed() >= SHORTEST_STEP * reached as u32,
            "pace",
            "`count` waits a tenth of a second before each number, and this came too soon",
        )
    };
    let reply = loop {
        let message = app.message_by(started + TIME_TO_ANSWER)?;
        app.require(
            message.is_some(),
            "answered",
            "no reply came. A count that is not cancelled gets one when it ends",
        )?;
        let message = message.unwrap_or_default();
        if message.get("method").is_none() {
            break message;
        } else if message["method"] == "notifications/progress" {
            app.require(
                !count.token.is_null(),
                "no-token",
                "a call with no `progressToken` gets no progress",
            )?;
            app.require(is_progress_of(&count.request, &message["params"]), "token", "progress carries the very `progressToken` of the call, of the same type. It is in the call's `_meta`, and is not its id")?;
            require_pace(app, to.min(count.reports(app).len() as u64))?;
        }
    };
    require_known(app, &reply, &[&count])?;
    count.require_done(app, &reply)?;
    require_pace(app, to)?;
    Ok(started.elapsed())
}

fn require_known(app: &App, reply: &Value, running: &[&Count]) -> Verdict {
    app.require(
        running.iter().any(|count| *count.id() == reply["id"]),
        "id",
        "each request gets one reply, with its own id, and a notification gets none",
    )
}

/// Judges each of the counts as it ends. `no_reply` is the rule and the hint for a count that never
/// ends.
fn wait_for(
    app: &mut App,
    counts: &[&Count],
    cancelled: &[&Count],
    no_reply: (&str, &str),
) -> Verdict {
    let mut running = counts.to_vec();
    while !running.is_empty() {
        let Some(reply) = app.reply_by(Instant::now() + TIME_TO_ANSWER)? else {
            app.add_evidence(true, "this got no reply", &running[0].request.to_string());
            return app.require(false, no_reply.0, no_reply.1);
        };
        app.require(
            cancelled.iter().all(|count| *count.id() != reply["id"]),
            "cancelled",
            "a call that is cancelled gets no reply, not even an error. Its id may be 0 or \"\", and its cancellation may be the very next line",
        )?;
        require_known(app, &reply, &running)?;
        for count in running.extract_if(.., |count| *count.id() == reply["id"]) {
            count.require_done(app, &reply)?;
        }
    }
    Ok(())
}

/// Starts a long count, and checks that other requests are answered meanwhile. Returns that count,
/// which is still running.
fn runs_beside_other_work(app: &mut App) -> Verdict<Count> {
    let mut rng = seeded_rng();
    app.notifications.clear();
    app.lines.clear();
    let mut long = Count::new(app, MAX_NUMBER, json!(word(&mut rng)));
    long.request["id"] = json!(0);
    app.send(&long.request.to_string());
    wait_for_progress(
        app,
        &long,
        1,
        (
            "as-it-goes",
            "a count to 1000 takes 100 s. Send each number's progress when you reach it, and flush stdout",
        ),
    )?;
    answers_meanwhile(app).map_err(blame_on("meanwhile", "`count` takes a tenth of a second for each number, and other requests are answered meanwhile"))?;

    let at_once = (
        "at-once",
        "two counts may run at once, each with its own id, token and number. Neither waits for the other, or ends it",
    );
    app.lines.truncate(1);
    let first = Count::start(app, 2, json!(rng.u32(500..).to_string()));
    let second = Count::start(app, 1, json!(rng.u32(500..)));
    wait_for(app, &[&first, &second], &[], at_once).map_err(blame_on(at_once.0, at_once.1))?;
    wait_for_progress(app, &long, 1, at_once)?;

    let over = (
        "over",
        "a cancellation of a request that is over is ignored: it gets no reply, and stops nothing",
    );
    app.lines.truncate(1);
    app.send(&second.cancellation());
    answers_meanwhile(app).map_err(blame_on(over.0, over.1))?;
    // One report may have been on its way already.
    wait_for_progress(app, &long, 2, over)?;
    Ok(long)
}

fn answers_meanwhile(app: &mut App) -> Verdict {
    let list = app.request("tools/list", json!({}));
    app.send(&list.to_string());
    app.reply_to(&list["id"]).map(drop)
}

/// Waits for this many more numbers from a count that is far from its end.
fn wait_for_progress(
    app: &mut App,
    count: &Count,
    numbers: usize,
    (rule, hint): (&str, &str),
) -> Verdict {
    let wanted = count.reports(app).len() + numbers;
    let deadline = Instant::now() + TIME_TO_ANSWER;
    while count.reports(app).len() < wanted {
        let message = app.message_by(deadline)?.unwrap_or_default();
        app.require(
            !is_tool_error(&message),
            "good-call",
            "these arguments are sound, so `isError` is false or left out",
        )?;
        app.require(message.get("method").is_some(), rule, hint)?;
        app.lines.pop();
    }
    Ok(())
}

fn cancels(app: &mut App, long: &Count) -> Verdict {
    // `brief` would end before `kept` does, so a reply to it has time to come.
    let kept = Count::new(app, 6, json!(seeded_rng().u32(1..500)));
    let mut brief = Count::new(app, 4, Value::Null);
    brief.request["id"] = json!("");
    let lines = [
        kept.request.to_string(),
        brief.request.to_string(),
        brief.cancellation(),
        long.cancellation(),
    ];
    app.lines.truncate(1);
    for line in &lines {
        app.add_evidence(true, "", line);
    }
    app.write(format!("{}\n", lines.join("\n")).as_bytes());
    let only_that = (
        "only-that",
        "a cancellation stops the call whose id it names, and no other",
    );
    wait_for(app, &[&kept], &[long, &brief], only_that)?;

    // By the time that `kept` has reached 2, the server has had time to stop the other.
    let second_number = &kept.reports(app)[1];
    let late = all_reports(app)
        .skip_while(|report| *report != second_number)
        .filter(|report| is_progress_of(&long.request, &report["params"]))
        .nth(1)
        .cloned();
    if let Some(report) = late {
        app.lines.truncate(1);
        app.add_evidence(true, "", &long.cancellation());
        app.add_evidence(false, "", &report.to_string());
        app.require(
            false,
            "stops",
            "a call that is cancelled stops counting, and sends nothing more. Its id may be 0",
        )?;
    }
    Ok(())
}

/// Runs two counts whose ids differ only in type. Neither is cancelled, because Python's SDK takes
/// a cancellation of "7" for one of 7.
fn keeps_ids_apart(app: &mut App) -> Verdict {
    let number = seeded_rng().u32(100_000..1_000_000);
    app.notifications.clear();
    app.lines.clear();
    let counts = [(3, json!(number)), (1, json!(number.to_string()))].map(|(to, id)| {
        let mut count = Count::new(app, to, Value::Null);
        count.request["id"] = id;
        app.send(&count.request.to_string());
        count
    });
    let no_reply = (
        "id-type",
        "7 and \"7\" are different ids, so these are two counts, and each gets its reply. Keep an id as the JSON value that it is, and don't turn it into a text",
    );
    wait_for(app, &counts.each_ref(), &[], no_reply)
}

/// Checks that threads do not mix their lines. Long tokens and a pause in reading fill the pipe
/// while several counts have a line to write. The requests themselves fit in a pipe, so we can send
/// them all even if the server is stuck writing.
fn takes_turns_to_write(app: &mut App) -> Verdict {
    let mut rng = seeded_rng();
    app.notifications.clear();
    app.lines.clear();
    let counts = [(); 4].map(|()| Count::start(app, 3, json!(word(&mut rng).repeat(1_600))));
    sleep(Duration::from_millis(350));
    let no_reply = (
        "later-count",
        "a count that starts after another was cancelled runs to its end",
    );
    wait_for(app, &counts.each_ref(), &[], no_reply)
}
