//! Grades one student's files, and turns whatever goes wrong into their outcome.

use super::Scripts;
use crate::evidence::{Evidence, HandIn};
use crate::examples::Examples;
use crate::intake::{
    Bundle, Choice, Download, NothingToGrade, StudentFiles, choose_file, choose_program, describe,
    list_briefly,
};
use crate::outcome::Outcome;
use crate::status::{Flag, GradeStatus, NeedsTeacher};
use anyhow::{Error, Result, anyhow};
use grader::course::{Lesson, file_name, program_folder};
use grader::language::COMPILES;
use grader::text::one_line;
use grader::{Exam, Grader, Kit, LessonReport, Submission, machine};

/// `check` has this much stack on its main thread, so deeply nested code fares the same in both.
const STACK_BYTES: usize = 8 << 20;

/// Picks the file that counts, and grades it. This fails only for a fault of the machine that came
/// before anything was known of the work. Any other fault is an outcome.
pub fn grade_bundle(
    grader: &Grader,
    exam: &Exam,
    scripts: &Scripts,
    bundle: &Bundle,
) -> Result<Outcome> {
    on_own_thread(|| Ok(choose_and_grade(grader, exam, scripts, bundle))).or_else(|error| {
        if machine::is_fault_message(&format!("{error:#}")) {
            return Err(error);
        }
        Ok(without_result(&error))
    })
}

fn without_result(error: &Error) -> Outcome {
    let status = match error.is::<NeedsTeacher>() {
        true => GradeStatus::NeedsTeacher,
        false => GradeStatus::GraderFault,
    };
    Outcome::ungraded(status, one_line(&format!("{error:#}"), 500))
}

/// Reads a student's files. The inner error means that they are over a limit. The outer one is a
/// fault of the machine, which must not be mistaken for a damaged or a refused upload.
pub fn read_bundle(download: &Download, files: &StudentFiles) -> Result<Result<Bundle>> {
    let bundle = on_own_thread(|| Bundle::read(download, files));
    let problems = match &bundle {
        Ok(bundle) => [&bundle.damaged[..], &bundle.refused].concat(),
        Err(limit) => vec![format!("{limit:#}")],
    };
    // What comes before the last colon is a file's name, which the student chose.
    let is_machine_fault = |problem: &&String| {
        let cause = problem.rsplit(": ").next();
        cause.is_some_and(machine::is_fault_message)
    };
    match problems.iter().find(is_machine_fault) {
        Some(problem) => Err(machine::fault(problem)),
        None => Ok(bundle),
    }
}

/// Runs `work` on a new thread. A panic then affects only one student, and the text that the Rust
/// tokenizer keeps for each thread is freed afterwards.
pub fn on_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        let done = worker.spawn_scoped(scope, work)?.join();
        done.unwrap_or_else(|_| Err(anyhow!("reading it crashed the grader")))
    })
}

/// Gathers the evidence in some files, without running any of them.
pub fn read_evidence(kit: &Kit, lesson: &Lesson, bundle: &Bundle) -> Evidence {
    let gather = |choice| Evidence::gather(&choice, bundle, kit, lesson);
    choose(kit, lesson, bundle).map(gather).unwrap_or_default()
}

/// If most of a download's work is for another lesson, returns the reason given for one student.
pub fn detect_wrong_download(
    kit: &Kit,
    lesson: &Lesson,
    download: &Download,
    students: &[StudentFiles],
) -> Option<String> {
    let mut right = 0;
    let mut wrong = Vec::new();
    for files in students {
        match on_own_thread(|| Ok(choose(kit, lesson, &Bundle::read(download, files)?).err())) {
            Ok(None) => right += 1,
            Ok(Some((GradeStatus::WrongLesson, reason))) => wrong.push(reason),
            _ => {}
        }
        // Stopping early saves reading the whole of a right download twice.
        if right > wrong.len() + 1 {
            return None;
        }
    }
    (wrong.len() > right.max(1)).then(|| wrong.swap_remove(0))
}

/// Picks the file or the folder that counts.
pub fn choose<'a>(
    kit: &Kit,
    lesson: &'a Lesson,
    bundle: &'a Bundle,
) -> Result<Choice<'a>, NothingToGrade> {
    // Several lessons have a `main.rs`, so only its hand-in can say which one it is for.
    let as_wrong_lesson = |hand_in: &HandIn| {
        let other = kit.course.lesson(&hand_in.lesson()?).ok()?;
        let reason = format!("this is {}, not {}", other.title, lesson.title);
        (other.id != lesson.id).then_some((GradeStatus::WrongLesson, reason))
    };
    let explained = |failure: NothingToGrade| {
        let hand_in = bundle
            .files
            .iter()
            .find_map(|file| HandIn::around(file, bundle));
        let hand_in = hand_in.filter(|_| failure.0 == GradeStatus::NoWork);
        hand_in
            .as_ref()
            .and_then(as_wrong_lesson)
            .unwrap_or(failure)
    };
    if lesson.package().is_none() {
        return choose_file(bundle, kit, lesson).map_err(explained);
    }
    let mut choice = choose_program(bundle, kit, lesson).map_err(explained)?;
    choice.hand_in = HandIn::above(choice.file, bundle);
    if let Some(wrong) = choice.hand_in.as_ref().and_then(as_wrong_lesson) {
        return Err(wrong);
    }
    let packed = choice.hand_in.as_ref().and_then(HandIn::last_event);
    choice.age.handed_in = packed.unwrap_or_default();
    Ok(choice)
}

