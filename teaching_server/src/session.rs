//! One conversation: the handshake, if its era has one, then a reply to each request.

use std::io;

use serde_json::{Value, json};

use crate::era::{self, Era};
use crate::faults::Faults;
use crate::mode::Mode;
use crate::options::Options;
use crate::rpc::{self, Incoming};
use crate::tools::{self, Tool};
use crate::wire::{Line, MAX_LINE_BYTES, Wire};
use crate::{log, pages};

#[derive(Clone, Copy, PartialEq)]
enum Handshake {
    NotBegun,
    AwaitingInitialized,
    Done,
}

pub struct Session<'a> {
    modes: &'a [Mode],
    tools: &'a [Tool],
    wire: Wire,
    handshake: Handshake,
    faults: Faults<'a>,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options, wire: Wire) -> Self {
        Self {
            modes: &options.modes,
            tools: tools::offered(options.with_delivery),
            wire,
            handshake: Handshake::NotBegun,
            faults: Faults::new(options),
        }
    }

    /// Serves until the input ends.
    pub fn run(mut self) -> io::Result<()> {
        while let Some(line) = self.wire.receive()? {
            let Line::Whole(line) = line else {
                let problem = format!("a line may have at most {MAX_LINE_BYTES} bytes");
                self.refuse(&Value::Null, rpc::INVALID_REQUEST, &problem)?;
                continue;
            };
            match serde_json::from_slice(&line) {
                Ok(message) => self.handle(&message)?,
                Err(error) => self.refuse(
                    &Value::Null,
                    rpc::PARSE_ERROR,
                    &format!("not JSON: {error}"),
                )?,
            }
        }
        Ok(())
    }

    fn handle(&mut self, message: &Value) -> io::Result<()> {
        if self.modes.contains(&Mode::StderrLog) {
            log(format_args!("received {}", message["method"]));
        }
        // We log the call before any check, so that the log shows everything that the client tried.
        if message["method"] == "tools/call" {
            self.wire.log_call(message)?;
        }
        match rpc::classify(message) {
            Incoming::Request { id, method } => self.answer(id, method, &message["params"])?,
            Incoming::Notification {
                method: "notifications/cancelled",
            } => self
                .faults
                .cancel(&mut self.wire, &message["params"]["requestId"])?,
            Incoming::Notification {
                method: "notifications/initialized",
            } if self.handshake == Handshake::AwaitingInitialized => {
                self.handshake = Handshake::Done
            }
            Incoming::Notification { .. } | Incoming::Reply => {}
            Incoming::Invalid { id } => {
                let problem =
                    r#"a request needs "jsonrpc": "2.0", a method, and a string or integer id"#;
                self.refuse(id, rpc::INVALID_REQUEST, problem)?;
            }
        }
        Ok(())
    }

    fn answer(&mut self, id: &Value, method: &str, params: &Value) -> io::Result<()> {
        let has = |mode| self.modes.contains(&mode);
        if method == "server/discover" && has(Mode::ProbeSilent) {
            return Ok(());
        }
        if method == "server/discover" && has(Mode::ProbeDies) {
            return Err(io::Error::other("scripted exit at server/discover"));
        }
        let era = Era::of(self.modes, method, params);
        if era == Era::Modern
            && let Some(refusal) = era::version_error(self.modes, id, method, params)
        {
            return self.faults.send(&mut self.wire, refusal);
        }
        let reply = match (era, method, self.handshake) {
            (Era::Modern, "server/discover", _) => {
                rpc::result(id, era::discover_result(self.modes))
            }
            (Era::Legacy, "ping", _) => rpc::result(id, json!({})),
            (Era::Legacy, "initialize", Handshake::NotBegun) => {
                self.handshake = Handshake::AwaitingInitialized;
                rpc::result(id, era::initialize_result(self.modes))
            }
            (Era::Legacy, "initialize", _) => {
                rpc::error(id, rpc::INVALID_REQUEST, "send initialize only once")
            }
            (Era::Legacy, _, Handshake::NotBegun | Handshake::AwaitingInitialized) => {
                let problem = "first send initialize, and then notifications/initialized";
                rpc::error(id, rpc::INVALID_REQUEST, problem)
            }
            (_, "tools/list", _) => match pages::page(self.modes, self.tools, &params["cursor"]) {
                Some(page) => rpc::result(id, page),
                None => rpc::error(
                    id,
                    rpc::INVALID_PARAMS,
                    "this server never gave that cursor",
                ),
            },
            (_, "tools/call", _) => {
                let reply = match tools::call(self.tools, params) {
                    Ok(text) => rpc::tool_result(id, &text, false),
                    // Newer revisions report bad arguments where a model can read them.
                    Err(problem) if era == Era::Modern && tools::exists(self.tools, params) => {
                        rpc::tool_result(id, &problem, true)
                    }
                    Err(problem) => rpc::error(id, rpc::INVALID_PARAMS, &problem),
                };
                return self.faults.deliver(&mut self.wire, era, params, reply);
            }
            _ => rpc::error(
                id,
                rpc::METHOD_NOT_FOUND,
                &format!("unknown method {method:?}"),
            ),
        };
        self.faults
            .send(&mut self.wire, era.add_required_fields(reply))
    }

    fn refuse(&mut self, id: &Value, code: i64, problem: &str) -> io::Result<()> {
        self.wire.send(rpc::error(id, code, problem))
    }
}
