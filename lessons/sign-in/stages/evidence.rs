//! Rules, and the log from which each rule picks the fewest messages that show it broken.

use mcp_lab::driver::{Failure, Line};
use serde_json::Value;
use teaching_http::wire::Pairs;

const MAX_SHOWN_CHARS: usize = 1_000;

/// The kinds of message, in the order of an ordinary call.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// The user's line on stdin.
    Input,
    /// The entry of `REGISTERED_CLIENTS` that applies to this call.
    Registration,
    /// A request to the MCP endpoint.
    Post,
    /// A 401 or a 403.
    Challenge,
    /// A request for either metadata document.
    Fetch,
    NotFound,
    ServerMetadata,
    IssuerMetadata,
    Open,
    /// The browser's request to the issuer.
    Authorize,
    /// The browser's request to the client.
    Callback,
    TokenRequest,
    Tokens,
    TokenError,
    /// The reply to `tools/list`.
    Listing,
    Progress,
    /// The reply to `tools/call`.
    Reply,
    /// The user's answer to a question.
    Answer,
    Redirect,
    /// A request to an address that serves nothing.
    Stray,
    /// Any line on stdout but `open`.
    Printed,
}

/// A kind of message, and the names of its fields that matter, between spaces. With no names, the
/// message's own text is shown.
pub type Shown = (Step, &'static str);

#[derive(Clone, Copy)]
pub struct Rule {
    pub id: &'static str,
    pub hint: &'static str,
    /// The messages that lead up to the fault, in order.
    pub shows: &'static [Shown],
}

/// The error is the rule that the client has broken.
pub type Judged<T = ()> = Result<T, Rule>;

impl Rule {
    pub fn require(self, holds: bool) -> Judged {
        holds.then_some(()).ok_or(self)
    }
}

pub struct Message {
    pub step: Step,
    line: Line,
    fields: Pairs,
}

impl Message {
    pub fn new(step: Step, from: &str, to: &str, head: &str, text: &str) -> Message {
        Message {
            step,
            line: Line::between(from, to, head, text),
            fields: Pairs::default(),
        }
    }

    pub fn with_pairs(mut self, pairs: &Pairs) -> Message {
        self.fields.0.extend(pairs.0.iter().cloned());
        self
    }

    /// Makes a field of each key of a JSON object.
    pub fn with_keys(mut self, object: &Value) -> Message {
        for (key, value) in object.as_object().into_iter().flatten() {
            let text = value.as_str().map_or(value.to_string(), String::from);
            self.fields.0.push((key.clone(), text));
        }
        self
    }

    fn showing(&self, names: &str) -> Line {
        let field = |name| match self.fields.get(name) {
            Some(value) => format!("{name}={value}"),
            None => format!("no {name}"),
        };
        let text = match names {
            "" => self.line.text.clone(),
            _ => names.split(' ').map(field).collect::<Vec<_>>().join(", "),
        };
        Line {
            text: text.chars().take(MAX_SHOWN_CHARS).collect(),
            ..self.line.clone()
        }
    }
}

#[derive(Default)]
pub struct Log {
    messages: Vec<Message>,
    /// Where the present call's messages begin.
    call_start: usize,
}

impl Log {
    pub fn add(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Forgets the earlier calls, but for the messages that a later fault can depend on.
    pub fn begin_call(&mut self) {
        let lasts = |message: &Message| matches!(message.step, Step::Open | Step::Tokens);
        self.messages.retain(lasts);
        self.call_start = self.messages.len();
    }

    /// How many messages of this kind the present call has had.
    pub fn count(&self, step: Step) -> usize {
        let present = self.messages[self.call_start..].iter();
        present.filter(|message| message.step == step).count()
    }

    pub fn has(&self, step: Step) -> bool {
        self.count(step) > 0
    }

    /// The newest message, which is the one at fault, and the messages that led to it.
    pub fn lines(&self, shows: &[Shown]) -> Vec<Line> {
        let Some((newest, mut earlier)) = self.messages.split_last() else {
            return Vec::new();
        };
        let (causes, names) = match shows.iter().rposition(|(step, _)| *step == newest.step) {
            Some(index) => (&shows[..index], shows[index].1),
            None => (shows, ""),
        };
        let mut lines = vec![newest.showing(names)];
        for (step, names) in causes.iter().rev() {
            if let Some(index) = earlier.iter().rposition(|message| message.step == *step) {
                lines.insert(0, earlier[index].showing(names));
                earlier = &earlier[..index];
            }
        }
        lines
    }

    pub fn failure(&self, rule: Rule) -> Failure {
        Failure::wrong(rule.id, rule.hint).shown_by(&self.lines(rule.shows))
    }
}
