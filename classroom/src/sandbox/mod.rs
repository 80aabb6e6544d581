//! Confines submitted code while it compiles and while it runs. See `docs/sandbox.md`.

#[cfg(target_os = "linux")]
mod leftovers;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub mod other_user;
// Compiled as a submission is. It is a module in tests only so that the linters read it.
#[cfg(test)]
#[allow(dead_code)]
mod probe;
mod self_test;

pub use self_test::breaches;

use anyhow::{Context, Result, ensure};
use grader::{Exam, Grader, machine};
use std::path::Path;

const WAY_OUT: &str = "Nothing was graded. Use Linux 5.13 or newer with Landlock enabled, \
    or give --no-sandbox on a machine that you can throw away";

/// Makes `grader` confine all that it compiles and runs, and proves that it does.
/// `private` are the places that submitted code must not be able to read.
#[cfg(target_os = "linux")]
pub fn confine(grader: &mut Grader, private: &[&Path]) -> Result<()> {
    let sandbox = linux::Sandbox::new(&grader.toolchain)
        .map_err(|error| anyhow::anyhow!("there is no sandbox here: {error:#}. {WAY_OUT}"))?;
    for place in private
        .iter()
        .copied()
        .chain([grader.kit.root.as_path()])
        .chain(grader.kit.private_holdouts.as_deref())
    {
        ensure!(
            !sandbox.exposes(place),
            "{} is among the system files that submitted code may read. Move it elsewhere",
            place.display()
        );
    }
    grader.toolchain.launcher = std::sync::Arc::new(sandbox);
    let breaches = breaches(grader).map_err(|error| {
        if is_the_machines(&error) {
            return error.context("nothing was graded");
        }
        anyhow::anyhow!("the sandbox does not work here: {error:#}. {WAY_OUT}")
    })?;
    ensure!(
        breaches.is_empty(),
        "the sandbox does not hold here: test code could {}. {WAY_OUT}",
        breaches.join(", ")
    );
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn confine(_: &mut Grader, _: &[&Path]) -> Result<()> {
    anyhow::bail!("there is no sandbox for this system. {WAY_OUT}")
}

/// The sandbox if it works, and otherwise [`other_user`]. `results` is the file to be written.
pub fn confine_in_container(grader: &mut Grader, submission: &Path, results: &Path) -> Result<()> {
    let Err(lacking) = confine(grader, &[submission]) else {
        return Ok(());
    };
    if is_the_machines(&lacking) {
        return Err(lacking);
    }
    let cause = lacking.to_string().replace(WAY_OUT, "");
    #[cfg(target_os = "linux")]
    let second = other_user::confine(grader, submission, results);
    #[cfg(not(target_os = "linux"))]
    let second: Result<()> = Err(anyhow::anyhow!("{} is not on Linux", results.display()));
    second.map_err(|error| {
        if is_the_machines(&error) {
            return error.context("nothing was graded");
        }
        anyhow::anyhow!(
            "{cause}Nor can submitted code run as another user: {error:#}. Nothing was graded. \
             Choose an Ubuntu base image, which runs this as root. Or export again with \
             --no-sandbox, which lets submitted code read the holdouts and write its own results"
        )
    })?;
    eprintln!("Note: {cause}Submitted code runs as another user instead.");
    Ok(())
}

/// A full disk, say, is no reason to do without the sandbox.
fn is_the_machines(error: &anyhow::Error) -> bool {
    machine::is_fault_message(&format!("{error:#}"))
}

/// If right code fails here, every verdict of the batch would be wrong.
pub fn require_reference_passes(grader: &Grader, exam: &Exam) -> Result<()> {
    let reference = grader.reference(exam.lesson)?;
    let report = grader
        .grade(exam, &reference)
        .context("nothing was graded")?;
    let failure = report.first_failure();
    ensure!(
        failure.is_none(),
        "nothing was graded, because the reference answer itself fails {}. \
         If `check {} --solutions --holdouts` fails too, mend that case. If not, the sandbox is at fault",
        failure.map_or(String::new(), |check| format!(
            "`{}` ({})",
            check.name, check.message
        )),
        exam.lesson.key()
    );
    Ok(())
}
