//! Grades a program that needs Python or Node, or else says what it needs from the teacher.
//!
//! A failure becomes a mark only after the other causes have been ruled out: an interpreter that is
//! missing, a package that is missing, and an interpreter that fails the kit's own answer too.

use super::pace;
use crate::intake::Bundle;
use crate::interpreters::{Interpreter, Runtime, missing_imports, prepare};
use crate::sandbox::Confinement;
use crate::script::{Import, Imports};
use crate::status::{Flag, NeedsTeacher};
use anyhow::{Result, anyhow, bail};
use grader::course::Lesson;
use grader::language::{Language, Start};
use grader::source::Folder;
use grader::text::one_line;
use grader::{Exam, Grader, LessonReport, Status, Submission, machine};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The result of a test that is made once for each language. The index is the `Language`.
type Proofs = [OnceLock<Result<(), String>>; Language::ALL.len()];
/// The imports that an interpreter is asked about.
type Question = (Language, BTreeSet<Import>);

/// Each test is made only when a submission first needs it, so a class in Rust pays for none.
#[derive(Default)]
pub struct Scripts {
    confinement: Confinement,
    sandbox_holds: Proofs,
    reference_passes: Proofs,
    /// Most of a class has the same imports, and asking about an SDK's takes seconds.
    missing: Mutex<BTreeMap<Question, Vec<Import>>>,
}

impl Scripts {
    pub fn new(confinement: Confinement) -> Scripts {
        Scripts {
            confinement,
            ..Scripts::default()
        }
    }

    /// Grades a submission in any language, and adds to `flags`. The error may be a [`NeedsTeacher`].
    pub fn grade(
        &self,
        grader: &Grader,
        exam: &Exam,
        submission: &Submission,
        flags: &mut Vec<(Flag, String)>,
    ) -> Result<LessonReport> {
        let Some((folder, language, runtime)) = as_script(submission) else {
            return grader.grade(exam, submission);
        };
        let interpreter = self.confined_interpreter(grader, exam.lesson, language, runtime)?;
        let named = format!("{} {}", runtime.title(), interpreter.version);
        let mut report = grade_unless_crowded(grader, exam, submission)?;
        if report.complete() {
            return Ok(report);
        }

        let missing = self.missing_imports(grader, language, folder)?;
        let packages_advice = advice_on_packages(grader, exam.lesson, runtime);
        let names: BTreeSet<String> = missing
            .iter()
            .map(|one| one_line(&one.module, 50))
            .collect();
        let names = names.into_iter().collect::<Vec<_>>().join("`, `");
        if missing
            .iter()
            .any(|import| !import.is_optional || report.passed == 0)
        {
            bail!(NeedsTeacher(format!(
                "it imports `{names}`, which neither {named} nor the submission has. {packages_advice}To allow a \
                 package, run `classroom prepare {} PACKAGE`. If it is a file that the student left \
                 out, ask them for it",
                runtime.key()
            )));
        } else if !missing.is_empty() {
            flags.push((Flag::MissingImport, format!("it ran without `{names}`")));
        }
        let with_answer = exam.lesson.languages.keys().copied();
        let mut with_answer = with_answer.filter(|other| other.mixes_with(language));
        if let Some(other) = with_answer.find(|other| interpreter_for(*other, runtime).is_ok()) {
            let advice = packages_advice + &advice_on(runtime);
            prove_once(&self.reference_passes, other, &advice, || {
                require_reference_passes(grader, exam, other, &named)
            })?;
        }
        // Code that is right on a newer interpreter can be a syntax error on this one.
        for error in &mut report.errors {
            error.message += &format!(" [{named}]");
        }
        Ok(report)
    }

    /// For a caller that runs a submission without grading it. It fails unless this machine has an
    /// interpreter for the program, and can confine it.
    pub fn require_ready(
        &self,
        grader: &Grader,
        lesson: &Lesson,
        submission: &Submission,
    ) -> Result<()> {
        if let Some((_, language, runtime)) = as_script(submission) {
            self.confined_interpreter(grader, lesson, language, runtime)?;
        }
        Ok(())
    }

