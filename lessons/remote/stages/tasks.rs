//! The stretch task: `count` as a task of the Tasks extension.

use super::Verdict;
use super::client::Client;
use super::progress::{Count, ENDLESS, require_stopped};
use super::response::{Exchange, TIME_TO_ANSWER};
use super::server::{READ, Setup, WRITE, word};
use super::transport::is_checked_first;
use super::users::{require_step_up, with_scope};
use mcp_lab::driver::Status;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::headers::in_base64;
use mcp_lab_protocol::wire::{http, input, reply};
use std::thread::sleep;
use std::time::Duration;

const EXTENSION: &str = "io.modelcontextprotocol/tasks";
const METHODS: [&str; 3] = ["tasks/get", "tasks/update", "tasks/cancel"];
const MIN_ID_CHARACTERS: usize = 16;
/// Two ids that come from a counter differ in no more places than this.
const MAX_COUNTER_DIGITS: usize = 3;

const COMPLETED: (&str, &str) = (
    "completed",
    "when the count ends, `tasks/get` gives the status `completed` for good, and the tool's whole result under `result`",
);
const CANCELLED: (&str, &str) = (
    "task-cancelled",
    "after `tasks/cancel`, the count stops within a second, and the task's status is `cancelled` for good",
);

fn with_tasks<'a>(client: &Client<'a>) -> Client<'a> {
    client.with_capabilities(json!({"extensions": {EXTENSION: {}}}))
}

/// A count that has become a task. Its methods take a client that need not have declared the extension.
struct Task {
    id: String,
    tally: String,
    created: Exchange,
}

impl Task {
    fn start(client: &Client, to: u64) -> Verdict<Task> {
        let client = with_tasks(client);
        let tally = word();
        let mut call = client.call("count", json!({"name": tally, "to": to}));
        if to != ENDLESS {
            call["params"]["_meta"]["progressToken"] = json!(word());
        }
        let created = client.send(&call)?;
        created.require_result()?;
        let task = created.result();
        created.require(
            task["resultType"] == "task",
            "task",
            "if the client declares the extension, `count` at once gives a result with \"resultType\": \"task\", even if the call has a `progressToken`",
        )?;
        require_fields(&created)?;
        let id = task["taskId"].as_str().unwrap_or_default().to_string();
        created.require(
            id.len() >= MIN_ID_CHARACTERS,
            "task-id",
            "a `taskId` is a random string of at least 16 characters",
        )?;
        Ok(Task { id, tally, created })
    }

    fn message(&self, client: &Client, method: &str) -> Value {
        let mut params = json!({"taskId": self.id});
        if method == "tasks/update" {
            params["inputResponses"] = json!({});
        }
        client.message(method, params)
    }

    fn send(&self, client: &Client, method: &str) -> Verdict<Exchange> {
        let client = with_tasks(client);
        let sent = client.send(&self.message(&client, method))?;
        Ok(sent.after(&self.created))
    }

    fn get(&self, client: &Client) -> Verdict<Exchange> {
        let got = self.send(client, "tasks/get")?;
        got.require(
            !got.has_invalid_params(),
            "task-known",
            "a task is stored in ABACUS_DATA before its id is given out, so that every copy can find it at once",
        )?;
        let got = got.succeeded()?;
        require_fields(&got)?;
        let is_kept = |key| got.result()[key] == self.created.result()[key];
        got.require(
            is_kept("taskId") && is_kept("createdAt"),
            "task-fields",
            "`tasks/get` gives the task that was asked for, whose `taskId` and `createdAt` never change",
        )?;
        Ok(got)
    }

    fn require_status(&self, client: &Client, status: &str, (rule, hint): (&str, &str)) -> Verdict {
        let got = self.get(client)?;
        got.require(got.result()["status"] == status, rule, hint)
    }

