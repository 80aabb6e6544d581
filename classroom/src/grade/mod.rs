//! `classroom grade`: every student in a download, on all cores, taking up where it left off.

mod baseline;
mod batch;
mod one;
mod resubmission;
mod summary;

pub use baseline::Baseline;
pub use one::{assess, gather, read_evidence};

use crate::intake::{self, Download};
use crate::marks::attempts;
use crate::status::GradeStatus;
use crate::store::{CHECKS, Store};
use crate::{sandbox, sheet};
use anyhow::{Context, Result, anyhow, bail, ensure};
use batch::Batch;
use grader::course::Lesson;
use grader::text::checksum;
use grader::{Exam, Grader, Kit, Options, machine};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, PoisonError};

#[derive(clap::Args)]
pub struct Request {
    pub lesson: String,
    #[arg(value_name = "PATH")]
    pub download: PathBuf,
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// How many at once [default: one a core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Let this work replace newer work that DIR has, even if it is for another lesson
    #[arg(long)]
    pub even_if_older: bool,
    #[command(flatten)]
    pub checking: Checking,
}

#[derive(clap::Args)]
pub struct Checking {
    /// Grade the lesson's stretch task
    #[arg(long)]
    pub stretch: bool,
    /// Pick other seeded holdouts. A class's folder remembers this
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Your own holdouts, in place of the kit's. A class's folder remembers this
    #[arg(long, value_name = "DIR")]
    pub holdouts_dir: Option<PathBuf>,
    /// Run submitted code unconfined
    #[arg(long)]
    pub no_sandbox: bool,
}

pub fn run(request: &Request) -> Result<()> {
    let Request {
        download: path,
        out,
        checking,
        ..
    } = request;
    let mut kit = Kit::find()?;
    let lesson_id = kit
        .course
        .lesson(&request.lesson)?
        .or_stretch(checking.stretch)?
        .key();
    let (download, entries) = Download::open(path)?;
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let students =
        intake::split_by_student(&download, entries, &title, kit.course.lesson(&lesson_id)?);
    ensure!(
        !students.is_empty(),
        "{} has no submissions in it",
        path.display()
    );
    if !request.even_if_older
        && let Some(reason) =
            one::wrong_download(&kit, kit.course.lesson(&lesson_id)?, &download, &students)
    {
        bail!(
            "most of {} is not work for lesson `{lesson_id}`, so nothing was changed. Check the lesson and \
             the download, or add --even-if-older to grade it anyway. For one student: {reason}",
            path.display()
        );
    }
    let _turn = claim(out, path)?;
    let store = Store::open_or_create(&kit, out, &lesson_id)?;
    // Late work must meet the same holdouts, even if the options aren't typed again.
    let given = checking
        .holdouts_dir
        .as_ref()
        .map(std::path::absolute)
        .transpose()?;
    kit.private_holdouts = given.or(store.setting("holdouts")?.map(PathBuf::from));
    let grader = confined_grader(kit, checking.no_sandbox, &[path, out])?;
    let seed = checking
        .seed
        .or(store.setting("seed")?.and_then(|seed| seed.parse().ok()))
        .unwrap_or(0);
    let exam = proven_exam(&grader, &lesson_id, seed)?;
    store.set("seed", &seed.to_string())?;
    if let Some(folder) = &grader.kit.private_holdouts {
        store.set("holdouts", &folder.to_string_lossy())?;
    }
    let baseline = Baseline::of(&grader, &exam)?;
    store.set(CHECKS, &baseline.version)?;
    attempts::record_before_grading(&store)?;
    let students = store.enrol(students)?;

    let batch = Batch {
        stamp: stamp(&grader, &exam, &baseline, checking.no_sandbox),
        baseline,
        path: std::path::absolute(path)?,
        grader: &grader,
        exam: &exam,
        download,
        store: Mutex::new(store),
        even_if_older: request.even_if_older,
        unchanged: AtomicUsize::new(0),
        older: Mutex::default(),
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    batch.grade_all(&students, request.jobs.unwrap_or(cores))?;
    let store = batch
        .store
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    attempts::record_after_grading(&store)?;
    let rows = store
        .rows()?
        .map(|row| Ok(sheet::results(&row?, exam.lesson)));
    let header = Ok(sheet::result_columns(exam.lesson));
    sheet::write(&out.join("grades.csv"), [header].into_iter().chain(rows))?;
    summary::print(
        &store,
        exam.lesson,
        out,
        students.len(),
        batch.unchanged.into_inner(),
        (batch.older.into_inner()).unwrap_or_else(PoisonError::into_inner),
    )?;
    require_no_machine_fault(&store)
}

/// The other results are stored, but the command has not done its job.
fn require_no_machine_fault(store: &Store) -> Result<()> {
    let mut waiting = 0;
    for row in store.rows()? {
        let outcome = row?.outcome;
        let is_fault = outcome.status == GradeStatus::GraderFault;
        waiting += usize::from(is_fault && machine::is_fault_message(&outcome.reason));
    }
    ensure!(
        waiting == 0,
        "a fault of this machine has left {waiting} of the students without a result. \
         Mend it, and grade their work again"
    );
    Ok(())
}

pub fn confined_grader(kit: Kit, no_sandbox: bool, private: &[&Path]) -> Result<Grader> {
    let mut grader = Grader::new(kit)?;
    match no_sandbox {
        true => eprintln!("Warning: with --no-sandbox, submitted code can do whatever you can."),
        false => sandbox::confine(&mut grader, private)?,
    }
    Ok(grader)
}

/// The visible checks and the holdouts, which the reference answer has just passed.
pub fn proven_exam<'a>(grader: &'a Grader, lesson: &str, seed: u64) -> Result<Exam<'a>> {
    let options = Options {
        holdouts: true,
        seed,
        partial_credit: true,
        ..Options::default()
    };
    let exam = grader.exam(grader.kit.course.lesson(lesson)?, &options)?;
    note_public_holdouts(&grader.kit, exam.lesson);
    sandbox::require_reference_passes(grader, &exam)?;
    Ok(exam)
}

