//! Stage 7: `subscriptions/listen`, and changes to the list of tallies.

use super::Verdict;
use super::asking::{ACCEPTED, Question, yes};
use super::client::{Client, Tally, with_progress_token};
use super::progress::{Count, TIME_TO_NOTIFY};
use super::response::{Exchange, Next, Stream, TIME_TO_ANSWER};
use super::server::{Setup, word};
use super::transport::is_checked_first;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::subscriptions;
use std::time::{Duration, Instant};

/// A server may look for changes ten times a second, so one that has news would send it in this time.
const QUIET: Duration = Duration::from_millis(150);
/// A server that is told of changes and also looks for them may report each one twice.
const MAX_REPEATS: usize = 8;

const NO_CHANGE: (&str, &str) = ("no-change", "the list has not changed, so there is no news");

pub fn listen_request(client: &Client, filter: Value) -> Value {
    client.message("subscriptions/listen", json!({"notifications": filter}))
}

/// A subscription that has been acknowledged.
pub struct Listener<'a> {
    stream: Stream<'a>,
    /// How long it must be silent to show that it has no news. This grows if news is slow to come.
    quiet: Duration,
}

impl<'a> Listener<'a> {
    /// Subscribes to changes in the list of tallies.
    pub fn open(client: &Client<'a>) -> Verdict<Listener<'a>> {
        let filter = json!({"resourcesListChanged": true});
        Listener::open_with(client, &listen_request(client, filter))
    }

    fn open_with(client: &Client<'a>, request: &Value) -> Verdict<Listener<'a>> {
        let mut stream = client.open(&client.post(request), "")?;
        let mut deadline = stream.deadline(TIME_TO_ANSWER);
        let first = match stream.next(&mut deadline)? {
            Next::Message(first) => first,
            _ => Value::Null,
        };
        let exchange = &stream.exchange;
        if exchange.head.status > 200 {
            exchange.require_result()?;
        }
        exchange.require(
            subscriptions::acknowledgement(request, &first).holds(),
            "acknowledged",
            "the first event is `notifications/subscriptions/acknowledged`, sent at once. Its `_meta` has the request's id, under io.modelcontextprotocol/subscriptionId",
        )?;
        stream.require_stream()?;
        let agreed = &first["params"]["notifications"];
        let has_list = |filter: &Value| filter["resourcesListChanged"] == true;
        exchange.require(
            subscriptions::acknowledged_filter(request, &first).holds()
                && agreed.is_object()
                && has_list(agreed) == has_list(&request["params"]["notifications"]),
            "agreed",
            "the acknowledgement's `notifications` has \"resourcesListChanged\": true if that was asked for, and nothing that was not",
        )?;
        Ok(Listener {
            stream,
            quiet: QUIET,
        })
    }

    /// Judges whatever comes in this time. `cause` is shown before it.
    fn next(&mut self, time: Duration, cause: &Exchange) -> Verdict<Next> {
        let lines = &mut self.stream.exchange.lines;
        lines.truncate(3);
        lines.extend(cause.lines.iter().cloned());
        let mut deadline = self.stream.deadline(time);
        let next = self.stream.next(&mut deadline)?;
        let exchange = &self.stream.exchange;
        let Next::Message(message) = &next else {
            return Ok(next);
        };
        // A reply is the polite way to end a subscription.
        if message.get("method").is_none() {
            return Ok(Next::End);
        }
        exchange.require(
            subscriptions::is_about(&exchange.request, message),
            "subscription-id",
            "every notification on this stream has the id of its `subscriptions/listen` in `_meta`. A call's progress goes on that call's own stream",
        )?;
        exchange.require(
            subscriptions::notification(&exchange.request, message).holds(),
            "not-asked-for",
            "a listener gets `notifications/resources/list_changed` only if its `resourcesListChanged` was true, and nothing that it did not ask for",
        )?;
        Ok(next)
    }

    pub fn require_news(&mut self, cause: &Exchange, (rule, hint): (&str, &str)) -> Verdict {
        let started = Instant::now();
        let next = self.next(TIME_TO_NOTIFY, cause)?;
        self.quiet = self.quiet.max(started.elapsed() + QUIET / 2);
        let exchange = &self.stream.exchange;
        exchange.require(
            next != Next::End,
            "stays-open",
            "a subscription's stream stays open until the client closes it",
        )?;
        exchange.require(next != Next::Silence, rule, hint)
    }

    pub fn require_no_news(&mut self, cause: &Exchange, (rule, hint): (&str, &str)) -> Verdict {
        let is_news = matches!(self.next(self.quiet, cause)?, Next::Message(_));
        self.stream.exchange.require(!is_news, rule, hint)
    }

    /// Waits while nothing changes. That also gives a slow server time to start watching.
    pub fn settle(&mut self) -> Verdict {
        self.require_no_news(&Exchange::default(), NO_CHANGE)
    }

    /// Requires that the news of a change comes to an end. Old news could otherwise pass for new.
    fn fall_silent(&mut self) -> Verdict {
        for _ in 0..MAX_REPEATS {
            if !matches!(
                self.next(self.quiet, &Exchange::default())?,
                Next::Message(_)
            ) {
                return Ok(());
            }
        }
        self.settle()
    }
}

const LIST_CHANGED: (&str, &str) = (
    "list-changed",
    "whenever a tally appears or goes, by any tool, each listener that asked gets `notifications/resources/list_changed` within a second",
);

const FROM_THE_START: (&str, &str) = (
    "list-changed",
    "a listener hears within a second of every tally that appears or goes after the acknowledgement, however soon after. Read the names before you acknowledge",
);

pub fn listen() -> Verdict {
    let server = Setup::new().start()?;
    let client = server.client();
    let mut request = listen_request(&client, json!({"resourcesListChanged": true}));
    request["id"] = json!(0);
    let mut first = Listener::open_with(&client, &request)?;
    // Two clients may well choose the same id.
    let mut second = Listener::open_with(&client, &request)?;
    request["id"] = json!(word());
    request["params"]["notifications"]["toolsListChanged"] = json!(true);
    let mut third = Listener::open_with(&client, &with_progress_token(request.clone()))?;
    let mut uninterested = Vec::new();
    for filter in [
        json!({"toolsListChanged": true}),
        json!({"resourcesListChanged": false}),
        json!({}),
    ] {
        let request = listen_request(&client, filter);
        uninterested.push(Listener::open_with(&client, &request)?);
    }
    let discovered = client.ask("server/discover", json!({}))?;
    discovered.require(
        discovered.result()["capabilities"]["resources"]["listChanged"] == true,
        "declared",
        "no client listens until the capability `resources` has \"listChanged\": true",
    )?;
    is_checked_first(&client, &request)?;
    first.settle()?;

    // A tally whose total is 0 is in the list too.
    let name = word();
    let added = client.add(&name, 0)?;
    for listener in [&mut first, &mut second, &mut third] {
        listener.require_news(&added, LIST_CHANGED)?;
    }
    first.fall_silent()?;
    // The others must go on hearing after one listener has left.
    drop(second);
    request["id"] = json!("");
    let mut newcomer = Listener::open_with(&client, &request)?;
    let tally = Tally { name, total: 0 };
    let erased = Question::ask(&client, "erase", &tally)?.confirm(&client, ACCEPTED)?;
    newcomer.require_news(&erased, FROM_THE_START)?;
    first.require_news(&erased, LIST_CHANGED)?;
    third.require_news(&erased, LIST_CHANGED)?;
    let mut name = String::new();
    for token in [Value::Null, json!(word())] {
        let count = Count::start(&client, 1, token)?;
        name = count.name.clone();
        first.require_news(&count.finish()?, LIST_CHANGED)?;
    }

    // The tallies that were there before a listener came are not news. A late report of the last
    // change may still be on its way, but it cannot reach two listeners in turn.
    let comes_late = || {
        let mut latecomer = Listener::open(&client)?;
        // The newcomer waited for a whole turn of the server's loop.
        latecomer.quiet = newcomer.quiet;
        latecomer.settle()
    };
    comes_late().or_else(|_| comes_late())?;

    // One tally goes and another comes at once, so the list is as long as it was.
    let tally = Tally { name, total: 1 };
    let erased = Question::ask(&client, "erase", &tally)?.answer(&client, yes())?;
    let swapped = client.add(&word(), 1)?.after(&erased);
    first.require_news(&swapped, LIST_CHANGED)?;
    for listener in &mut uninterested {
        listener.next(Duration::from_millis(10), &added)?;
    }
    Ok(())
}
