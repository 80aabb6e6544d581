//! An MCP client: `my-client SERVER TOOL ARGUMENTS`. `notebooks/client.md` has the stages.

// ANSWER
use serde_json::{Value, json};
use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

/// How long the server may send nothing.
const MAX_SILENCE: Duration = Duration::from_secs(5);
/// How long the whole run may take, however much the server sends.
const MAX_TOTAL_TIME: Duration = Duration::from_secs(10);
const TIME_TO_EXIT: Duration = Duration::from_millis(500);
const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_PAGES: usize = 100;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match run() {
        Ok(text) => {
            println!("{text}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("my-client: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Outcome<String> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [program, tool, arguments] = &args[..] else {
        return Err("give SERVER, TOOL and ARGUMENTS".into());
    };
    let arguments: Value = serde_json::from_str(arguments)?;
    let mut server = Server::start(program)?;
    let client = json!({"name": "my-client", "version": env!("CARGO_PKG_VERSION")});
    server.request(
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
    )?;
    server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
    find_tool(&mut server, tool)?;

    let result = server.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
    let pieces = result["content"]
        .as_array()
        .ok_or("the result has no content")?;
    let texts: Vec<&str> = pieces
        .iter()
        .filter(|piece| piece["type"] == "text")
        .filter_map(|piece| piece["text"].as_str())
        .collect();
    let text = texts.join("\n");
    if result["isError"] == true {
        return Err(format!("the tool failed: {text}").into());
    }
    Ok(text)
}

/// Looks for the tool on each page of the server's list.
fn find_tool(server: &mut Server, name: &str) -> Outcome<()> {
    let mut params = json!({});
    for _ in 0..MAX_PAGES {
        let page = server.request("tools/list", params)?;
        let mut tools = page["tools"].as_array().into_iter().flatten();
        if tools.any(|tool| tool["name"] == name) {
            return Ok(());
        }
        let cursor = page["nextCursor"]
            .as_str()
            .ok_or("the server has no such tool")?;
        params = json!({"cursor": cursor});
    }
    Err("the server's list never ends".into())
}

struct Server {
    child: Child,
    lines: Receiver<Vec<u8>>,
    requests: u64,
    deadline: Instant,
}

impl Server {
    fn start(program: &str) -> Outcome<Server> {
        let mut child = Command::new(program)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::inherit())
            .spawn()?;
        let mut output = BufReader::new(child.stdout.take().ok_or("it has no stdout")?);
        // A read from a pipe has no timeout, so a thread reads the lines into a channel, which has one.
        let (sender, lines) = sync_channel(16);
        thread::spawn(move || {
            loop {
                let mut line = Vec::new();
                let _ = (&mut output)
                    .take(MAX_LINE_BYTES)
                    .read_until(b'\n', &mut line);
                if !line.ends_with(b"\n") || sender.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Server {
            child,
            lines,
            requests: 0,
            deadline: Instant::now() + MAX_TOTAL_TIME,
        })
    }

    fn send(&mut self, message: Value) -> Outcome<()> {
        let input = self.child.stdin.as_mut().ok_or("it has no stdin")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    fn receive(&mut self) -> Outcome<Value> {
        let left = self.deadline.checked_duration_since(Instant::now());
        let line = self
            .lines
            .recv_timeout(left.ok_or("the server took too long")?.min(MAX_SILENCE));
        let line = line.map_err(|_| "the server died, or went silent")?;
        Ok(serde_json::from_slice(&line)?)
    }

    /// Sends a request and returns its result. While it waits, it answers the server's own requests.
    fn request(&mut self, method: &str, params: Value) -> Outcome<Value> {
        self.requests += 1;
        let ours = json!(self.requests);
        self.send(json!({"jsonrpc": "2.0", "id": ours, "method": method, "params": params}))?;
        loop {
            let mut message = self.receive()?;
            match (message["method"].as_str(), message.get("id")) {
                (Some("ping"), Some(id)) => {
                    self.send(json!({"jsonrpc": "2.0", "id": id, "result": {}}))?
                }
                (Some(_), Some(id)) => {
                    let error = json!({"code": -32601, "message": "no such method"});
                    self.send(json!({"jsonrpc": "2.0", "id": id, "error": error}))?;
                }
                (Some(_), None) => {}
                (None, id) if id != Some(&ours) => {
                    eprintln!("my-client: ignored a reply to nothing")
                }
                _ if message["result"].is_object() => return Ok(message["result"].take()),
                _ => return Err(format!("{method} failed: {}", message["error"]).into()),
            }
        }
    }
}

/// Ends the server however `run` ends, even by a `?` or a panic.
impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let deadline = Instant::now() + TIME_TO_EXIT;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(5));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
// STARTER
// fn main() {
//     todo!()
// }
// END
