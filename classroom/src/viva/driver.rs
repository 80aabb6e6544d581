//! A driver that judges nothing. It sends a student's program the messages of one question, and its
//! one remark is a JSON object that says what happened. Its argument is the question, as JSON.
//!
//! A client needs a server to start. It is given a copy of this same program, under another name.

use mcp_lab::driver::{self, Failure, Program};
use mcp_lab::prelude::{Value, json};
use mcp_lab::process::PipeError;
use mcp_lab::transport::Transport;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

const SERVER_NAME: &str = "viva-server-";
/// These two limit a silence. The grader does not count time that is lost to a busy machine.
const TIME_TO_START: Duration = Duration::from_secs(8);
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);
/// A program that keeps printing is given up after this many reads, or this many bytes.
const MAX_READS: usize = 2_000;
const MAX_BYTES: usize = 1 << 16;

fn main() {
    let path = std::env::current_exe().expect("a program has a path");
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with(SERVER_NAME) {
        // An error means that the client has gone, so there is nobody to tell.
        let _ = serve(&path);
    } else {
        driver::run_with_notes(&[], observe);
    }
}

fn observe(_: bool) -> Vec<String> {
    let question = std::env::args().nth(1).unwrap_or_default();
    let question: Value = question.parse().expect("the argument is JSON");
    let seen = match question["after"].as_str() {
        Some(method) => run_client(&question, method),
        None => run_server(&question),
    };
    let seen = seen.unwrap_or_else(|failure| json!({"ending": failure.hint}));
    vec![seen.to_string()]
}

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).collect()
}

/// A student's program, while it runs.
struct Running {
    program: Program,
    /// The longest silence that is waited out next.
    patience: Duration,
    has_closed_output: bool,
}

impl Running {
    fn start(arguments: &[&str]) -> Result<Running, Failure> {
        Ok(Running {
            program: Program::start(arguments, &[])?,
            patience: TIME_TO_START,
            has_closed_output: false,
        })
    }

    /// A failed write is ignored, because it shows as a missing reply.
    fn send(&mut self, line: &str) {
        let deadline = Instant::now() + TIME_TO_ANSWER;
        let _ = self
            .program
            .write_all(format!("{line}\n").as_bytes(), deadline);
    }

    /// Reads until a line `is_last`, or until the program goes silent or ends.
    fn read_until(&mut self, is_last: impl Fn(&str) -> bool) -> String {
        let mut printed = Vec::new();
        for _ in 0..MAX_READS {
            let outcome = self.program.read(Instant::now() + self.patience);
            self.patience = TIME_TO_ANSWER;
            match outcome {
                Ok(bytes) => printed.extend(bytes),
                Err(error) => {
                    self.has_closed_output = !matches!(error, PipeError::Deadline);
                    break;
                }
            }
            let is_done =
                printed.ends_with(b"\n") && String::from_utf8_lossy(&printed).lines().any(&is_last);
            if is_done || printed.len() > MAX_BYTES {
                break;
            }
        }
        String::from_utf8_lossy(&printed).into()
    }