/// A script that passes nothing here may only need a newer interpreter. A person decides if its record
/// says that it ran for its author, or if it has a syntax error and came with no record. The student
/// could have forged either, but that gets them only a person's attention.
fn require_it_loads_here(report: LessonReport, evidence: &Evidence) -> Result<LessonReport> {
    let (Some(runtime), Some(failure), 0) =
        (evidence.runtime, report.first_failure(), report.passed)
    else {
        return Ok(report);
    };
    let flags = evidence.flags(&report);
    let sign = if flags.iter().any(|(flag, _)| *flag == Flag::ClaimDisagrees) {
        "its record says that it passed checks, and here it passes none"
    } else if !evidence.has_claims() && failure.rule.as_deref() == Some(COMPILES) {
        "it cannot be loaded here"
    } else {
        return Ok(report);
    };
    let cause = report
        .errors
        .first()
        .map_or(&failure.message, |error| &error.message);
    Err(anyhow!(NeedsTeacher(format!(
        "{sign}, so it may need a newer {}: {cause}",
        runtime.title()
    ))))
}

/// The names of the starter's files that stand in for the student's, where the reference answer has
/// changed them. The student may have edited such a file too, and forgotten to send it.
fn files_not_sent(
    submission: &Submission,
    bundle: &Bundle,
    kit: &Kit,
    lesson: &Lesson,
) -> Vec<String> {
    let program = submission.folder.iter().filter(|_| lesson.has_manifest());
    let mut names = Vec::new();
    for (path, bytes) in program.flat_map(|folder| &folder.files) {
        let path = path.to_string_lossy();
        let worked = kit.reader()(&format!("{}/{path}", program_folder(&lesson.worked)));
        if worked.is_some_and(|worked| worked != *bytes)
            && kit.is_starter(lesson, &path, bytes)
            && !bundle
                .files
                .iter()
                .any(|sent| kit.is_starter(lesson, &path, &sent.bytes))
        {
            names.push(file_name(&path).into());
        }
    }
    names
}

fn choose_and_grade(grader: &Grader, exam: &Exam, scripts: &Scripts, bundle: &Bundle) -> Outcome {
    let choice = match choose(&grader.kit, exam.lesson, bundle) {
        Ok(choice) => choice,
        Err((status, reason)) => return Outcome::ungraded(status, reason),
    };
    let evidence = Evidence::gather(&choice, bundle, &grader.kit, exam.lesson);
    let path = one_line(&choice.file.path, 150);
    let mut flags = Vec::new();
    let graded = match &choice.question {
        Some(question) => Err(anyhow!(NeedsTeacher(question.clone()))),
        None => scripts.grade(grader, exam, &choice.submission, &mut flags),
    };
    let mut report = match graded.and_then(|report| require_it_loads_here(report, &evidence)) {
        Ok(report) => report,
        // The age and the evidence are kept even so. They decide what this work replaces, and
        // whether earlier scores are about it.
        Err(error) => {
            return Outcome {
                file: path,
                evidence,
                age: choice.age,
                ..without_result(&error)
            };
        }
    };
    let file = describe(choice.file);
    flags.extend(evidence.flags(&report));
    let broken = report.whole_file_error.take();
    flags.extend(broken.map(|error| (Flag::DoesNotBuild, one_line(&error.message, 300))));
    if !choice.passed_over.is_empty() {
        flags.push((
            Flag::SeveralAttempts,
            format!("{file} counted, not {}", list_briefly(&choice.passed_over)),
        ));
    }
    let skipped = [&bundle.refused[..], &choice.skipped].concat();
    if !skipped.is_empty() {
        flags.push((Flag::FilesSkipped, list_briefly(&skipped)));
    }
    let not_sent = files_not_sent(&choice.submission, bundle, &grader.kit, exam.lesson);
    if !not_sent.is_empty() && !report.complete() {
        flags.push((Flag::FileNotSent, list_briefly(&not_sent)));
    }
    // Code that doesn't compile earns a verdict, but its row should still say why.
    let reason = report.errors.first().map_or(String::new(), |error| {
        one_line(
            &format!("{}: {}", error.exercises.join(", "), error.message),
            300,
        )
    });
    Outcome {
        status: if report.complete() {
            GradeStatus::Passed
        } else {
            GradeStatus::Failed
        },
        reason,
        file: path,
        flags,
        report: Some(report),
        examples: Some(Examples::of(grader, exam, &choice, bundle)),
        evidence,
        age: choice.age,
        ..Outcome::default()
    }
}
