//! The stretch task's checks: an app that saves memories in the learner's server, and forgets some.

use mcp_lab::attempt::LOOK_FOR_A_LOOP;
use mcp_lab::client::{Client, ClientError};
use mcp_lab::driver::{self, Failure, Program, Status, require};
use mcp_lab::prelude::*;
use mcp_lab::rules::Supplied;
use std::path::PathBuf;
use std::time::Duration;

const FORGET: &str = "memory_forget";
const MEMORIES: usize = 12;

type Verdict<T = ()> = Result<T, Failure>;

fn main() {
    driver::run(&[
        ("memory_forget is listed", is_listed),
        ("it forgets one memory, for good", forgets_one),
        ("a bad id deletes nothing", bad_ids),
        ("an id that is not there is an error", absent_ids),
    ]);
}

/// The path of a scratch store. The file is removed when this is dropped.
struct StoreFile(PathBuf);

impl Drop for StoreFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

struct App {
    client: Client,
    /// The entry of `memory_forget` in the list.
    tool: Value,
}

impl App {
    fn connect(store: &StoreFile) -> Verdict<App> {
        let server = Program::start(&["--store", &store.0.to_string_lossy()], &[])?;
        let client = Client::over(Box::new(server), Box::new(Supplied), &[])
            .with_deadline(Duration::from_secs(20));
        let mut app = App {
            client,
            tool: Value::Null,
        };
        app.client.agree().map_err(|error| app.failure_for(error))?;
        let listed = app.request("tools/list", json!({}))?;
        let mut tools = listed["tools"].as_array().into_iter().flatten();
        let unwritten = Failure::new(
            Status::NotWritten,
            "listed",
            "not written yet: the server lists no `memory_forget`. Hand it to `memory_server::main_with`",
        );
        app.tool = tools
            .find(|tool| tool["name"] == FORGET)
            .ok_or(unwritten)?
            .clone();
        Ok(app)
    }

    /// Starts the server on a new store, and saves the memories m0 to m11.
    fn with_memories() -> Verdict<(App, StoreFile)> {
        let store = StoreFile(driver::folder().join(format!("store-{:08x}.db", fastrand::u32(..))));
        let mut app = App::connect(&store)?;
        for number in 0..MEMORIES {
            app.call(
                "memory_save",
                json!({"text": format!("synthetic word{number}x"), "kind": "semantic"}),
            )?;
        }
        let hint = "saving and listing must work first. Finish the lesson: `check memory`";
        require(app.remaining()?.len() == MEMORIES, "lesson", hint)?;
        Ok((app, store))
    }

    fn request(&mut self, method: &str, params: Value) -> Verdict<Value> {
        self.client
            .request(method, params)
            .map_err(|error| self.failure_for(error))
    }

    fn call(&mut self, name: &str, arguments: Value) -> Verdict<Value> {
        self.request("tools/call", json!({"name": name, "arguments": arguments}))
    }

    fn failure_for(&self, error: ClientError) -> Failure {
        match error {
            ClientError::Server { message, .. } if message.contains("is not written yet") => {
                Failure::new(Status::NotWritten, "runs", message)
            }
            ClientError::Server { message, .. } if message.contains(LOOK_FOR_A_LOOP) => {
                Failure::new(Status::TimedOut, "runs", message)
            }
            ClientError::Server { message, .. } => Failure::new(Status::Crashed, "runs", message),
            ClientError::Deadline(_) => Failure::new(
                Status::TimedOut,
                "runs",
                "no answer came. Look for a loop that never ends",
            ),
            ClientError::NotJson(_) | ClientError::Refused(_) => Failure::wrong(
                "stdout",
                "the server printed something where only MCP messages may go. Change println! to eprintln!",
            ),
            other => Failure::new(
                Status::Crashed,
                "runs",
                format!("{other}. {}", self.client.stderr().trim()),
            ),
        }
    }

    /// The numbers of the memories that are listed.
    fn remaining(&mut self) -> Verdict<Vec<usize>> {
        let listed = self.request("resources/list", json!({}))?;
        let resources = listed["resources"].as_array().into_iter().flatten();
        let mut numbers: Vec<_> = resources
            .filter_map(|resource| resource["uri"].as_str()?.rsplit_once("/m")?.1.parse().ok())
            .collect();
        numbers.sort();
        Ok(numbers)
    }

