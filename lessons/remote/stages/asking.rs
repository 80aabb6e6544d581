//! Stage 5: `reset` and `erase` ask the user first.

use super::Verdict;
use super::client::{Client, Tally, as_notification, with_each_id, with_progress_token};
use super::response::Exchange;
use super::server::{Setup, word};
use super::transport::is_checked_first;
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::{RuleResult, http, input, reply};

pub fn yes() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

/// A call that has got its question, and has not been answered.
pub struct Question {
    pub asked: Exchange,
    key: String,
}

impl Question {
    /// Calls a tool that must ask about this tally.
    pub fn ask(client: &Client, tool: &str, tally: &Tally) -> Verdict<Question> {
        Question::ask_with(client, &client.call(tool, json!({"name": tally.name})))
    }

    fn ask_with(client: &Client, call: &Value) -> Verdict<Question> {
        let name = call["params"]["arguments"]["name"].as_str();
        let remark = match &client.capabilities["elicitation"] {
            usual if *usual == json!({"form": {}}) => String::new(),
            modes => format!("elicitation {modes}"),
        };
        let asked = client.fetch(&client.post(call), &remark)?;
        asked.require(
            asked.reply["error"]["code"] != input::MISSING_CAPABILITY,
            "can-ask",
            "this client can show a form. Its `elicitation` has the key `form`, or is empty, which means the same",
        )?;
        asked.require_result()?;
        let result = asked.result();
        asked.require(
            input::is_required(result),
            "asks",
            "`reset` and `erase` ask the user each time, with a result that has \"resultType\": \"input_required\"",
        )?;
        let is_lawful = input::judge(result, &client.capabilities);
        let questions: Vec<_> = input::questions(result).collect();
        let [(key, question)] = questions[..] else {
            let hint =
                "`inputRequests` is an object that has one question, under a key of your choice";
            return Err(asked.failure(Status::Wrong, "question", hint));
        };
        let form = &question["params"];
        let message = form["message"].as_str().unwrap_or_default();
        asked.require(
            is_lawful.iter().all(RuleResult::holds)
                && question["method"] == "elicitation/create"
                && form["requestedSchema"]["properties"]["confirm"]["type"] == "boolean",
            "question",
            "the question is an `elicitation/create`, whose `params` have a `message` and a `requestedSchema`. That is an object's schema, with the boolean `confirm`",
        )?;
        asked.require(
            name.is_some_and(|name| message.contains(name)),
            "names-the-tally",
            "the user sees only the `message`, so it must have the tally's name in it",
        )?;
        let key = key.clone();
        Ok(Question { asked, key })
    }

    pub fn state(&self) -> &Value {
        &self.asked.result()["requestState"]
    }

    /// Builds the retry that carries this answer, as `client` would send it.
    pub fn retry(&self, client: &Client, answer: Value) -> Value {
        let params = &self.asked.request["params"];
        let responses = json!({&self.key: answer});
        let params = input::retry_params(params, self.asked.result(), responses);
        let mut retry = client.message("tools/call", params);
        if retry["id"] == self.asked.request["id"] {
            retry["id"] = json!(word());
        }
        retry
    }

    pub fn send(&self, client: &Client, retry: &Value, remark: &str) -> Verdict<Exchange> {
        let answered = client.fetch(&client.post(retry), remark)?;
        Ok(answered.after(&self.asked))
    }

    pub fn answer(&self, client: &Client, answer: Value) -> Verdict<Exchange> {
        let remark = match (answer["action"].as_str(), answer["content"].get("confirm")) {
            (Some(action), Some(confirm)) => format!("{action} with confirm {confirm}"),
            _ => format!("the answer {answer}"),
        };
        self.send(client, &self.retry(client, answer), &remark)
    }

    /// Says yes, and requires that the tool then runs. Otherwise the failure has this rule and hint.
    pub fn confirm(&self, client: &Client, failure: (&str, &str)) -> Verdict<Exchange> {
        let params = &self.asked.request["params"];
        let name = params["arguments"]["name"].as_str().unwrap_or_default();
        let done = self.answer(client, yes())?;
        done.require(reply::is_complete(done.result()), failure.0, failure.1)?;
        let left = (params["name"] == "reset").then_some(0);
        client.require_total(name, left, &done, failure)?;
        done.succeeded()
    }
}

const WAITS: (&str, &str) = ("waits", "nothing is changed until the user has said yes");
pub const ACCEPTED: (&str, &str) = (
    "accepted",
    "when the answer under your key is `accept`, with `confirm` true, the tool runs and gives its result",
);

