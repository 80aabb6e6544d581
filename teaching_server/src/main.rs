//! A scripted MCP server on stdio that misbehaves on request, and logs what it was asked to do.
//!
//! Units A to C test a learner's client against it. `wire` reads, writes and logs each line.
//! `session` works out the correct reply to each request. For a `tools/call`, `faults` then
//! changes, delays or drops that reply, as the modes on the command line require.

mod faults;
mod linger;
mod mix;
mod options;
mod pages;
mod session;
mod wire;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use mode::Mode;
use options::Options;
use session::Session;
use teaching_server::{era, mode, rpc, tools};
use wire::Wire;

fn main() -> ExitCode {
    linger::stay_if_grandchild();
    match Options::from_args() {
        Ok(Some(options)) => match serve(&options) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                log(error);
                ExitCode::FAILURE
            }
        },
        Ok(None) => {
            let _ = io::stdout().write_all(options::help().as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            log(format_args!("{error}. See teaching_server --help."));
            ExitCode::from(2)
        }
    }
}

fn serve(options: &Options) -> io::Result<()> {
    let line_ending = if options.modes.contains(&Mode::Crlf) {
        "\r\n"
    } else {
        "\n"
    };
    let wire = Wire::open(&options.log, line_ending)?;
    if let Some(seed) = options.seed {
        log(format_args!(
            "seed {seed} mixes {}",
            mode::list(&options.modes)
        ));
    }
    if options.modes.contains(&Mode::SlowStart) {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    let lingering = options.modes.contains(&Mode::Lingering);
    let grandchild = lingering.then(|| linger::start(&options.log)).transpose()?;
    match Session::new(options, wire).run() {
        // A broken pipe is not an error. It means that the client has closed the connection.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => grandchild.map_or(Ok(()), linger::stay),
    }
}

/// Writes a message for people to stderr, because stdout may carry only protocol messages.
fn log(text: impl std::fmt::Display) {
    // One write keeps the line whole, and unlike eprintln! it can't panic on a closed pipe.
    let _ = io::stderr().write_all(format!("teaching_server: {text}\n").as_bytes());
}
