//! Unit B's experiments, which need no connection.

use super::Lab;
use super::logs::cut;
use super::panel::{Panel, Piece, Tone};
use crate::prelude::{Value, json};
use crate::rules::Frames;
use crate::values::{FromJson, ToJson};

const MAX_READS_SHOWN: usize = 200;

impl Lab {
    /// Runs the learner's `problems`, and records the case as evidence.
    pub fn problems(&self, schema: &Value, arguments: Value) -> Panel {
        self.companion.ran("lab.problems");
        let show = |returned: &Value| match Result::<Vec<String>, String>::from_json(returned) {
            Some(found) => format!("{found:?}"),
            None => returned.to_string(),
        };
        let panel = self.trial_shown_as(
            &format!("`problems`, given `{arguments}`"),
            "problems",
            json!([schema, arguments]),
            show,
        );
        if schema.is_null() {
            panel.verdict(
                Tone::Bad,
                "The schema is null. Did the cell that fetches it connect?",
            )
        } else {
            panel
        }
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
        let mut buffer = Vec::new();
        let mut rows = Vec::new();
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
