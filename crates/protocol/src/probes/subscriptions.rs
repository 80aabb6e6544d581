//! Opens subscriptions with `subscriptions/listen`, and keeps two open during the user's calls, which
//! may change a list.

use super::lists::{LISTS, identities};
use crate::outcome::{ConnectionUnusable, NoReply, ProbeResult};
use crate::response::Response;
use crate::rules::Symptom;
use crate::session::{LATE_REPLY_WAIT, Session, Transport};
use crate::wire::reply::{describe, result_of};
use crate::wire::request::SUBSCRIPTION_KEY;
use crate::wire::{errors, subscriptions};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::time::Instant;

const ACKNOWLEDGED: &str = "subscription-acknowledged";
const SERVES: &str = "serves-while-listening";
const ANNOUNCED: &str = "changes-announced";

struct Subscription {
    request: Value,
    /// The first message about it, which is a notification or else its reply.
    first: Value,
    /// On HTTP, the response that stays open.
    stream: Option<Response>,
}

/// Returns a filter that asks for every kind of change that the server declares.
fn declared_changes(session: &Session) -> Map<String, Value> {
    let mut filter = Map::new();
    for list in ["tools", "prompts", "resources"] {
        if session.capabilities[list]["listChanged"] == true {
            filter.insert(format!("{list}ListChanged"), true.into());
        }
    }
    if filter.is_empty() && session.capabilities["resources"]["subscribe"] == true {
        filter.insert("resourceSubscriptions".into(), json!([]));
    }
    filter
}

impl Subscription {
    fn open(session: &mut Session, filter: Map<String, Value>) -> Result<Subscription, NoReply> {
        let request = session.request("subscriptions/listen", json!({"notifications": filter}));
        session.start_evidence();
        let index = session.monitor.expect(&request);
        let deadline = session.deadline();
        session.send(&request.to_string(), deadline)?;
        let first = loop {
            let notice = session.notification.take().unwrap_or_default();
            let id = &notice["params"]["_meta"][SUBSCRIPTION_KEY];
            // On stdio, the notifications of our other subscriptions may come in between.
            let is_for_another = *id != request["id"] && session.monitor.subscription(id).is_some();
            if !is_for_another && (notice["method"] == subscriptions::ACKNOWLEDGED || !id.is_null())
            {
                break notice;
            } else if session.monitor.is_answered(index) {
                break session.wait(&[index], deadline)?;
            }
            session.listen(deadline)?;
        };
        let stream = match &mut session.transport {
            Transport::Http(http) => http.response.take(),
            Transport::Stdio(_) => None,
        };
        Ok(Subscription {
            request,
            first,
            stream,
        })
    }

    /// Has the monitor judge what comes until the deadline, or until `is_done`.
    fn read(
        &mut self,
        session: &mut Session,
        deadline: Instant,
        is_done: impl Fn(&Session) -> bool,
    ) {
        self.swap_stream(session);
        session.start_evidence();
        let request = self.request.to_string();
        session.record().sent("", request.as_bytes());
        while !is_done(session) && session.listen(deadline).is_ok() {}
        self.swap_stream(session);
    }

    fn swap_stream(&mut self, session: &mut Session) {
        if let Transport::Http(http) = &mut session.transport {
            std::mem::swap(&mut http.response, &mut self.stream);
        }
    }

    /// On HTTP, a subscription is cancelled by dropping its stream.
    fn close(mut self, session: &mut Session) -> ProbeResult {
        self.read(session, Instant::now() + LATE_REPLY_WAIT, |_| false);
        if session.run.is_http() {
            return Ok(());
        }
        let params = json!({"requestId": self.request["id"]});
        session.notify("cancel-race", "notifications/cancelled", Some(params))?;
        session.require_still_answering("cancel-race")
    }
}

