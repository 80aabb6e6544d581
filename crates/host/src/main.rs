//! `policy-host`: the host that the `policy` notebook starts. People have no need to run it.

use std::process::ExitCode;

fn main() -> ExitCode {
    match host::bridge::serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            mcp_lab::log!("{error:#}");
            ExitCode::from(2)
        }
    }
}