    fn confined_interpreter(
        &self,
        grader: &Grader,
        lesson: &Lesson,
        language: Language,
        runtime: Runtime,
    ) -> Result<&'static Interpreter> {
        let interpreter = interpreter_for(language, runtime)?;
        prove_once(&self.sandbox_holds, language, &advice_on(runtime), || {
            self.confinement
                .require_holds(grader, lesson, language, interpreter)
        })?;
        Ok(interpreter)
    }

    fn missing_imports(
        &self,
        grader: &Grader,
        language: Language,
        folder: &Folder,
    ) -> Result<Vec<Import>> {
        let files = folder.files.iter();
        let files = files.filter_map(|(path, bytes)| Some((path.to_str()?, &bytes[..])));
        let main = folder.main.to_str().unwrap_or_default();
        let question = (language, Imports::of(main, &files.collect()).outside);
        let known = || self.missing.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(missing) = known().get(&question) {
            return Ok(missing.clone());
        }
        let missing = missing_imports(grader, language, question.1.clone())?;
        known().insert(question, missing.clone());
        Ok(missing)
    }
}

/// A digest of the interpreters that these files could need. A change to one has them graded again.
pub fn stamp(lesson: &Lesson, bundle: &Bundle) -> String {
    let files = bundle.files.iter().filter(|_| lesson.has_manifest());
    let runtimes: BTreeSet<Runtime> = files.filter_map(|file| file.runtime()).collect();
    let found = runtimes.into_iter().flat_map(Runtime::interpreter);
    found
        .map(|interpreter| interpreter.stamp.as_str())
        .collect()
}

/// A driver's deadlines go by the clock, and an interpreter that gets little of a processor can miss
/// them while it only loads. So on such a machine, a timeout is no verdict.
fn grade_unless_crowded(
    grader: &Grader,
    exam: &Exam,
    submission: &Submission,
) -> Result<LessonReport> {
    let (report, was_crowded) = pace::noting_crowding(|| grader.grade(exam, submission));
    let report = report?;
    if was_crowded
        && report
            .checks
            .iter()
            .any(|check| check.status == Status::TimedOut)
    {
        return Err(machine::too_busy());
    }
    Ok(report)
}

fn as_script(submission: &Submission) -> Option<(&Folder, Language, Runtime)> {
    let folder = submission.folder.as_ref()?;
    match folder.start {
        Start::Script { language, .. } => Some((folder, language, Runtime::of(language)?)),
        _ => None,
    }
}

fn interpreter_for(language: Language, runtime: Runtime) -> Result<&'static Interpreter> {
    let (cause, wanted) = match runtime.interpreter() {
        Ok(node) if language == Language::TypeScript && !node.strips_types => (
            format!("Node {} cannot run that", node.version),
            "Node 22.18 or later",
        ),
        Ok(interpreter) => return Ok(interpreter),
        Err(cause) => (cause.clone(), runtime.title()),
    };
    bail!(NeedsTeacher(format!(
        "it is in {language}, and {cause}. Install {wanted}, and run `classroom prepare {} --with PROGRAM`",
        runtime.key()
    )))
}

fn advice_on(runtime: Runtime) -> String {
    format!(
        "To use another {}, run `classroom prepare {} --with PROGRAM`",
        runtime.title(),
        runtime.key()
    )
}

/// A package's name may differ from its import's, and a guess could install a stranger's package.
fn advice_on_packages(grader: &Grader, lesson: &Lesson, runtime: Runtime) -> String {
    let needed = prepare::needed_by(&grader.kit, lesson, runtime);
    match needed.is_empty() {
        true => String::new(),
        false => format!(
            "If you have not run `classroom prepare {} '{}'`, this lesson needs that. ",
            runtime.key(),
            needed.join("' '")
        ),
    }
}

fn prove_once(
    proofs: &Proofs,
    language: Language,
    advice: &str,
    prove: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let proof =
        proofs[language as usize].get_or_init(|| prove().map_err(|error| format!("{error:#}")));
    proof
        .clone()
        .map_err(|cause| match machine::is_fault_message(&cause) {
            true => anyhow!(cause),
            false => anyhow!(NeedsTeacher(format!("{cause}. {advice}"))),
        })
}

fn require_reference_passes(
    grader: &Grader,
    exam: &Exam,
    language: Language,
    named: &str,
) -> Result<()> {
    let report = grade_unless_crowded(grader, exam, &grader.reference_in(exam.lesson, language)?)?;
    match report.first_failure() {
        Some(check) => bail!(
            "the kit's own answer in {language} fails `{}` on {named} ({})",
            check.name,
            one_line(&check.message, 100)
        ),
        None => Ok(()),
    }
}
