//! `teaching_hostile`: the scenes of the Defend lesson, for teaching only.
//!
//! A scripted `server` wants the shop's secret, and a scripted `model` obeys whatever it reads. The
//! `host` between them has no defence but the learner's functions. The secret is in a scratch
//! `folder`. `scenes` has the scripts, and reports whether the secret got out.

mod folder;
mod host;
mod model;
mod scenes;
mod server;

use std::process::ExitCode;

const HELP: &str = "\
The scripted peers of the `defend` lesson. For teaching only.

A notebook starts this program, and it has no use by hand: see notebooks/defend.md. It opens no
socket. Its secret is made up, and its servers can open nothing outside one scratch folder.
";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let done = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--scene"] => mcp_lab::ipc::scene::serve(scenes::play),
        ["--server"] => server::serve(),
        ["--help" | "-h"] => {
            print!("{HELP}");
            Ok(())
        }
        _ => {
            eprint!("{HELP}");
            return ExitCode::from(2);
        }
    };
    done.inspect_err(|error| eprintln!("teaching_hostile: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