/// A teacher who gives a folder of their own may take it for the whole exam.
pub fn note_public_holdouts(kit: &Kit, lesson: &Lesson) {
    let names = kit.with_public_holdouts(lesson);
    if !names.is_empty() {
        eprintln!(
            "Note: your holdouts have nothing for `{}`, so the kit's public ones are used there.",
            names.join("`, `")
        );
    }
}

/// Makes the folder, and keeps a second `classroom grade` out of it.
fn claim(out: &Path, download: &Path) -> Result<fs::File> {
    let shown = out.display();
    let existing = std::path::absolute(out)?
        .ancestors()
        .find_map(|folder| folder.canonicalize().ok());
    ensure!(
        !existing.is_some_and(|folder| download
            .canonicalize()
            .is_ok_and(|download| folder.starts_with(download))),
        "{shown} is inside the submissions, where it would pass for a student. Choose another --out"
    );
    ensure!(
        out.join(crate::store::FILE).exists() || !out.join("grades.csv").exists(),
        "{shown} has a grades.csv that `classroom` did not write. Choose another --out"
    );
    let lock = fs::create_dir_all(out).and_then(|()| fs::File::open(out));
    let lock = lock.with_context(|| format!("cannot write to {shown}"))?;
    lock.try_lock()
        .map_err(|_| anyhow!("another `classroom grade` is writing to {shown}. Let it finish"))?;
    Ok(lock)
}

/// Changes when anything does that could change a verdict.
fn stamp(grader: &Grader, exam: &Exam, baseline: &Baseline, no_sandbox: bool) -> String {
    let all = exam
        .parts
        .iter()
        .flat_map(|part| [&part.visible, &part.holdouts]);
    let rules = all.map(|checks| {
        let driver = checks
            .driver
            .as_ref()
            .map(|driver| (&driver.stamp, exam.seed));
        checksum(serde_json::json!([checks.cases, driver]).to_string())
    });
    let program = std::env::current_exe()
        .and_then(fs::metadata)
        .map(|about| about.len())
        .ok();
    checksum(format!(
        "{} {program:?} {no_sandbox} {} {}",
        grader.toolchain.stamp,
        baseline.version,
        rules.collect::<String>()
    ))
}
