//! Reads one line at a time, and never looks further for its end than the limit.

use std::io::{BufRead, Read};

pub(super) struct Lines<'a> {
    unread: &'a [u8],
    limit: usize,
}

impl<'a> Lines<'a> {
    /// Reads lines from `unread`. A line's newline counts towards the `limit`.
    pub(super) fn new(unread: &'a [u8], limit: usize) -> Self {
        Self { unread, limit }
    }

    pub(super) fn unread(&self) -> &'a [u8] {
        self.unread
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Vec<u8>, String>;

    /// Returns `None` when the next line needs more bytes.
    fn next(&mut self) -> Option<Self::Item> {
        let mut line = Vec::new();
        let limit = self.limit;
        let count = self
            .unread
            .take(limit as u64)
            .read_until(b'\n', &mut line)
            .ok()?;
        if line.pop() == Some(b'\n') {
            self.unread = &self.unread[count..];
            return Some(Ok(line));
        }
        (count == limit).then(|| Err(format!("a line is over the limit of {limit} bytes")))
    }
}
