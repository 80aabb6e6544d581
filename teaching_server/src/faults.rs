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

/// No fault looks at a clock, so the same input always gets the same output.
pub struct Faults<'a> {
    modes: &'a [Mode],
    /// In a random mix, decides which calls each mode strikes.
    chance: Option<Rng>,
    last_answered: Value,
    /// The reply that `crossed` holds, and how many copies of it are due.
    overtaken: Option<(Value, usize)>,
    /// The reply that `late` holds.
    overdue: Option<Value>,
    has_been_late: bool,
}

impl<'a> Faults<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            modes: &options.modes,
            chance: options.seed.map(|seed| Rng::with_seed(!seed)),
            last_answered: Value::Null,
            overtaken: None,
            overdue: None,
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
        let mut striking = self.modes.to_vec();
        striking.retain(|_| self.chance.as_mut().is_none_or(Rng::bool));
        let id = &reply["id"].clone();
        let token = &params["_meta"]["progressToken"];
        for mode in &striking {
            match mode {
                Mode::Notify => notify(wire, era, token, 2)?,
                Mode::NotifyFlood => notify(wire, era, token, 17)?,
                Mode::Progress => progress(wire, token, 20)?,
                Mode::Stale => {
                    wire.send(era.dress(rpc::tool_result(&self.last_answered, "4", false)))?
                }
                Mode::StdoutLog => wire.send("Counting the words now...")?,
                Mode::StderrFlood => {
                    drop(io::stderr().write_all("chatter\n".repeat(1 << 17).as_bytes()))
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
        self.release(wire, &striking, era.dress(reply))
    }

    /// When the finished reply goes out, and how often.
    fn release(&mut self, wire: &mut Wire, striking: &[Mode], reply: Value) -> io::Result<()> {
        let copies = 1 + usize::from(striking.contains(&Mode::Duplicate));
        if striking.contains(&Mode::Late) && !self.has_been_late {
            (self.overdue, self.has_been_late) = (Some(reply), true);
        } else if striking.contains(&Mode::Crossed) && self.overtaken.is_none() {
            self.overtaken = Some((reply, copies));
        } else {
            for (reply, copies) in [(reply, copies)].into_iter().chain(self.overtaken.take()) {
                (0..copies).try_for_each(|_| self.send(wire, reply.clone()))?;
            }
        }
        Ok(())
    }

    /// A held reply is dropped, as the protocol asks, unless `late` holds it.
    pub fn cancel(&mut self, wire: &mut Wire, id: &Value) -> io::Result<()> {
        self.overtaken.take_if(|(reply, _)| reply["id"] == *id);
        let overdue = self.overdue.take_if(|reply| reply["id"] == *id);
        overdue.map_or(Ok(()), |reply| self.send(wire, reply))
    }

    /// `stale` repeats only an id that went out here. A false count under an id that is still
    /// awaited would be a lie, which no client could detect.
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
    (1..=count).try_for_each(|step| {
        wire.send(json!({
            "jsonrpc": "2.0",
            "method": "notifications/message",
            "params": {"level": "info", "data": format!("working: step {step} of {count}")},
        }))
    })
}

fn progress(wire: &mut Wire, token: &Value, total: usize) -> io::Result<()> {
    (1..=total)
        .filter(|_| !token.is_null())
        .try_for_each(|step| {
            wire.send(json!({
                "jsonrpc": "2.0",
                "method": "notifications/progress",
                "params": {"progressToken": token, "progress": step, "total": total},
            }))
        })
}

/// The reply stays valid and true, so that its size is the only reason to refuse it.
fn pad(reply: &mut Value) {
    let outcome = reply.get("result").map_or("error", |_| "result");
    reply[outcome]["padding"] = json!("");
    let shortfall = OVERSIZED_BYTES.saturating_sub(reply.to_string().len());
    reply[outcome]["padding"] = json!("x".repeat(shortfall));
}