    /// Sends a request that must succeed, and must leave the task with this status.
    fn require_status_after(
        &self,
        client: &Client,
        method: &str,
        status: &str,
        (rule, hint): (&str, &str),
    ) -> Verdict {
        let sent = self.send(client, method)?.succeeded()?;
        let mut keys = sent.result().as_object().into_iter().flatten();
        sent.require(
            keys.all(|(key, _)| key == "resultType" || key == "_meta"),
            "empty-result",
            "`tasks/cancel` and `tasks/update` give an empty final result, which has only its `resultType`",
        )?;
        let mut got = self.get(client)?;
        got.lines.drain(..self.created.lines.len());
        let holds = got.result()["status"] == status;
        got.after(&sent).require(holds, rule, hint)
    }

    /// Polls until the task is no longer working, or the time is up.
    fn wait(&self, client: &Client) -> Verdict<Exchange> {
        let mut deadline = client.server.listening.program.deadline(TIME_TO_ANSWER);
        let is_working = |got: &Exchange| got.result()["status"] == "working";
        let ended = deadline.wait_for(|pause| {
            sleep(pause.min(Duration::from_millis(50)));
            Some(self.get(client)).filter(|got| !got.as_ref().is_ok_and(is_working))
        });
        ended.unwrap_or_else(|_| self.get(client))
    }

    fn require_completed(&self, client: &Client, to: u64) -> Verdict {
        let got = self.wait(client)?;
        let task = got.result();
        let text = &task["result"]["content"][0]["text"];
        let is_right = task["status"] == "completed" && *text == json!(to.to_string());
        got.require(is_right, COMPLETED.0, COMPLETED.1)?;
        client.require_total(&self.tally, Some(to), &got, COMPLETED)
    }

    fn cancel(&self, client: &Client) -> Verdict {
        let cancelled = self.send(client, "tasks/cancel")?.succeeded()?;
        self.wait(client)?;
        require_stopped(client, &self.tally, &cancelled, CANCELLED)?;
        self.require_status(client, "cancelled", CANCELLED)
    }
}

fn require_fields(exchange: &Exchange) -> Verdict {
    let task = exchange.result();
    let is_time = |key: &str| {
        let text = task[key].as_str().unwrap_or_default();
        let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0");
        shape.starts_with("0000-00-00T00:00:00")
    };
    exchange.require(
        task["taskId"].is_string()
            && task["status"].is_string()
            && is_time("createdAt")
            && is_time("lastUpdatedAt")
            && task.get("ttlMs").is_some_and(|ttl| ttl.is_null() || ttl.is_u64()),
        "task-fields",
        "a task has `taskId`, `status`, `createdAt` and `lastUpdatedAt` in ISO 8601, and `ttlMs`, which may be null. They are at the top of the result",
    )
}

pub fn tasks() -> Verdict {
    let server = Setup::new().start()?;
    let client = server.client();
    require_declared(&client)?;
    let short = Task::start(&client, 2)?;
    let long = Task::start(&client, ENDLESS)?;
    let letters = short.id.chars().zip(long.id.chars());
    long.created.clone().after(&short.created).require(
        letters.filter(|(one, other)| one != other).count() > MAX_COUNTER_DIGITS,
        "task-id",
        "a `taskId` is a random string of at least 16 characters",
    )?;
    let working = (
        "working",
        "a task has the status `working` until its count ends or is cancelled",
    );
    long.require_status(&client, "working", working)?;
    short.require_completed(&client, 2)?;
    let too_late = (
        "too-late",
        "a task that has completed stays `completed`. A `tasks/cancel` that comes after that changes nothing",
    );
    short.require_status_after(&client, "tasks/cancel", "completed", too_late)?;

    let other =
        client.with_capabilities(json!({"extensions": {format!("example.{}/x", word()): {}}}));
    Count::start(&other, 1, Value::Null)?.finish()?;
    refuses_bad_requests(&client, &long)?;
    long.require_status_after(&client, "tasks/update", "working", working)?;
    let bystander = Task::start(&client, ENDLESS)?;
    long.cancel(&client)?;
    bystander.require_status(&client, "working", working)?;
    for method in ["tasks/update", "tasks/cancel"] {
        long.require_status_after(&client, method, "cancelled", CANCELLED)?;
    }
    // Only `count` becomes a task.
    with_tasks(&client).new_tally()?;
    is_checked_first(&with_tasks(&client), &short.created.request)?;
    reports_a_bad_argument(&client)
}

