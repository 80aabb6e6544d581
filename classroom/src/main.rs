//! Runs one `classroom` command. The exit status is 2 if it could not finish.

use std::process::ExitCode;

fn main() -> ExitCode {
    grader::os::enable_colours();
    match grader::os::with_usual_stack(classroom::arguments::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("classroom: {error:#}");
            ExitCode::from(2)
        }
    }
}
