//! Stage 4: `count` on an event stream.
//!
//! A count adds to its tally as it goes, so the tally shows how far it has really got. A busy machine
//! slows all counts alike, so a wait is measured in other counts and not by the clock.

use super::Verdict;
use super::client::{Client, Tally, with_each_id, with_progress_token};
use super::response::{Exchange, Next, Stream, TIME_TO_ANSWER};
use super::server::{Setup, number, word};
use super::transport::is_checked_first;
use mcp_lab::driver::{Line, Status};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::is_same;
use mcp_lab_protocol::wire::reply::is_tool_error;
use mcp_lab_protocol::wire::request::is_progress_of;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// A count to this takes 100 s, so it never ends during a check.
pub const ENDLESS: u64 = 1000;
/// How long an event may take to come, once what it reports has happened.
pub const TIME_TO_NOTIFY: Duration = Duration::from_secs(2);
/// A tenth of a second, less what a coarse timer may take off it.
const SHORTEST_STEP: Duration = Duration::from_millis(80);
/// A count that was stopped may go on for as long as this many short counts take.
const MAX_ROUNDS_TO_STOP: usize = 4;

const ONLY_THAT: (&str, &str) = (
    "only-that",
    "two counts may run at once, even with the same id and token, since each client chooses its own. Closing a stream stops that count and no other",
);

/// One call to `count`, on a tally of its own. If its token is null, it asks for no progress.
pub struct Count<'a> {
    pub name: String,
    to: u64,
    token: Value,
    stream: Stream<'a>,
}

