//! The user, who reads the client's stdout.

use super::super::evidence::{Judged, Message, Rule, Step::*};
use super::Peers;
use super::metadata::READ_AGAIN;
use serde_json::Value;

/// Far more than any call of the lesson needs.
const MAX_LINES: usize = 200;

const OUTPUT: Rule = Rule {
    id: "output",
    hint: "each line on stdout is a JSON object with one key: `progress`, `open`, `ask`, `result` or `error`. The last two hold a text, and an error's is not empty. Print anything else to stderr",
    shows: &[],
};
const SENDS: Rule = Rule {
    id: "sends",
    hint: "the client ended this call without sending anything to the server. Each call is a POST to URL, and gets exactly one `result` or `error` line",
    shows: &[(Input, "")],
};
const PROGRESS: Rule = Rule {
    id: "progress",
    hint: "print one `progress` line for each progress notification, with the number in its `params.progress`",
    shows: &[(Progress, "progress")],
};
const ASK: Rule = Rule {
    id: "ask",
    hint: "print one `ask` line for each question in `inputRequests`, with that question's `params` unchanged",
    shows: &[(Reply, "inputRequests")],
};

/// What the user does about a line.
pub enum Action {
    Wait,
    /// They type this on stdin.
    Type(Value),
    /// Their browser asks the client's listener for this path and query.
    Visit(String),
    /// The call is over.
    Finish,
}

impl Peers {
    pub fn read_output(&mut self, line: &str) -> Judged<Action> {
        self.has_heard_client = true;
        let printed: Value = line.parse().unwrap_or_default();
        let object = printed.as_object().filter(|object| object.len() == 1);
        let entry = object.and_then(|object| object.iter().next());
        let entry = entry.map(|(key, value)| (key.as_str(), value));
        match entry {
            Some(("open", Value::String(address))) => self.note_open(address),
            _ => self.note(Message::new(Printed, "client", "user", "", line.trim())),
        }
        self.require_no_secret_in(line)?;
        OUTPUT.require(self.log.count(Printed) <= MAX_LINES)?;
        match entry {
            Some(("open", Value::String(address))) => self.open(address).map(Action::Visit),
            Some(("ask", params)) => self.answer_question(params).map(Action::Type),
            Some(("progress", number)) => self.see_progress(number).map(|()| Action::Wait),
            Some(("result", Value::String(text))) => self.see_result(text).map(|()| Action::Finish),
            Some(("error", Value::String(why))) if !why.trim().is_empty() => {
                self.see_error().map(|()| Action::Finish)
            }
            _ if line.trim().is_empty() => Ok(Action::Wait),
            _ => Err(OUTPUT),
        }
    }

    fn see_progress(&mut self, number: &Value) -> Judged {
        let due = self
            .call
            .progress_sent
            .get(self.call.progress_printed.len());
        PROGRESS.require(due.is_some_and(|due| due.as_f64() == number.as_f64()))?;
        self.call.progress_printed.push(number.clone());
        Ok(())
    }

    fn answer_question(&mut self, params: &Value) -> Judged<Value> {
        let mut unasked = self.call.unasked.iter();
        let index = unasked.position(|question| question.params == *params);
        let answer = self.call.unasked.remove(index.ok_or(ASK)?).answer;
        self.note(Message::new(
            Answer,
            "user",
            "client",
            "",
            &answer.to_string(),
        ));
        if self.script.expires_token_during_question {
            self.expire_tokens();
        }
        if let Some(guard) = self.script.guard_after_question.take() {
            self.script.guard = guard;
        }
        Ok(answer)
    }

    fn see_result(&self, text: &str) -> Judged {
        let call = &self.call;
        SENDS.require(call.requests > 0)?;
        let is_true = call.is_answered && text == self.script.text;
        call.rule.require(call.fails_at.is_none() && is_true)?;
        PROGRESS.require(call.progress_printed.len() == call.progress_sent.len())
    }

    fn see_error(&self) -> Judged {
        if self.call.has_reached_cause {
            return Ok(());
        }
        SENDS.require(self.call.requests > 0)?;
        let has_old_copy = !self.known_server.is_null() && !self.knows_both_documents();
        READ_AGAIN.require(!has_old_copy || self.log.has(Fetch) || !self.log.has(Challenge))?;
        Err(self.call.goal())
    }
}