pub fn listen(session: &mut Session) -> ProbeResult {
    if !session.is_modern() {
        return Ok(());
    }
    let filter = declared_changes(session);
    if filter.is_empty() {
        let rules = [
            ACKNOWLEDGED,
            SERVES,
            ANNOUNCED,
            "subscription-filter",
            "subscription-closed",
        ];
        session.record().skip(&rules, "none of its lists changes");
        return Ok(());
    }
    session
        .record()
        .skip(&[ANNOUNCED], "no call changed a list");
    let opened = match (Subscription::open(session, filter), session.response()) {
        (Err(NoReply::Silence), Some(response)) if !response.head.is_stream() => {
            let head = response.head.summary();
            Err(NoReply::ResponseEnded(format!(
                "the response ({head}) stays open, and is not an event stream"
            )))
        }
        (opened, _) => opened,
    };
    let subscription =
        opened.map_err(|no_reply| session.record_no_reply(ACKNOWLEDGED, no_reply))?;
    let first = &subscription.first;
    if first.get("method").is_none() {
        let detail = format!(
            "it declares changes, and subscriptions/listen got {}",
            describe(first)
        );
        // Another error may mean only that it takes no more subscriptions for now.
        if result_of(first).is_some() || errors::UNKNOWN_METHOD.matches(first) {
            session.record().fail(ACKNOWLEDGED, &detail);
        } else {
            session.run.cannot_judge(ACKNOWLEDGED, &detail);
        }
        return Ok(());
    }
    let judged = subscriptions::acknowledgement(&subscription.request, first);
    session.record().add(judged);
    require_service(session)?;
    subscription.close(session)
}

/// A server that serves one request at a time is held up for as long as a subscription is open.
fn require_service(session: &mut Session) -> ProbeResult {
    let request = session.harmless_request();
    let waited = session.run.time_without_replies;
    match session.attempt(&request, session.deadline()) {
        Err(NoReply::Silence) if session.unmatched_reply.is_none() => {
            session.run.time_without_replies = waited;
            let record = session.record();
            record.fail_for_no_reply(SERVES, Symptom::Silence, "no reply came in time");
            Err(ConnectionUnusable)
        }
        received => session.require_reply(SERVES, received).map(drop),
    }
}

/// The subscriptions that are open during the user's calls.
pub struct Watch {
    to_everything: Subscription,
    /// A server that ignores filters sends its changes here too.
    to_nothing: Option<Subscription>,
    lists_before: Vec<Option<BTreeSet<u64>>>,
}

impl Watch {
    /// Returns `None` if there is nothing to watch, or if the server takes no subscription now.
    pub fn start(session: &mut Session) -> ProbeResult<Option<Watch>> {
        let works = [ACKNOWLEDGED, SERVES].map(|rule| session.record().has_held(rule));
        if works.contains(&false) || session.run.options.calls.is_empty() {
            return Ok(None);
        }
        let filter = declared_changes(session);
        let mut open = |filter| {
            let opened = Subscription::open(session, filter).ok();
            opened.filter(|own| own.first["method"] == subscriptions::ACKNOWLEDGED)
        };
        let Some(to_everything) = open(filter) else {
            return Ok(None);
        };
        let to_nothing = open(Map::new());
        let lists_before = first_pages(session, &to_everything)?;
        Ok(Some(Watch {
            to_everything,
            to_nothing,
            lists_before,
        }))
    }

    pub fn finish(mut self, session: &mut Session) -> ProbeResult {
        let lists_after = first_pages(session, &self.to_everything)?;
        let pages = self.lists_before.iter().zip(&lists_after);
        for (list, (before, after)) in LISTS.iter().zip(pages) {
            if before.is_none() || after.is_none() || before == after {
                continue;
            }
            let name = list.capability;
            let is_announced = |session: &Session| session.monitor.changed_lists.contains(name);
            let deadline = session.deadline();
            self.to_everything.read(session, deadline, is_announced);
            let holds = is_announced(session);
            let detail = format!("its {name} changed during the calls, and no notification came");
            session.record().require(ANNOUNCED, holds, &detail);
        }
        let mut all = self.to_nothing.into_iter().chain([self.to_everything]);
        all.try_for_each(|subscription| subscription.close(session))
    }
}

/// Returns what is on the first page of each list whose changes the server has agreed to announce.
fn first_pages(
    session: &mut Session,
    subscription: &Subscription,
) -> ProbeResult<Vec<Option<BTreeSet<u64>>>> {
    let agreed = &subscription.first["params"]["notifications"];
    let mut pages = Vec::new();
    for list in LISTS {
        let reply = match agreed[format!("{}ListChanged", list.capability)] == true {
            true => session.ask("answered", list.method, json!({}))?,
            false => Value::Null,
        };
        let items = reply["result"][list.capability].as_array();
        pages.push(items.map(|items| identities(items).into_iter().collect()));
    }
    Ok(pages)
}
