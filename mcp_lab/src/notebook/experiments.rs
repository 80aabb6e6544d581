//! Small experiments that need no connection.

use super::Lab;
use super::logs::{cut, in_reading_order};
use super::panel::{Panel, Piece, Tone};
use crate::prelude::{Value, json};
use crate::rules::{Frames, NoAnswer};
use crate::values::{FromJson, ToJson};
use std::process::Output;

const MAX_READS_SHOWN: usize = 200;

/// Each arrival's id next to the id that the client is waiting for.
pub fn arrivals_beside(arrivals: &[Value], awaited: u64) -> Panel {
    let row = |(message, position): (&Value, usize)| {
        let (id, relation) = match message.get("id") {
            None => ("none".into(), "no id, so it answers nobody"),
            Some(id) if id.as_u64() == Some(awaited) => (id.to_string(), "the same id"),
            Some(id) => (id.to_string(), "a different id"),
        };
        vec![
            Piece::prose(&position.to_string()),
            cut(&in_reading_order(message)),
            Piece::code(&id),
            Piece::code(&awaited.to_string()),
            Piece::prose(relation),
        ]
    };
    Panel::default().table(
        &["arrived", "message", "its id", "awaited", ""],
        arrivals.iter().zip(1..).map(row).collect(),
    )
}

/// What a finished child wrote to each of its two streams.
pub fn streams(output: &Output) -> Panel {
    let row = |name, bytes: &[u8]| {
        vec![
            Piece::prose(name),
            Piece::code(&String::from_utf8_lossy(bytes).replace('\n', "\\n\n")),
        ]
    };
    Panel::default().table(
        &["stream", "what the child wrote"],
        vec![row("stdout", &output.stdout), row("stderr", &output.stderr)],
    )
}

impl Lab {
    /// Runs the learner's `offer`, and records the case as evidence.
    pub fn offer(&self, tools: &[Value], allowed: &[&str]) -> Panel {
        self.companion.ran("lab.offer");
        let heading = format!(
            "`offer`, given {} tools and the allowlist `{allowed:?}`",
            tools.len()
        );
        self.trial(&heading, "offer", json!([tools, allowed]), |menu| {
            format!("{menu:#}")
        })
    }

    /// Runs the learner's `problems`, and records the case as evidence.
    pub fn problems(&self, schema: &Value, arguments: Value) -> Panel {
        self.companion.ran("lab.problems");
        let show = |returned: &Value| match Result::<Vec<String>, String>::from_json(returned) {
            Some(found) => format!("{found:?}"),
            None => returned.to_string(),
        };
        let panel = self.trial(
            &format!("`problems`, given `{arguments}`"),
            "problems",
            json!([schema, arguments]),
            show,
        );
        match schema.is_null() {
            true => panel.verdict(
                Tone::Bad,
                "The schema is null. Did the cell that fetches it connect?",
            ),
            false => panel,
        }
    }

    fn trial(
        &self,
        heading: &str,
        function: &str,
        arguments: Value,
        show: impl Fn(&Value) -> String,
    ) -> Panel {
        let panel = Panel::titled(heading);
        match self.run_own(function, arguments.clone()) {
            Ok(returned) => {
                let event = json!({"kind": "trial", "function": function, "arguments": arguments, "returned": returned});
                self.companion.record(event);
                panel.listing(&show(&returned))
            }
            Err(none) => panel.verdict(
                if none.unwritten {
                    Tone::Waiting
                } else {
                    Tone::Bad
                },
                &none.detail,
            ),
        }
    }

    fn run_own(&self, function: &str, arguments: Value) -> Result<Value, NoAnswer> {
        let mut reply = self.companion.call(function, arguments)?;
        let elsewhere = || NoAnswer {
            unwritten: false,
            detail: format!("`{function}` belongs to another unit."),
        };
        reply
            .get_mut("returned")
            .map(Value::take)
            .ok_or_else(elsewhere)
    }

    /// Hands `stream` to the learner's `split_frames` in reads of `read_size` bytes.
    pub fn feed(&self, stream: &[u8], read_size: usize, limit: usize) -> Panel {
        self.companion.ran("lab.feed");
        if read_size == 0 || limit == 0 || stream.len().div_ceil(read_size) > MAX_READS_SHOWN {
            let advice = format!(
                "Use a read size and a limit of 1 or more, and at most {MAX_READS_SHOWN} reads."
            );
            return Panel::default().verdict(Tone::Bad, &advice);
        }
        let literal = |bytes: &[u8]| format!("b\"{}\"", bytes.escape_ascii());
        let (mut buffer, mut rows) = (Vec::new(), Vec::new());
        for (read, number) in stream.chunks(read_size).zip(1..) {
            buffer.extend_from_slice(read);
            let mut row = vec![Piece::prose(&number.to_string()), cut(&literal(read))];
            let returned = self.run_own("split_frames", json!([buffer.to_json(), limit]));
            let stopped = match returned.map(|value| Result::<Frames, String>::from_json(&value)) {
                Ok(Some(Ok((frames, remainder)))) => {
                    let frames: Vec<String> = frames.iter().map(|frame| literal(frame)).collect();
                    row.extend([cut(&frames.join(", ")), cut(&literal(&remainder))]);
                    buffer = remainder;
                    rows.push(row);
                    continue;
                }
                Ok(refusal) => cut(&format!(
                    "Err({:?})",
                    refusal.and_then(Result::err).unwrap_or_default()
                )),
                Err(none) => Piece::prose(&none.detail),
            };
            row.extend([stopped, Piece::default()]);
            rows.push(row);
            break;
        }
        Panel::titled(&format!("Your `split_frames`, with a limit of {limit}"))
            .table(&["read", "bytes", "frames", "kept for the next read"], rows)
    }
}
