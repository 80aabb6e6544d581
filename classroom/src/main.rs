//! Runs one `classroom` command. The exit status is 2 if it could not finish.

use std::process::ExitCode;

fn main() -> ExitCode {
    match classroom::arguments::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("classroom: {error:#}");
            ExitCode::from(2)
        }
    }
}
