//! Confines submitted code while it compiles and while it runs. `docs/sandbox.md` has the rules.
//!
//! The engine starts `rustc` and each answer through a `Launcher`, and this module supplies two.
//! `linux` is the sandbox proper, built on Landlock and seccomp. `other_user` is a weaker fallback
//! for a container that has no Landlock. Kernels and containers differ, so neither is trusted until
//! `self_test` has shown that it stops what it should.

#[cfg(target_os = "linux")]
mod decoys;
#[cfg(target_os = "linux")]
mod leftovers;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub mod other_user;
// The self-test compiles this file as it would a submission. It is a module in test builds only so
// that rustfmt and clippy read it.
#[cfg(test)]
#[allow(dead_code)]
mod probe;
#[cfg(target_os = "linux")]
mod self_test;

#[cfg(target_os = "linux")]
pub use self_test::{breaches, breaches_in, breaches_with_ports};

use crate::interpreters::Interpreter;
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use grader::language::Language;
use grader::{Exam, Grader, machine};
use std::path::{Path, PathBuf};

const NO_SANDBOX_ADVICE: &str = "Nothing was graded. Use Linux 5.13 or newer with Landlock enabled, \
    or give --no-sandbox on a machine that you can throw away";
#[cfg(target_os = "linux")]
const NO_PORTS_ADVICE: &str = "Nothing was graded. Use another Linux machine or virtual machine, \
    or give --no-sandbox on one that you can throw away. docs/sandbox.md lists the causes";

/// How submitted code is confined. The self-test of each further language needs to know.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Confinement {
    /// These are the places that submitted code must not be able to read.
    Sandbox(Vec<PathBuf>),
    OtherUser,
    None,
}

impl Default for Confinement {
    fn default() -> Confinement {
        Confinement::Sandbox(Vec::new())
    }
}

impl Confinement {
    pub fn of(no_sandbox: bool, private: &[&Path]) -> Confinement {
        match no_sandbox {
            true => Confinement::None,
            false => Confinement::Sandbox(private.iter().map(PathBuf::from).collect()),
        }
    }

    /// Proves that a program in `language` is confined as well as one in Rust.
    #[cfg(target_os = "linux")]
    pub fn require_holds(
        &self,
        grader: &Grader,
        lesson: &Lesson,
        language: Language,
        interpreter: &Interpreter,
    ) -> Result<()> {
        match self {
            Confinement::None => return Ok(()),
            Confinement::OtherUser => {}
            Confinement::Sandbox(private) => {
                let kit = &grader.kit;
                let home = std::env::home_dir();
                for place in private
                    .iter()
                    .chain([&kit.root])
                    .chain(&kit.private_holdouts)
                    .chain(&home)
                {
                    ensure!(
                        !linux::is_among(place, &interpreter.reads),
                        "{language} needs to read a folder that holds {}, so it was not run",
                        place.display()
                    );
                }
            }
        }
        let find = || {
            let mut breaches = self.untolerated(breaches_in(grader, language)?, false);
            if lesson.network && breaches.is_empty() {
                breaches = self.untolerated(breaches_with_ports(grader, language)?, true);
            }
            anyhow::Ok(breaches)
        };
        let breaches =
            find().with_context(|| format!("the sandbox does not work for {language} here"))?;
        ensure!(
            breaches.is_empty(),
            "the sandbox does not hold for {language} here: test code could {}",
            breaches.join(", ")
        );
        Ok(())
    }

    /// If the lesson's programs are given ports, proves that they can use those and no others.
    #[cfg(target_os = "linux")]
    pub fn require_ports_hold(&self, grader: &Grader, lesson: &Lesson) -> Result<()> {
        if !lesson.network || matches!(self, Confinement::None) {
            return Ok(());
        }
        let cause = match breaches_with_ports(grader, Language::Rust)
            .map(|found| self.untolerated(found, true))
        {
            Ok(breaches) if breaches.is_empty() => return Ok(()),
            Ok(breaches) => format!("test code could {}", breaches.join(", ")),
            Err(error) if is_machine_fault(&error) => {
                return Err(error.context("nothing was graded"));
            }
            Err(error) => format!("{error:#}"),
        };
        anyhow::bail!(
            "lesson `{}` uses the network, and the sandbox cannot open only its ports here: {cause}. {NO_PORTS_ADVICE}",
            lesson.id
        )
    }

