//! What the modes do to the reply to a `tools/call`.

use std::io::{self, Write};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::era::Era;
use crate::mode::Mode;
use crate::options::Options;
use crate::rpc;
use crate::wire::Wire;

const OVERSIZED_BYTES: usize = 200_000;

/// A GIF of one white pixel, in base64.
const PIXEL: &str = "R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=";

/// Applies the modes to each reply. No mode reads a clock, so the same input always gets the same
/// output.
pub struct Faults<'a> {
    modes: &'a [Mode],
    /// With `--mode random`, this decides which calls each mode applies to.
    random: Option<Rng>,
    last_answered: Value,
    /// The reply that `crossed` holds, and how many copies of it are due.
    held_by_crossed: Option<(Value, usize)>,
    /// The reply that `late` holds.
    held_by_late: Option<Value>,
    has_been_late: bool,
}

impl<'a> Faults<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            modes: &options.modes,
            random: options.seed.map(|seed| Rng::with_seed(!seed)),
            last_answered: Value::Null,
            held_by_crossed: None,
            held_by_late: None,
            has_been_late: false,
        }
    }

    /// Lets each mode in turn send something first, change the honest `reply`, or withhold it.
    pub fn deliver(
        &mut self,
        wire: &mut Wire,
        era: Era,
        params: &Value,
        mut reply: Value,
    ) -> io::Result<()> {
        let mut active = self.modes.to_vec();
        active.retain(|_| self.random.as_mut().is_none_or(Rng::bool));
        let id = &reply["id"].clone();
        let token = &params["_meta"]["progressToken"];
        for mode in &active {
            match mode {
                Mode::Notify => notify(wire, era, token, 2)?,
                Mode::NotifyFlood => notify(wire, era, token, 17)?,
                Mode::Progress => progress(wire, token, 20)?,
                Mode::Stale => wire.send(era.add_required_fields(rpc::tool_result(
                    &self.last_answered,
                    "4",
                    false,
                )))?,
                Mode::StdoutLog => wire.send("Counting the words now...")?,
                Mode::StderrFlood => {
                    let _ = io::stderr().write_all("chatter\n".repeat(1 << 17).as_bytes());
                }
                Mode::ServerRequests if era == Era::Legacy => {
                    // Each side numbers its own requests, so the call's id is free for a ping.
                    wire.send(json!({"jsonrpc": "2.0", "id": id, "method": "ping"}))?;
                    wire.send(json!({"jsonrpc": "2.0", "id": format!("roots-{id}"), "method": "roots/list"}))?;
                }

                Mode::WrongId => reply["id"] = json!(if *id == 999 { 998 } else { 999 }),
                Mode::Oversized => pad(&mut reply),
                Mode::Image => {
                    if let Some(Value::Array(content)) = reply.pointer_mut("/result/content") {
                        content
                            .push(json!({"type": "image", "mimeType": "image/gif", "data": PIXEL}));
                    }
                }
                Mode::RpcError => {
                    reply = rpc::error(
                        &reply["id"],
                        rpc::INTERNAL_ERROR,
                        "scripted failure inside the server",
                    )
                }
                Mode::ToolError => {
                    reply = rpc::tool_result(&reply["id"], "scripted failure inside the tool", true)
                }

                Mode::Hang => return Ok(()),
                Mode::Endless => return wire.send_endlessly(),
                Mode::Disconnect => {
                    return Err(io::Error::other("scripted exit in the middle of a call"));
                }
                _ => {}
            }
        }
        self.release(wire, &active, era.add_required_fields(reply))
    }

    /// Sends the finished reply once or twice, or holds it back, as the active modes require.
    fn release(&mut self, wire: &mut Wire, active: &[Mode], reply: Value) -> io::Result<()> {
        let copies = if active.contains(&Mode::Duplicate) {
            2
        } else {
            1
        };
        if active.contains(&Mode::Late) && !self.has_been_late {
            self.held_by_late = Some(reply);
            self.has_been_late = true;
        } else if active.contains(&Mode::Crossed) && self.held_by_crossed.is_none() {
            self.held_by_crossed = Some((reply, copies));
        } else {
            for (reply, copies) in [(reply, copies)]
                .into_iter()
                .chain(self.held_by_crossed.take())
            {
                for _ in 0..copies {
                    self.send(wire, reply.clone())?;
                }
            }
        }
        Ok(())
    }

    /// Handles the cancellation of call `id`. If `crossed` is holding its reply, the reply is
    /// dropped, as the protocol asks. If `late` is holding it, it is sent now.
    pub fn cancel(&mut self, wire: &mut Wire, id: &Value) -> io::Result<()> {
        self.held_by_crossed
            .take_if(|(reply, _)| reply["id"] == *id);
        let held_by_late = self.held_by_late.take_if(|reply| reply["id"] == *id);
        held_by_late.map_or(Ok(()), |reply| self.send(wire, reply))
    }

    /// Sends a reply, and remembers its id for `stale`. That mode must reuse only an id that has
    /// been answered. No client could detect a false count under an id that it is still waiting
    /// for.
    pub fn send(&mut self, wire: &mut Wire, reply: Value) -> io::Result<()> {
        self.last_answered = reply["id"].clone();
        wire.send(reply)
    }
}

fn notify(wire: &mut Wire, era: Era, token: &Value, count: usize) -> io::Result<()> {
    // A modern server may not send log messages unasked.
    if era == Era::Modern {
        return progress(wire, token, count);
    }
    for step in 1..=count {
        wire.send(json!({
            "jsonrpc": "2.0",
            "method": "notifications/message",
            "params": {"level": "info", "data": format!("working: step {step} of {count}")},
        }))?;
    }
    Ok(())
}

fn progress(wire: &mut Wire, token: &Value, total: usize) -> io::Result<()> {
    if token.is_null() {
        return Ok(());
    }
    for step in 1..=total {
        wire.send(json!({
            "jsonrpc": "2.0",
            "method": "notifications/progress",
            "params": {"progressToken": token, "progress": step, "total": total},
        }))?;
    }
    Ok(())
}

/// Pads the reply to `OVERSIZED_BYTES`. It stays valid and true, so that its size is the only
/// reason to refuse it.
fn pad(reply: &mut Value) {
    let outcome = reply.get("result").map_or("error", |_| "result");
    reply[outcome]["padding"] = json!("");
    let shortfall = OVERSIZED_BYTES.saturating_sub(reply.to_string().len());
    reply[outcome]["padding"] = json!("x".repeat(shortfall));
}
