//! The command line.

use std::path::PathBuf;

use lexopt::prelude::*;

use crate::mix;
use crate::mode::{self, MODES, Mode};

pub struct Options {
    pub modes: Vec<Mode>,
    /// This is given only with `--mode random`.
    pub seed: Option<u64>,
    pub log: PathBuf,
    pub with_delivery: bool,
}

impl Options {
    /// Parses the command line. Returns `None` if it asks for the help.
    pub fn from_args() -> Result<Option<Self>, lexopt::Error> {
        let mut mode = None;
        let mut seed = None;
        let mut log = None;
        let mut with_delivery = false;
        let mut parser = lexopt::Parser::from_env();
        while let Some(arg) = parser.next()? {
            match arg {
                Long("mode") if mode.is_some() => return Err("give --mode only once".into()),
                Long("log") if log.is_some() => return Err("give --log only once".into()),
                Long("seed") if seed.is_some() => return Err("give --seed only once".into()),
                Long("mode") => mode = Some(parser.value()?.string()?),
                Long("seed") => seed = Some(parser.value()?.parse()?),
                Long("log") => log = Some(PathBuf::from(parser.value()?)),
                Long("with-delivery") => with_delivery = true,
                Long("help") | Short('h') => return Ok(None),
                _ => return Err(arg.unexpected()),
            }
        }
        let modes = match (mode.as_deref(), seed) {
            (None, _) => return Err("--mode is missing: try --mode normal".into()),
            (Some("random"), Some(seed)) => mix::modes(seed),
            (Some("random"), None) => return Err("--mode random needs a seed: try --seed 1".into()),
            (Some(_), Some(_)) => return Err("--seed goes only with --mode random".into()),
            (Some(names), None) => mode::parse_list(names)?,
        };
        Ok(Some(Self {
            modes,
            seed,
            log: log.ok_or("--log is missing: try --log calls.jsonl")?,
            with_delivery,
        }))
    }
}

pub fn help() -> String {
    let modes = MODES
        .map(|(_, name, what)| format!("  {name:<17}{what}\n"))
        .concat();
    format!(
        "\
A scripted MCP server. It speaks on stdin and stdout, a line of JSON a message, in revision
2025-06-18 unless a mode says otherwise.

Usage: teaching_server --mode MODE[,MODE...] --log FILE [--with-delivery]
       teaching_server --mode random --seed N --log FILE [--with-delivery]

Options:
  --mode MODE      how to behave, from the list below; several apply in the order given
  --seed N         which mix of modes `random` plays; the same seed replays it exactly
  --log FILE       append every tools/call to FILE, and every message to FILE.wire
  --with-delivery  offer record_delivery beside word_count and place_purchase
  -h, --help       print this help

Modes (\"the reply\" is the reply to a tools/call):
{modes}"
    )
}
