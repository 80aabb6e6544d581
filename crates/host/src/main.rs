//! `policy-host`: the program that plays the scene of the Policy lesson. The lesson's notebook
//! starts it, and talks to it on stdin and stdout. It is of no use on the command line.

mod scene;

use std::process::ExitCode;

fn main() -> ExitCode {
    if std::env::args_os().skip(1).ne(["--scene"]) {
        mcp_lab::log!("Only a notebook can use policy-host. See notebooks/policy.md.");
        return ExitCode::from(2);
    }
    match mcp_lab::ipc::scene::serve(scene::play) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            mcp_lab::log!("policy-host: {error}");
            ExitCode::FAILURE
        }
    }
}