    /// A process closes its output a moment before it exits.
    fn exit_status(&self) -> Option<i32> {
        let deadline = Instant::now() + TIME_TO_START;
        loop {
            let status = self.program.exit_status();
            if status.is_some() || !self.has_closed_output || Instant::now() > deadline {
                return status;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn ending(&self) -> String {
        match self.exit_status() {
            None => "It does not end by itself, and was stopped.".into(),
            Some(0) => "It ends with status 0.".into(),
            Some(status) => {
                let words = format!("It ends with status {status}");
                let said = self.program.crash(&words).hint;
                match said.starts_with(&words) {
                    true => said,
                    false => format!("{words}: {said}"),
                }
            }
        }
    }
}

fn run_server(question: &Value) -> Result<Value, Failure> {
    let mut server = Running::start(&[])?;
    let mut remarks = Vec::new();
    if let [request, notifications @ ..] = &texts(&question["opening"])[..] {
        server.send(request);
        if server
            .read_until(|line| is_reply_to(request, line))
            .is_empty()
        {
            remarks.push("It gives no reply to initialize.".to_string());
        }
        for notification in notifications {
            server.send(notification);
        }
    }
    let lines = texts(&question["send"]);
    for line in &lines {
        server.send(line);
    }
    let last = lines.last().copied().unwrap_or_default();
    let is_notification = last
        .parse()
        .is_ok_and(|sent: Value| sent.get("id").is_none());
    // Nothing is due for a notification, so its silence is proved by the end of the output.
    if is_notification {
        server.program.close_input();
    }
    let printed = server.read_until(|line| !is_notification && is_reply_to(last, line));
    server.program.close_input();
    let printed_after_close = server.read_until(|_| false);
    if server.exit_status() != Some(0) {
        remarks.push(server.ending());
    }
    let ending = remarks.join(" ");
    Ok(json!({"printed": printed, "printed_after_close": printed_after_close, "ending": ending}))
}

/// A line that is not JSON is answered with the id `null`.
fn is_reply_to(request: &str, line: &str) -> bool {
    let request: Value = request.parse().unwrap_or_default();
    let is_reply = |reply: Value| reply.get("id") == Some(&request["id"]);
    line.parse().is_ok_and(is_reply)
}

fn run_client(question: &Value, method: &str) -> Result<Value, Failure> {
    // The client has run in this folder before, so no name there that it could foresee is opened.
    let unique = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
    let name = format!("{SERVER_NAME}{unique:x}{}", std::env::consts::EXE_SUFFIX);
    let server = driver::folder().join(name);
    let place = || {
        fs::copy(std::env::current_exe()?, &server)?;
        fs::write(server.with_extension("json"), question.to_string())?;
        File::create_new(server.with_extension("log"))
    };
    let log = place().expect("the scripted server can be put in the program's folder");
    let path = server.to_string_lossy();
    let mut client = Running::start(&[&[&*path], &texts(&question["arguments"])[..]].concat())?;
    let mut printed = client.read_until(|_| false);
    if !client.has_closed_output && !printed.is_empty() {
        // A client may print its answer, and then wait some seconds for its server to end.
        client.patience = TIME_TO_START;
        printed += &client.read_until(|_| false);
    }
    let mut ending = client.ending();
    let mut messages = Vec::new();
    let _ = log.take(MAX_BYTES as u64).read_to_end(&mut messages);
    if messages.is_empty() {
        ending = format!("It never sends {method}, so it never reads this. {ending}");
    }
    let messages = String::from_utf8_lossy(&messages);
    Ok(json!({"printed": printed, "messages": messages, "ending": ending}))
}

/// Plays the server. It gives the usual `replies`, except to the first request for the question's
/// method. From that request on, it logs each message.
fn serve(path: &Path) -> io::Result<()> {
    let question: Value = fs::read_to_string(path.with_extension("json"))?.parse()?;
    let mut log = File::options()
        .append(true)
        .open(path.with_extension("log"))?;
    let mut has_asked = false;
    for line in io::stdin().lines() {
        let line = line?;
        let message: Value = line.parse().unwrap_or_default();
        if has_asked {
            writeln!(log, "→ {line}")?;
        }
        let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) else {
            continue;
        };
        let unknown =
            r#"{"jsonrpc":"2.0","id":ID,"error":{"code":-32601,"message":"no such method"}}"#;
        let lines = if !has_asked && question["after"] == method {
            has_asked = true;
            writeln!(log, "→ {line}")?;
            texts(&question["send"])
        } else {
            vec![question["replies"][method].as_str().unwrap_or(unknown)]
        };
        for line in lines {
            let line = in_its_era(line.replace("\"id\":ID", &format!("\"id\":{id}")), &message);
            if has_asked {
                writeln!(log, "← {line}")?;
            }
            writeln!(io::stdout(), "{line}")?;
        }
    }
    Ok(())
}

/// A client of the newer era may refuse a result that lacks these fields, which no question is about.
fn in_its_era(line: String, request: &Value) -> String {
    let version = &request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
    let mut reply: Value = line.parse().unwrap_or_default();
    if version.is_null() || !reply["result"].is_object() {
        return line;
    }
    reply["result"]["resultType"] = json!("complete");
    if request["method"] != "tools/call" {
        reply["result"]["ttlMs"] = json!(0);
        reply["result"]["cacheScope"] = json!("private");
    }
    reply.to_string()
}
