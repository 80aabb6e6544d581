//! A learner's server, started on a port of its own.

use crate::connection::{Connection, Error, fetch};
use crate::port::Port;
use crate::wire::{Request, Response};
use mcp_lab::driver::{Failure, Ports, Program, Status};
use std::time::Duration;

/// Only Linux reports the time that a busy machine takes from a program, so other systems get more.
pub const TIME_TO_START: Duration =
    Duration::from_secs(if cfg!(target_os = "linux") { 10 } else { 30 });
const MAX_STARTS: usize = 3;

/// The arguments and the environment with which a program is started.
pub type Settings = (Vec<String>, Vec<(String, String)>);

/// A program that has begun to accept connections. Dropping this kills it.
pub struct Listening {
    pub program: Program,
    pub port: u16,
    /// This comes after `program`, so that it is dropped once the program has gone.
    reserved: Port,
}

impl Listening {
    /// Starts the program with the settings for a port that is free, and waits until it listens
    /// there. `connects` has the ports of the driver's own servers.
    pub fn start(connects: &[u16], settings: impl Fn(u16) -> Settings) -> Result<Self, Failure> {
        for _ in 0..MAX_STARTS {
            let reserved = Port::reserve();
            let server = Listening::start_on(reserved, connects, &settings)?;
            let mut deadline = server.program.deadline(TIME_TO_START);
            match Connection::open(server.port, &mut deadline) {
                Ok(_) => return Ok(server),
                // A program that knows nothing of our reservations has taken the port meanwhile.
                Err(Error::ProgramEnded) if !server.reserved.is_free() => {}
                Err(Error::ProgramEnded) => {
                    let what_happened = "the program ended before it listened on its port";
                    return Err(server.program.crash(what_happened));
                }
                Err(error) => return Err(server.failure(error)),
            }
        }
        let hint = "the program ended and left another process on its port. It must serve the requests itself, until it is killed";
        Err(Failure::new(Status::Crashed, "runs", hint))
    }

    fn start_on(
        reserved: Port,
        connects: &[u16],
        settings: &impl Fn(u16) -> Settings,
    ) -> Result<Listening, Failure> {
        let port = reserved.number;
        let (arguments, environment) = settings(port);
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let environment: Vec<(&str, &str)> = environment
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .collect();
        let ports = Ports {
            listens: vec![port],
            connects: connects.into(),
        };
        Ok(Listening {
            program: Program::start_with_ports(&arguments, &environment, ports)?,
            port,
            reserved,
        })
    }

    /// Sends one request on a new connection, and reads the whole response within `time`.
    pub fn fetch(&self, request: &Request, time: Duration) -> Result<Response, Failure> {
        let mut deadline = self.program.deadline(time);
        fetch(self.port, request, &mut deadline).map_err(|error| self.failure(error))
    }

    /// Tells the learner what an error on a connection to their server means.
    pub fn failure(&self, error: Error) -> Failure {
        let timed_out = |rule, hint| Failure::new(Status::TimedOut, rule, hint);
        match error {
            Error::NotListening => timed_out(
                "listens",
                "nothing is listening on the port that the program was given. Listen on the address 127.0.0.1, since `localhost` may mean ::1",
            ),
            Error::TimedOut => timed_out(
                "answers",
                "no whole response came in time. A response needs a Content-Length that counts its bytes, or chunks, or else its connection must be closed",
            ),
            Error::ProgramEnded => self
                .program
                .crash("the server ended before it had answered"),
            Error::HungUp => self
                .program
                .crash("the server closed the connection with no response"),
            Error::CutShort => self
                .program
                .crash("the server closed the connection in the middle of a response"),
            Error::TooLarge(_) | Error::Malformed(_) => {
                Failure::wrong("http", format!("the response cannot be read: {error}"))
            }
        }
    }
}
