//! One run of the learner's client. This plays the user at its stdin and stdout, and their browser.

use super::evidence::{Rule, Step::*};
use super::inputs;
use super::peers::{Action, Call, Peers, Shared};
use super::script::{Consent, Host, Script};
use mcp_lab::driver::{Deadline, Failure, Ports, Program, Status};
use mcp_lab::process::PipeError;
use mcp_lab::transport::Transport;
use serde_json::{Value, json};
use std::sync::MutexGuard;
use std::thread;
use std::time::{Duration, Instant};
use teaching_http::connection::{Connection, Error};
use teaching_http::port::Port;
use teaching_http::server::Server;
use teaching_http::wire::Request;

/// On a busy machine, a program can be slow to load its libraries.
const TIME_TO_START: Duration = Duration::from_secs(30);
const TIME_FOR_A_LINE: Duration = Duration::from_secs(4);
const MAX_LINE_BYTES: usize = 4 << 20;

pub type Verdict = Result<(), Failure>;

const TOO_SOON: Rule = Rule {
    id: "too-soon",
    hint: "the client gave up on this call before any peer had done anything wrong. A call that fails must not spoil the next one",
    shows: &[(Input, "")],
};
pub const DENIED: Rule = Rule {
    id: "denied",
    hint: "if the browser comes back with `error`, the sign-in has failed, and so has the call. So ask for no token, even if there is a `code` too, and don't send the user there again",
    shows: &[(Callback, "error code")],
};
const LISTENS: Rule = Rule {
    id: "listens",
    hint: "the browser found nobody listening at REDIRECT_URI. Listen on that port of 127.0.0.1 before you print `open`",
    shows: &[(Open, "redirect_uri")],
};
const EXITS: Rule = Rule {
    id: "exits",
    hint: "when stdin ends, exit with 0, and print nothing more",
    shows: &[],
};

pub struct Run {
    /// How the peers behave in each call, unless its case says otherwise.
    pub script: Script,
    /// It is started at the first call. It comes before the listeners, so that it is ended first.
    client: Option<Program>,
    printed: Vec<u8>,
    peers: Shared,
    listeners: [Server; 3],
    callback_port: Port,
}

impl Run {
    pub fn new(script: Script) -> Run {
        let listeners = [(); 3].map(|()| Server::bind());
        let callback_port = Port::reserve();
        let origins = listeners.each_ref().map(Server::origin);
        let peers = Shared::new(Peers::new(script.clone(), origins, callback_port.number));
        for (listener, host) in listeners
            .iter()
            .zip([Host::Server, Host::Issuer, Host::Other])
        {
            let peers = peers.clone();
            listener.accept(move |caller| peers.serve(host, caller));
        }
        Run {
            script,
            client: None,
            printed: Vec::new(),
            peers,
            listeners,
            callback_port,
        }
    }