pub fn asking() -> Verdict {
    let server = Setup::new().start()?;
    let client = server.client();
    for tool in ["erase", "reset"] {
        let tally = client.new_tally()?;
        let question = Question::ask(&client, tool, &tally)?;
        client.require_total(&tally.name, Some(tally.total), &question.asked, WAITS)?;
        let refused = is_checked_first(&client, &question.retry(&client, yes()))?;
        client.require_unchanged(&tally, &refused)?;
        question.confirm(&client, ACCEPTED)?;

        // The same name is used again, because one yes is not good for the next call.
        let tally = client.new_tally_called(&tally.name)?;
        takes_no_for_an_answer(&client, tool, &tally)?;
        asks_again(&client, tool, &tally)?;
        knows_who_can_ask(&client, tool, &tally)?;
        has_no_way_round(&client, tool, &tally)?;
    }
    let cannot_ask = client.with_capabilities(json!({}));
    cannot_ask.new_tally().map(drop)
}

fn takes_no_for_an_answer(client: &Client, tool: &str, tally: &Tally) -> Verdict {
    let declined = (
        "declined",
        "unless the action is `accept`, the tally is kept, whatever else the answer has. After `decline` or `cancel`, the call gets a final result that says so",
    );
    let unconfirmed = (
        "confirm",
        "`accept` means only that the form was sent. Unless its `confirm` is true, the tally is kept, and the call gets a final result that says so",
    );
    let form = |action, confirm| json!({"action": action, "content": {"confirm": confirm}});
    let answers = [
        (json!({"action": "decline"}), declined, true),
        (json!({"action": "cancel"}), declined, true),
        (form("accept", json!(false)), unconfirmed, true),
        // No client should send the rest, so any refusal will do for them.
        (form("decline", json!(true)), declined, false),
        (form("cancel", json!(true)), declined, false),
        (form("accept", json!("false")), unconfirmed, false),
        (form("accept", Value::Null), unconfirmed, false),
        (form("maybe", json!(true)), declined, false),
        (json!({"action": "accept"}), unconfirmed, false),
        (json!(true), unconfirmed, false),
    ];
    for (answer, (rule, hint), is_lawful) in answers {
        let kept = Question::ask(client, tool, tally)?.answer(client, answer)?;
        client.require_total(&tally.name, Some(tally.total), &kept, (rule, hint))?;
        let is_final = kept.head.status == 200 && reply::is_complete(kept.result());
        kept.require(is_final || !is_lawful && !kept.reply.is_null(), rule, hint)?;
    }
    Ok(())
}

fn asks_again(client: &Client, tool: &str, tally: &Tally) -> Verdict {
    for responses in [Value::Null, json!({}), json!({word(): yes()})] {
        let question = Question::ask(client, tool, tally)?;
        let asked = &question.asked;
        let params = input::retry_params(&asked.request["params"], asked.result(), responses);
        let mut retry = question.retry(client, yes());
        retry["params"] = params;
        let again = question.send(client, &retry, "with no answer under your key")?;
        again.require(
            input::is_required(again.result()),
            "asks-again",
            "a retry that has no answer under your key gets the question again",
        )?;
        client.require_unchanged(tally, &again)?;
    }
    Ok(())
}

/// Tries the calls that a server may handle on another path than the usual one.
fn has_no_way_round(client: &Client, tool: &str, tally: &Tally) -> Verdict {
    let call = client.call(tool, json!({"name": tally.name}));
    let notified = client.send(&as_notification(call.clone()))?;
    for call in with_each_id(&call)
        .into_iter()
        .chain([with_progress_token(call)])
    {
        Question::ask_with(client, &call)?;
    }
    client.require_total(&tally.name, Some(tally.total), &notified, WAITS)?;
    let name = word();
    let empty = Tally { name, total: 0 };
    client.add(&empty.name, 0)?;
    Question::ask(client, tool, &empty)?;
    for arguments in [json!({"name": word()}), json!({})] {
        let sent = client.send(&client.call(tool, arguments))?;
        sent.require(
            input::is_required(sent.result()) || reply::is_tool_error(&sent.reply),
            "asks",
            "`reset` and `erase` ask each time. If the call names no tally that exists, you may give a result with `isError` instead",
        )?;
    }
    Ok(())
}

fn knows_who_can_ask(client: &Client, tool: &str, tally: &Tally) -> Verdict {
    for modes in [json!({}), json!({"form": {}, "url": {}})] {
        let able = client.with_capabilities(json!({"elicitation": modes}));
        Question::ask(&able, tool, &able.new_tally()?)?.confirm(&able, ACCEPTED)?;
    }
    for capabilities in [json!({}), json!({"elicitation": {"url": {}}})] {
        let remark = format!("capabilities {capabilities}");
        let unable = client.with_capabilities(capabilities);
        let call = unable.call(tool, json!({"name": tally.name}));
        is_checked_first(&unable, &call)?;
        for message in &with_each_id(&call) {
            let refused = unable.fetch(&unable.post(message), &remark)?;
            refused.require(
                http::MISSING_CAPABILITY.judge(refused.head.status).holds()
                    && input::missing_capability(&refused.reply, "elicitation").holds(),
                "cannot-ask",
                "a client that cannot show a form gets the status 400 and error -32021, with `elicitation` in `data.requiredCapabilities`",
            )?;
            client.require_unchanged(tally, &refused)?;
        }
    }
    Ok(())
}
