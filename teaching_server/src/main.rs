//! A scripted MCP server on stdio that misbehaves on request, and logs what it was asked to do.

mod faults;
mod linger;
mod mix;
mod options;
mod os;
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
    match Options::from_args() {
        Ok(Some(options)) => match serve(&options) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                diagnose(error);
                ExitCode::FAILURE
            }
        },
        Ok(None) => {
            let _ = io::stdout().write_all(options::help().as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            diagnose(format_args!("{error}. See teaching_server --help."));
            ExitCode::from(2)
        }
    }
}

fn serve(options: &Options) -> io::Result<()> {
    let ending = if options.modes.contains(&Mode::Crlf) {
        "\r\n"
    } else {
        "\n"
    };
    let wire = Wire::open(&options.log, ending)?;
    if let Some(seed) = options.seed {
        diagnose(format_args!(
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
        // A client that stops listening has ended the conversation, like one that stops talking.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => grandchild.map_or(Ok(()), linger::stay),
    }
}

/// Words for people go to stderr, because stdout belongs to the protocol.
fn diagnose(text: impl std::fmt::Display) {
    // One write keeps the line whole, and unlike eprintln! it can't panic on a closed pipe.
    let _ = io::stderr().write_all(format!("teaching_server: {text}\n").as_bytes());
}
