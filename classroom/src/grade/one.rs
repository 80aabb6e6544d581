//! One student's files, to their outcome.

use crate::evidence::{Evidence, HandIn};
use crate::intake::{
    Bundle, Choice, Download, StudentFiles, choose, choose_program, describe, listed,
};
use crate::outcome::Outcome;
use crate::status::{Flag, GradeStatus};
use anyhow::{Error, Result, anyhow};
use grader::course::Lesson;
use grader::text::one_line;
use grader::{Exam, Grader, Kit, machine};

/// What `check` has on its main thread.
const STACK_BYTES: usize = 8 << 20;

/// An error is a fault of the machine that came before anything was known of the work.
pub fn assess(grader: &Grader, exam: &Exam, bundle: &Bundle) -> Result<Outcome> {
    caught(|| Ok(graded(grader, exam, bundle))).or_else(|error| {
        if machine::is_fault_message(&format!("{error:#}")) {
            return Err(error);
        }
        Ok(fault(&error))
    })
}

fn fault(error: &Error) -> Outcome {
    Outcome::ungraded(
        GradeStatus::GraderFault,
        one_line(&format!("{error:#}"), 300),
    )
}

/// The inner error is a limit that the files passed. The outer one is a fault of the machine, which
/// must not pass for a damaged or a refused upload.
pub fn gather(download: &Download, files: &StudentFiles) -> Result<Result<Bundle>> {
    let bundle = caught(|| Bundle::gather(download, files));
    let troubles = match &bundle {
        Ok(bundle) => [&bundle.damaged[..], &bundle.refused].concat(),
        Err(limit) => vec![format!("{limit:#}")],
    };
    // What comes before the last colon is a file's name, which the student chose.
    let is_the_machines = |trouble: &&String| {
        let cause = trouble.rsplit(": ").next();
        cause.is_some_and(machine::is_fault_message)
    };
    match troubles.iter().find(is_the_machines) {
        Some(trouble) => Err(machine::fault(trouble)),
        None => Ok(bundle),
    }
}

/// On a thread of its own, which contains a panic, and frees the text that the Rust tokenizer
/// would otherwise keep for as long as the thread lived.
pub fn caught<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        let done = worker.spawn_scoped(scope, work)?.join();
        done.unwrap_or_else(|_| Err(anyhow!("reading it crashed the grader")))
    })
}

/// What there is to read in some files, none of which is run.
pub fn read_evidence(kit: &Kit, lesson: &Lesson, bundle: &Bundle) -> Evidence {
    let gather = |choice| Evidence::gather(&choice, bundle, kit, lesson);
    chosen(kit, lesson, bundle).map(gather).unwrap_or_default()
}

/// The reason given for one of them, if most of a download's work is for another lesson.
pub fn wrong_download(
    kit: &Kit,
    lesson: &Lesson,
    download: &Download,
    students: &[StudentFiles],
) -> Option<String> {
    let mut right = 0;
    let mut wrong = Vec::new();
    for files in students {
        match caught(|| Ok(chosen(kit, lesson, &Bundle::gather(download, files)?).err())) {
            Ok(None) => right += 1,
            Ok(Some((GradeStatus::WrongLesson, reason))) => wrong.push(reason),
            _ => {}
        }
        // The right download isn't read twice.
        if right > wrong.len() + 1 {
            return None;
        }
    }
    (wrong.len() > right.max(1)).then(|| wrong.swap_remove(0))
}

fn chosen<'a>(
    kit: &Kit,
    lesson: &'a Lesson,
    bundle: &'a Bundle,
) -> Result<Choice<'a>, (GradeStatus, String)> {
    // Several lessons have a `main.rs`, so only its hand-in can say which one it is for.
    let for_another = |hand_in: &HandIn| {
        let other = kit.course.lesson(&hand_in.lesson()?).ok()?;
        let reason = format!("this is {}, not {}", other.title, lesson.title);
        (other.id != lesson.id).then_some((GradeStatus::WrongLesson, reason))
    };
    let explained = |failure: (GradeStatus, String)| {
        let hand_in = bundle
            .files
            .iter()
            .find_map(|file| HandIn::around(file, bundle));
        let hand_in = hand_in.filter(|_| failure.0 == GradeStatus::NoWork);
        hand_in.as_ref().and_then(for_another).unwrap_or(failure)
    };
    if lesson.package().is_none() {
        return choose(bundle, kit, lesson).map_err(explained);
    }
    let mut choice = choose_program(bundle, kit, lesson).map_err(explained)?;
    choice.hand_in = HandIn::above(choice.file, bundle);
    if let Some(wrong) = choice.hand_in.as_ref().and_then(for_another) {
        return Err(wrong);
    }
    let packed = choice.hand_in.as_ref().and_then(HandIn::last_event);
    choice.age.handed_in = packed.unwrap_or_default();
    Ok(choice)
}

fn graded(grader: &Grader, exam: &Exam, bundle: &Bundle) -> Outcome {
    let choice = match chosen(&grader.kit, exam.lesson, bundle) {
        Ok(choice) => choice,
        Err((status, reason)) => return Outcome::ungraded(status, reason),
    };
    let evidence = Evidence::gather(&choice, bundle, &grader.kit, exam.lesson);
    let path = one_line(&choice.file.path, 150);
    let mut report = match grader.grade(exam, &choice.submission) {
        Ok(report) => report,
        // Its age and its code decide what it replaces, and whether earlier scores are about it.
        Err(error) => {
            return Outcome {
                file: path,
                evidence,
                age: choice.age,
                ..fault(&error)
            };
        }
    };
    let file = describe(choice.file);
    let mut flags = evidence.flags(&report);
    let broken = report.whole_file_error.take();
    flags.extend(broken.map(|error| (Flag::DoesNotBuild, one_line(&error.message, 300))));
    if !choice.passed_over.is_empty() {
        flags.push((
            Flag::SeveralAttempts,
            format!("{file} counted, not {}", listed(&choice.passed_over)),
        ));
    }
    let skipped = [&bundle.refused[..], &choice.unreadable].concat();
    if !skipped.is_empty() {
        flags.push((Flag::FilesSkipped, listed(&skipped)));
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
        evidence,
        age: choice.age,
        ..Outcome::default()
    }
}