    fn expect_refusal(&mut self, arguments: Value, rule: &str, what: &str) -> Verdict {
        let before = self.remaining()?;
        let result = self.call(FORGET, arguments.clone())?;
        require(
            self.remaining()? == before,
            rule,
            &format!("{what} must delete nothing, and {arguments} did"),
        )?;
        require(
            result["isError"] == true,
            rule,
            &format!("{what} gets an `Err` with the reason, and {arguments} did not"),
        )
    }
}

fn is_listed() -> Verdict {
    let (App { tool, .. }, _store) = App::with_memories()?;
    let schema = &tool["inputSchema"];
    let hints = &tool["annotations"];
    require(
        tool["description"]
            .as_str()
            .is_some_and(|text| !text.trim().is_empty()),
        "description",
        "give the tool a `description`",
    )?;
    let is_right = schema["type"] == "object"
        && schema["properties"]["id"]["type"] == "string"
        && schema["required"] == json!(["id"]);
    require(
        is_right,
        "schema",
        "the `inputSchema` is an object that requires `id`, a string",
    )?;
    require(
        schema["additionalProperties"] == false,
        "closed",
        "the schema allows no other argument: \"additionalProperties\": false",
    )?;
    require(
        hints["destructiveHint"] == true && hints["readOnlyHint"] != true,
        "destructive",
        "tell the app to ask first: the `annotations` have \"destructiveHint\": true, and don't say read-only",
    )
}

fn forgets_one() -> Verdict {
    let (mut app, store) = App::with_memories()?;
    let mut kept: Vec<_> = (0..MEMORIES).collect();
    for number in [
        1,
        0,
        MEMORIES - 1,
        fastrand::Rng::with_seed(driver::seed()).usize(2..10),
    ] {
        let result = app.call(FORGET, json!({"id": format!("m{number}")}))?;
        require(
            result["isError"] != true,
            "forgets",
            &format!(
                "m{number} is there to forget, and the tool said {}",
                result["content"][0]["text"]
            ),
        )?;
        kept.retain(|own| *own != number);
        let remaining = app.remaining()?;
        require(
            !remaining.contains(&number),
            "forgets",
            &format!("m{number} is still listed. Delete its row from `entries`"),
        )?;
        require(
            remaining == kept,
            "only-that",
            &format!("forgetting m{number} took another memory with it"),
        )?;
    }
    drop(app);
    let mut app = App::connect(&store)?;
    require(
        app.remaining()? == kept,
        "for-good",
        "after a restart, the memories are not as they were left",
    )?;
    let found = app
        .call("memory_search", json!({"query": "word10x"}))?
        .to_string();
    require(
        found.contains("synthetic word10x"),
        "only-that",
        "a memory that was not forgotten can no longer be found",
    )?;
    app.call(
        "memory_save",
        json!({"text": "synthetic", "kind": "semantic"}),
    )?;
    require(
        app.remaining()?.last() == Some(&MEMORIES),
        "fresh-id",
        "the id of a forgotten memory was given to a new one",
    )
}

fn bad_ids() -> Verdict {
    let (mut app, _store) = App::with_memories()?;
    for arguments in [
        json!({}),
        json!({"id": null}),
        json!({"id": 3}),
        json!({"id": ["m3"]}),
    ] {
        app.expect_refusal(
            arguments,
            "type",
            "an `id` that is missing or is not a string",
        )?;
    }
    for id in [
        "",
        "m",
        "3",
        "M3",
        "mm3",
        "m3 ",
        "m+3",
        "m03",
        "m3.0",
        "é3",
        "m%",
        "m3 OR 1=1",
    ] {
        app.expect_refusal(
            json!({"id": id}),
            "form",
            "an id that is not written exactly as the server writes them",
        )?;
    }
    app.expect_refusal(
        json!({"id": "m3", "all": true}),
        "extra",
        "an argument other than `id`",
    )
}

fn absent_ids() -> Verdict {
    let (mut app, _store) = App::with_memories()?;
    let result = app.call(FORGET, json!({"id": "m4"}))?;
    require(
        result["isError"] != true,
        "forgets",
        "m4 is there to forget",
    )?;
    for id in [
        "m4",
        "m12",
        "m4294967299",
        "m18446744073709551615",
        "m18446744073709551619",
    ] {
        app.expect_refusal(json!({"id": id}), "absent", "an id that no memory has")?;
    }
    Ok(())
}
