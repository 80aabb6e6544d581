//! `cargo xtask test windows`: runs the tests in `tests/windows/`, on Windows or else under Wine.

use super::workspace::Workspace;
use anyhow::Result;

pub fn test() -> Result<()> {
    let mut tests = Workspace::read()?.cargo("test");
    tests.args(["--test=windows", "--", "--include-ignored"]);
    on_windows(|| testkit::run(&mut tests))
}

#[cfg(windows)]
fn on_windows(work: impl FnOnce() -> Result<()>) -> Result<()> {
    work()
}

#[cfg(target_os = "linux")]
fn on_windows(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let wine = testkit::wine::Wine::install()?;
    let outcome = work();
    wine.stop()?;
    println!("For a Windows prompt, run: {}", wine.shell_command());
    outcome
}

#[cfg(not(any(windows, target_os = "linux")))]
fn on_windows(_: impl FnOnce() -> Result<()>) -> Result<()> {
    anyhow::bail!("this step needs Windows, or Linux for Wine")
}