fn require_declared(client: &Client) -> Verdict {
    let discovered = client.ask("server/discover", json!({}))?;
    if discovered.result()["capabilities"]["extensions"][EXTENSION].is_object() {
        return Ok(());
    }
    let hint =
        "the capabilities have no \"extensions\": {\"io.modelcontextprotocol/tasks\": {}} yet";
    Err(discovered.failure(Status::NotWritten, "declared", hint))
}

fn refuses_bad_requests(client: &Client, task: &Task) -> Verdict {
    let able = with_tasks(client);
    for method in METHODS {
        let message = task.message(client, method);
        let refused = client.fetch(&client.post(&message), "without the extension")?;
        let required = &refused.reply["error"]["data"]["requiredCapabilities"];
        refused.require(
            http::MISSING_CAPABILITY.judge(refused.head.status).holds()
                && input::missing_capability(&refused.reply, "extensions").holds()
                && required["extensions"][EXTENSION].is_object(),
            "needs-extension",
            "a request about a task that does not declare the extension gets the status 400 and error -32021, with the extension in `data.requiredCapabilities`",
        )?;
        let mut message = task.message(&able, method);
        let refused = able.send_with(&message, "Mcp-Name", Some(&word()))?;
        refused.require(
            http::NAME_HEADER.judge(refused.head.status, &refused.reply).holds(),
            "name-header",
            "on a request about a task, Mcp-Name must be the `taskId`. Otherwise send the status 400 and error -32020",
        )?;
        is_checked_first(&able, &message)?;
        message["params"]["taskId"] = json!(word());
        let refused = able.send(&message)?;
        refused.require(
            refused.has_invalid_params(),
            "unknown-task",
            "a `taskId` that you never gave gets error -32602",
        )?;
    }
    let get = task.message(&able, "tasks/get");
    let served = able.send_with(&get, "Mcp-Name", Some(&in_base64(&task.id)))?;
    served.require(
        served.head.status == 200,
        "base64",
        "as in stage 3, an Mcp-Name of the form =?base64?…?= is decoded before it is compared",
    )
}

fn reports_a_bad_argument(client: &Client) -> Verdict {
    let able = with_tasks(client);
    let mut last = able.send(&able.call("count", json!({"name": word(), "to": -1})))?;
    let mut is_reported = reply::is_tool_error(&last.reply);
    if let Some(id) = last.result()["taskId"].as_str() {
        let task = Task {
            id: id.into(),
            tally: String::new(),
            created: last.clone(),
        };
        last = task.wait(client)?;
        is_reported = last.result()["status"] == "completed" && reply::is_tool_error(last.result());
    }
    last.require(
        is_reported,
        "tool-error",
        "a bad argument gets a result with `isError`, at once or as the `result` of a task that is `completed`. The status `failed` is for JSON-RPC errors",
    )
}

pub fn shared_tasks() -> Verdict {
    let setup = Setup::new().with_public_url().with_issuer();
    let mut first = setup.start_as("copy A")?;
    require_declared(&first.user(&word()))?;
    let second = setup.start_as("copy B")?;
    let user = word();
    let owner = second.user(&user);
    let short = Task::start(&first.user(&user), 1)?;
    let long = Task::start(&first.user(&user), ENDLESS)?;
    let own_tasks = (
        "own-tasks",
        "a task belongs to the user who started it. Anyone else gets error -32602, as if there were no such task, and changes nothing",
    );
    for copy in [&first, &second] {
        for method in METHODS {
            let refused = long.send(&copy.user(&word()), method)?;
            refused.require(refused.has_invalid_params(), own_tasks.0, own_tasks.1)?;
        }
    }
    let reader = with_scope(&second, &user, json!(READ));
    require_step_up(&reader, &short.created.request, &[WRITE])?;
    let writer = with_tasks(&with_scope(&second, &user, json!(WRITE)));
    for method in METHODS {
        require_step_up(&writer, &long.message(&writer, method), &[READ])?;
    }
    short.require_completed(&reader, 1)?;
    long.require_status(&owner, "working", own_tasks)?;
    long.cancel(&owner)?;
    first.listening.program.kill();
    short.require_completed(&owner, 1)
}