    #[cfg(target_os = "linux")]
    fn untolerated(&self, mut breaches: Vec<&'static str>, has_ports: bool) -> Vec<&'static str> {
        if matches!(self, Confinement::OtherUser) {
            breaches.retain(|action| !other_user::tolerates(action, has_ports));
        }
        breaches
    }

    /// Only `--no-sandbox` gets this far on a system that has no sandbox.
    #[cfg(not(target_os = "linux"))]
    pub fn require_holds(
        &self,
        _: &Grader,
        _: &Lesson,
        _: Language,
        _: &Interpreter,
    ) -> Result<()> {
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn require_ports_hold(&self, _: &Grader, _: &Lesson) -> Result<()> {
        Ok(())
    }
}

/// The address space that a whole program may have. Node reserves most of 1 GB before it starts.
#[cfg(target_os = "linux")]
fn program_megabytes(program: &Path) -> u64 {
    use crate::interpreters::Runtime;
    match Runtime::of_program(program) {
        Some((Runtime::Node, _)) => 2048,
        _ => 1024,
    }
}

/// Makes `grader` confine all that it compiles and runs, and proves that it does.
/// `private` are the places that submitted code must not be able to read.
#[cfg(target_os = "linux")]
pub fn confine(grader: &mut Grader, private: &[&Path]) -> Result<()> {
    let sandbox = linux::Sandbox::new(&grader.toolchain).map_err(|error| {
        anyhow::anyhow!("there is no sandbox here: {error:#}. {NO_SANDBOX_ADVICE}")
    })?;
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
        if is_machine_fault(&error) {
            return error.context("nothing was graded");
        }
        anyhow::anyhow!("the sandbox does not work here: {error:#}. {NO_SANDBOX_ADVICE}")
    })?;
    ensure!(
        breaches.is_empty(),
        "the sandbox does not hold here: test code could {}. {NO_SANDBOX_ADVICE}",
        breaches.join(", ")
    );
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn confine(_: &mut Grader, _: &[&Path]) -> Result<()> {
    anyhow::bail!("there is no sandbox for this system. {NO_SANDBOX_ADVICE}")
}

/// Uses the sandbox if it works here, and otherwise [`other_user`]. `results` is the file that the
/// caller is going to write.
pub(crate) fn confine_in_container(
    grader: &mut Grader,
    submission: &Path,
    results: &Path,
) -> Result<Confinement> {
    let Err(sandbox_error) = confine(grader, &[submission]) else {
        return Ok(Confinement::of(false, &[submission]));
    };
    if is_machine_fault(&sandbox_error) {
        return Err(sandbox_error);
    }
    let cause = sandbox_error.to_string().replace(NO_SANDBOX_ADVICE, "");
    #[cfg(target_os = "linux")]
    let fallback = other_user::confine(grader, submission, results);
    #[cfg(not(target_os = "linux"))]
    let fallback: Result<()> = Err(anyhow::anyhow!("{} is not on Linux", results.display()));
    fallback.map_err(|error| {
        if is_machine_fault(&error) {
            return error.context("nothing was graded");
        }
        anyhow::anyhow!(
            "{cause}Nor can submitted code run as another user: {error:#}. Nothing was graded. \
             Choose an Ubuntu base image, which runs this as root. Or export again with \
             --no-sandbox, which lets submitted code read the holdouts and write its own results"
        )
    })?;
    eprintln!("Note: {cause}Submitted code runs as another user instead.");
    Ok(Confinement::OtherUser)
}

/// A fault such as a full disk must not be taken for a sign that this machine has no sandbox.
fn is_machine_fault(error: &anyhow::Error) -> bool {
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
         If `check {} --solutions --holdouts` fails too, correct that case. If not, the sandbox is at fault",
        failure.map_or(String::new(), |check| format!(
            "`{}` ({})",
            check.name, check.message
        )),
        exam.lesson.key()
    );
    Ok(())
}