impl<'a> Count<'a> {
    pub fn start(client: &Client<'a>, to: u64, token: Value) -> Verdict<Count<'a>> {
        let mut call = client.call("count", json!({"name": word(), "to": to}));
        if !token.is_null() {
            call["params"]["_meta"]["progressToken"] = token;
        }
        Count::send(client, &call)
    }

    fn send(client: &Client<'a>, call: &Value) -> Verdict<Count<'a>> {
        let arguments = &call["params"]["arguments"];
        Ok(Count {
            name: arguments["name"].as_str().unwrap_or_default().into(),
            to: arguments["to"].as_u64().unwrap_or_default(),
            token: call["params"]["_meta"]["progressToken"].clone(),
            stream: client.open(&client.post(call), "")?,
        })
    }

    /// Starts a count with the same id and the same token, as another client well might.
    fn twin(&self, client: &Client<'a>, to: u64) -> Verdict<Count<'a>> {
        let mut call = self.stream.exchange.request.clone();
        call["params"]["arguments"] = json!({"name": word(), "to": to});
        Count::send(client, &call)
    }

    /// Closes its stream, and returns the messages that show that.
    fn close(self) -> Exchange {
        let mut closed = self.stream.exchange;
        closed.lines.truncate(1);
        closed.lines.push(Line::new(true, "closes that stream", ""));
        closed
    }

    /// Reads and judges all of its progress, and its reply.
    pub fn finish(mut self) -> Verdict<Exchange> {
        self.stream.read_reply()?;
        if !self.token.is_null() && self.to > 0 {
            self.stream.require_stream()?;
        }
        let exchange = &self.stream.exchange;
        exchange.require(
            !exchange.reply.is_null(),
            "final-reply",
            "the stream's last event is the reply. Each event is `data: `, a message on one line, and a blank line",
        )?;
        self.require_progress()?;
        let mut deadline = self.stream.deadline(TIME_TO_NOTIFY);
        let has_ended = self.stream.next(&mut deadline)? == Next::End;
        let done = self.stream.exchange.succeeded()?;
        done.require_unbuffered()?;
        done.require(
            has_ended,
            "stream-ends",
            "the reply is the last event, and then the response ends",
        )?;
        done.require(
            *done.text() == json!(self.to.to_string()),
            "counted",
            "the result's text is the number that was reached, in digits",
        )?;
        Ok(done)
    }

    fn require_progress(&self) -> Verdict {
        let exchange = &self.stream.exchange;
        if self.token.is_null() {
            let hint = "a call with no `progressToken` gets no progress";
            return exchange.require(exchange.notifications.is_empty(), "no-token", hint);
        }
        for (report, reached) in exchange.notifications.iter().zip(1..) {
            let params = &report["params"];
            exchange.require(
                report["method"] == "notifications/progress"
                    && is_progress_of(&exchange.request, params),
                "progress-token",
                "a call's stream has only its own `notifications/progress`, with the very `progressToken` of its `_meta`",
            )?;
            exchange.require(
                is_same(&params["progress"], &json!(reached))
                    && is_same(&params["total"], &json!(self.to)),
                "progress-numbers",
                "`progress` is 1, then 2, and so on, and `total` is the number that is counted to",
            )?;
        }
        exchange.require(
            exchange.notifications.len() as u64 == self.to,
            "each-number",
            "a call with a `progressToken` gets one `notifications/progress` for each number, before its reply",
        )
    }
}

pub fn event_stream() -> Verdict {
    let server = Setup::new().start()?;
    let client = server.client();
    let started = Instant::now();
    let first = Count::start(&client, 2, json!(word()))?;
    let name = first.name.clone();
    let counted = first.finish()?;
    counted.require(
        started.elapsed() >= 2 * SHORTEST_STEP,
        "pace",
        "`count` waits a tenth of a second before each number, and this ended too soon",
    )?;
    let adds = ("counted", "`count` adds 1 to its tally for each number");
    client.require_total(&name, Some(2), &counted, adds)?;
    let refused = is_checked_first(&client, &counted.request)?;
    let tokens = [
        json!(0),
        json!(""),
        json!(number()),
        json!("7"),
        Value::Null,
    ];
    let mut counts = Vec::from(tokens.map(|token| Count::start(&client, 1, token)));
    let call = with_progress_token(client.call("count", json!({"to": 1})));
    for mut call in with_each_id(&call) {
        call["params"]["arguments"]["name"] = json!(word());
        counts.push(Count::send(&client, &call));
    }
    for count in counts {
        count?.finish()?;
    }
    answers_whatever_has_a_token(&client)?;
    adds_to_what_is_there(&client)?;
    // A count that was refused and yet begun has had time to show by now.
    client.require_unchanged(&Tally { name, total: 2 }, &refused)?;

    let mut long = Count::start(&client, ENDLESS, json!(number()))?;
    reports_as_it_goes(&client, &mut long)?;
    outlives_a_later_twin(&client, &mut long)?;
    let kept = long.twin(&client, 2)?;
    let name = long.name.clone();
    let closed = long.close();
    kept.finish().map_err(|mut failure| {
        if failure.status == Status::Wrong {
            failure.rule = ONLY_THAT.0.into();
            failure.hint = ONLY_THAT.1.into();
        }
        failure
    })?;

    let stops = (
        "cancelled",
        "when the client closes a call's stream, the call is cancelled, and this count went on adding to its tally. Stop when a write fails",
    );
    require_stopped(&client, &name, &closed, stops)
}

/// A count's numbers start at 1 whatever the total, and it does not undo what another call adds.
fn adds_to_what_is_there(client: &Client) -> Verdict {
    let tally = client.new_tally()?;
    let call = client.call("count", json!({"name": tally.name, "to": 2}));
    let mut count = Count::send(client, &with_progress_token(call))?;
    let mut deadline = count.stream.deadline(TIME_TO_ANSWER);
    count.stream.next(&mut deadline)?;
    let added = client.add(&tally.name, 10)?;
    let counted = added.after(&count.finish()?);
    let adds = (
        "counted",
        "`count` adds 1 to the tally as it is at that moment. This one had a total already, and got 10 more during the count",
    );
    client.require_total(&tally.name, Some(tally.total + 12), &counted, adds)
}

/// A client may put a token on any request, even one that will have no progress.
fn answers_whatever_has_a_token(client: &Client) -> Verdict {
    let with_token = |message: Value| {
        let answered = client.send(&with_progress_token(message))?;
        answered.require_unbuffered().map(|()| answered)
    };
    with_token(client.message("tools/list", json!({})))?.succeeded()?;
    let unknown = with_token(client.message(&word(), json!({})))?;
    unknown.require(
        unknown.head.status == 404,
        "unknown-method",
        "an unknown method gets the status 404, even if the request has a token",
    )?;
    with_token(client.call("multiply", json!({"a": 2, "b": number()})))?.succeeded()?;
    Count::start(client, 0, json!(word()))?.finish()?;
    let refused = with_token(client.call("count", json!({"name": word()})))?;
    refused.require(
        is_tool_error(&refused.reply),
        "tool-error",
        "a `count` with a bad argument gets a result with `isError`, even if it has a token",
    )
}

fn reports_as_it_goes(client: &Client, long: &mut Count) -> Verdict {
    let mut deadline = long.stream.deadline(TIME_TO_ANSWER);
    let has_begun = deadline.wait_for(|pause| {
        sleep(pause.min(Duration::from_millis(20)));
        client.total(&long.name).transpose()
    });
    if !matches!(has_begun, Ok(Ok(_))) {
        let hint = "while a count runs, it adds to its tally, and other requests are answered";
        return long.stream.exchange.require(false, "meanwhile", hint);
    }
    let mut deadline = long.stream.deadline(TIME_TO_NOTIFY);
    let next = long.stream.next(&mut deadline)?;
    long.stream.exchange.require(
        matches!(next, Next::Message(_)),
        "as-it-goes",
        "this count has reached 1, and its progress has not come. Send each event when it happens, and flush it",
    )
}

/// A server that finds its counts by their ids would stop this one when its twin is closed.
fn outlives_a_later_twin<'a>(client: &Client<'a>, long: &mut Count<'a>) -> Verdict {
    let mut twin = long.twin(client, ENDLESS)?;
    let mut deadline = twin.stream.deadline(TIME_TO_ANSWER);
    twin.stream.next(&mut deadline)?;
    let closed = twin.close();
    // The server may need two failed writes to notice, and we wait for two more numbers after that.
    let wanted = client.total(&long.name)?.unwrap_or(0).saturating_add(4);
    let mut deadline = long.stream.deadline(TIME_TO_ANSWER);
    while (long.stream.exchange.notifications.len() as u64) < wanted {
        let next = long.stream.next(&mut deadline)?;
        if !matches!(next, Next::Message(_)) || !long.stream.exchange.reply.is_null() {
            let mut shown = long.stream.exchange.clone();
            shown.lines.truncate(1);
            return closed
                .after(&shown)
                .require(false, ONLY_THAT.0, ONLY_THAT.1);
        }
    }
    Ok(())
}

/// Requires that an endless count soon stops adding to the tally `name`.
pub fn require_stopped(
    client: &Client,
    name: &str,
    cause: &Exchange,
    (rule, hint): (&str, &str),
) -> Verdict {
    let mut evidence = cause.clone();
    for _ in 0..MAX_ROUNDS_TO_STOP {
        let (before, first_read) = client.read(name)?;
        Count::start(client, 3, Value::Null)?.finish()?;
        let (after, second_read) = client.read(name)?;
        if after == before {
            return Ok(());
        }
        evidence = second_read.after(&first_read).after(cause);
    }
    evidence.require(false, rule, hint)
}