    pub fn peers(&self) -> MutexGuard<'_, Peers> {
        self.peers.lock()
    }

    /// The issuer that the server names, unless a case says otherwise.
    pub fn issuer(&self) -> String {
        self.peers().origin(self.script.issuer_host) + &self.script.issuer_path
    }

    /// The call must end with the true result.
    pub fn answers(&mut self, rule: Rule, change: impl FnOnce(&mut Script)) -> Verdict {
        self.call(Call::new(rule, None), change)
    }

    /// The call must get as far as the last message that `rule` shows, and then end with an error.
    pub fn refuses(&mut self, rule: Rule, change: impl FnOnce(&mut Script)) -> Verdict {
        let (cause, _) = rule.shows[rule.shows.len() - 1];
        self.call(Call::new(rule, Some((cause, TOO_SOON))), change)
    }

    /// The client must open the browser, where the user then says no.
    pub fn opens(&mut self, rule: Rule, change: impl FnOnce(&mut Script)) -> Verdict {
        self.call(Call::new(DENIED, Some((Callback, rule))), |script| {
            script.consent = Consent::Denied;
            change(script);
        })
    }

    /// Ends stdin, and waits for the client to exit.
    ///
    /// A later call starts it again, with the same URL and the same peers.
    pub fn finish(&mut self) -> Verdict {
        let rest = self.read_to_end()?;
        self.judge_stderr()?;
        self.client = None;
        self.peers().forget_client();
        self.peers().verdict(EXITS.require(rest.trim().is_empty()))
    }

    /// Runs the client with the argument `document`, and returns what it prints.
    pub fn document(&mut self) -> Result<String, Failure> {
        self.start("document")?;
        self.read_to_end()
    }

    fn start(&mut self, argument: &str) -> Verdict {
        let peers = self.peers();
        let registered = peers.registered_clients.to_string();
        let environment = [
            ("REDIRECT_URI", peers.redirect_uri.as_str()),
            ("CLIENT_METADATA_URL", &peers.client_metadata_url),
            ("REGISTERED_CLIENTS", &registered),
        ];
        let ports = Ports {
            listens: vec![self.callback_port.number],
            connects: self.listeners.iter().map(|own| own.port).collect(),
        };
        let client = Program::start_with_ports(&[argument], &environment, ports);
        drop(peers);
        self.client = Some(client?);
        Ok(())
    }

    fn client(&mut self) -> &mut Program {
        self.client.as_mut().expect("the client has been started")
    }

    fn call(&mut self, call: Call, change: impl FnOnce(&mut Script)) -> Verdict {
        if self.client.is_none() {
            let url = self.peers().url.clone();
            self.start(&url)?;
        }
        let mut script = self.script.clone();
        script.arguments = inputs::arguments();
        script.text = inputs::text();
        change(&mut script);
        let line = json!({"name": script.tool, "arguments": script.arguments});
        let asks_for_icon = script.asks_for_icon;
        let rule = call.goal();
        self.peers().begin(call, script, &line);
        self.type_line(&line);
        loop {
            let line = self.next_line()?;
            let mut peers = self.peers();
            let judged = peers.read_output(&line);
            let action = peers.verdict(judged)?;
            drop(peers);
            match action {
                Action::Wait => {}
                Action::Type(answer) => self.type_line(&answer),
                Action::Visit(target) if asks_for_icon => {
                    self.visit("/favicon.ico", LISTENS)?;
                    self.visit(&target, rule)?;
                }
                Action::Visit(target) => self.visit(&target, LISTENS)?,
                Action::Finish => return self.judge_stderr(),
            }
        }
    }

    fn judge_stderr(&mut self) -> Verdict {
        let stderr = self.client().stderr();
        let mut peers = self.peers();
        let judged = peers.judge_stderr(&stderr);
        peers.verdict(judged)
    }

    fn type_line(&mut self, line: &Value) {
        // If the client has gone, the next read says so.
        let bytes = format!("{line}\n").into_bytes();
        let limit = Instant::now() + TIME_FOR_A_LINE;
        let _ = self.client().write_all(&bytes, limit);
    }

    /// Waits for a line of stdout, unless a peer finds a fault first.
    fn next_line(&mut self) -> Result<String, Failure> {
        let peers = self.peers.clone();
        let mut is_starting = true;
        let mut deadline = self.client().deadline(TIME_TO_START);
        loop {
            peers.lock().verdict(Ok(()))?;
            if is_starting && peers.lock().has_heard_client {
                is_starting = false;
                deadline = self.client().deadline(TIME_FOR_A_LINE);
            }
            let end = self.printed.iter().position(|byte| *byte == b'\n');
            let is_too_long = self.printed.len() > MAX_LINE_BYTES;
            if let Some(end) = end.or(is_too_long.then_some(MAX_LINE_BYTES)) {
                let line: Vec<u8> = self.printed.drain(..=end).collect();
                return Ok(String::from_utf8_lossy(&line).into());
            }
            let client = self.client();
            let read = deadline.wait_for(|pause| {
                let has_news = peers.lock().has_news(is_starting);
                has_news.then(Vec::new).or_else(|| read(client, pause))
            });
            match read {
                Ok(bytes) => self.printed.extend(bytes),
                Err(error) => return Err(self.silence(error, is_starting)),
            }
        }
    }

    /// The failure for a client that has ended, or that prints nothing.
    fn silence(&mut self, error: PipeError, is_starting: bool) -> Failure {
        let crash = self.client().crash(
            "the program ended in the middle of a call. To refuse a call, print an `error` line and carry on",
        );
        let mut peers = self.peers();
        if let Err(fault) = peers.verdict(Ok(())) {
            return fault;
        }
        let rule = peers.call.goal();
        let failure = match error {
            PipeError::Deadline if is_starting => Failure::new(
                Status::TimedOut,
                "starts",
                "after 30 s the client had sent no request. Act on each line of stdin as it comes",
            ),
            PipeError::Deadline => {
                let hint = format!("no line came on stdout for 4 s: {}", rule.hint);
                Failure::new(Status::TimedOut, rule.id, hint)
            }
            _ if crash.status == Status::NotWritten => return crash,
            _ => crash,
        };
        failure.shown_by(&peers.log.lines(rule.shows))
    }

    /// Sends the browser to the client's listener. If there is none, `rule` is broken.
    fn visit(&mut self, target: &str, rule: Rule) -> Verdict {
        let mut deadline = self.client().deadline(TIME_FOR_A_LINE);
        let request = Request::new("GET", target).with("Connection", "close");
        let sent = Connection::open(self.callback_port.number, &mut deadline)
            .and_then(|mut tab| tab.send(&request, &mut deadline).map(|()| tab));
        match sent {
            Ok(mut tab) => {
                // A client may keep the page waiting until it has its token, or for longer.
                thread::spawn(move || tab.response(&mut Deadline::after(TIME_TO_START)));
                Ok(())
            }
            Err(Error::ProgramEnded) => Err(self.silence(PipeError::Closed, false)),
            Err(_) => self.peers().verdict(Err(rule)),
        }
    }

    /// Ends stdin, and returns the rest of stdout once the client has exited with 0.
    fn read_to_end(&mut self) -> Result<String, Failure> {
        let mut printed = std::mem::take(&mut self.printed);
        let time = match self.peers().has_heard_client {
            true => TIME_FOR_A_LINE,
            false => TIME_TO_START,
        };
        let client = self.client();
        client.close_input();
        let status = client.deadline(time).wait_for(|pause| {
            let status = client.exit_status();
            // Once it has ended, all that it printed is in the pipe.
            while printed.len() < MAX_LINE_BYTES
                && let Some(bytes) = read(client, pause)
            {
                printed.extend(bytes);
            }
            status
        });
        match status {
            Ok(0) => Ok(String::from_utf8_lossy(&printed).into()),
            Err(PipeError::Deadline) => Err(Failure::new(Status::TimedOut, EXITS.id, EXITS.hint)),
            _ => Err(client.crash("the program should have exited with 0 here")),
        }
    }
}

fn read(client: &mut Program, pause: Duration) -> Option<Vec<u8>> {
    let read = client.read(Instant::now() + pause);
    if matches!(read, Err(PipeError::Closed)) {
        // A closed pipe answers at once, and the caller would spin until the program has ended.
        thread::sleep(Duration::from_millis(1));
    }
    read.ok()
}
