//! Sends and receives whole messages over a transport, with limits on their size and their time.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::error::ClientError;
use super::settings::Limits;
use super::trace::{Step, Trace};
use super::wire_log::WireLog;
use crate::frame::FrameBuffer;
use crate::message;
use crate::process::PipeError;
use crate::rules::Rules;
use crate::transport::Transport;

/// A longer deadline is cut to this one, because the system's clock might not be able to hold it.
const MAX_WAIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Connection {
    pub server: Box<dyn Transport>,
    pub rules: Box<dyn Rules>,
    pub limits: Limits,
    pub trace: Trace,
    pub wire_log: WireLog,
    buffer: FrameBuffer,
    /// Whether the server has sent a line. Some Windows tools put a byte-order mark before the
    /// first.
    has_sent_a_line: bool,
    /// The total time that the client has waited on the transport. Time spent in a learner's slow
    /// function is not counted, because it is not the server's fault.
    clock: Duration,
}

/// When to stop waiting.
#[derive(Clone, Copy)]
pub(super) struct Deadline {
    /// Milliseconds on the connection's clock.
    pub at: u64,
    /// How long the wait was allowed to take, for the error message.
    pub allowed: Duration,
}

impl Connection {
    pub fn new(server: Box<dyn Transport>, rules: Box<dyn Rules>, limits: Limits) -> Self {
        Self {
            server,
            rules,
            limits,
            trace: Trace::default(),
            wire_log: WireLog::default(),
            buffer: limits.new_buffer(),
            has_sent_a_line: false,
            clock: Duration::ZERO,
        }
    }

    /// Carries on with a server that has been started again.
    pub fn switch_to(&mut self, server: Box<dyn Transport>) {
        self.server = server;
        self.buffer = self.limits.new_buffer();
        self.has_sent_a_line = false;
    }

    /// The time on the connection's clock, in milliseconds.
    pub fn now(&self) -> u64 {
        self.clock.as_millis() as u64
    }

    pub fn deadline_in(&self, allowed: Duration) -> Deadline {
        let at = (self.clock + allowed.min(MAX_WAIT)).as_millis() as u64;
        Deadline { at, allowed }
    }

    pub fn send(&mut self, message: Value, deadline: Deadline) -> Result<(), ClientError> {
        let line = message::encode(&message);
        let limit = self.buffer.limit();
        if line.len() > limit {
            return Err(ClientError::Malformed(format!(
                "our message is {} bytes and the limit is {limit}, so it was not sent",
                line.len()
            )));
        }
        self.timed_wait(deadline, |server, until| server.write_all(&line, until))?;
        self.wire_log.push("in", line.trim_ascii_end());
        self.trace.push(Step::Sent(message));
        Ok(())
    }

    /// Reads the next message. All the reads share one deadline, or else a server could keep the
    /// client waiting for ever by sending one byte at a time.
    pub fn receive(&mut self, deadline: Deadline) -> Result<Value, ClientError> {
        loop {
            if let Some(mut frame) = self.buffer.next_frame()? {
                if !self.has_sent_a_line && frame.starts_with(BYTE_ORDER_MARK) {
                    frame.drain(..BYTE_ORDER_MARK.len());
                }
                if !self.limits.is_strict && frame.trim_ascii().is_empty() {
                    continue;
                }
                self.has_sent_a_line = true;
                self.wire_log.push("out", &frame);
                if !self.limits.is_strict {
                    frame = message::without_lone_surrogates(&frame);
                }
                return message::decode(&frame).map_err(ClientError::NotJson);
            }
            let bytes = self.timed_wait(deadline, |server, until| server.read(until))?;
            self.buffer.feed(&bytes, self.rules.as_mut());
        }
    }

    /// Reads from the transport or writes to it, and adds the time that this takes to the clock.
    fn timed_wait<T>(
        &mut self,
        deadline: Deadline,
        wait: impl FnOnce(&mut dyn Transport, Instant) -> Result<T, PipeError>,
    ) -> Result<T, ClientError> {
        let start = Instant::now();
        let left = Duration::from_millis(deadline.at).saturating_sub(self.clock);
        let outcome = wait(self.server.as_mut(), start + left);
        self.clock += start.elapsed();
        outcome.map_err(|error| match error {
            PipeError::Deadline => ClientError::Deadline(deadline.allowed),
            other => ClientError::disconnected(&other, &self.server.stderr()),
        })
    }
}
