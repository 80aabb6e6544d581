//! `classroom grade`, which grades every student in a download.
//!
//! It first proves that the sandbox holds and that the reference answer passes, since otherwise
//! every verdict would be wrong. `batch` then shares the students out among the cores, and
//! `submission` grades each one, with `scripts` for Python and Node.
//! A result is stored with a digest of the files and of the checks, so
//! a second run skips whatever has not changed. `resubmission` keeps an old download from replacing
//! newer work.

mod baseline;
mod batch;
mod pace;
mod resubmission;
mod scripts;
mod submission;
mod summary;

pub use baseline::Baseline;
pub use scripts::Scripts;
pub use submission::{choose, grade_bundle, on_own_thread, read_bundle, read_evidence};

use crate::intake::{self, Download};
use crate::marks::attempts;
use crate::sandbox::Confinement;
use crate::status::GradeStatus;
use crate::store::{CHECKS, Store};
use crate::{interpreters, sandbox, sheet};
use anyhow::{Context, Result, anyhow, bail, ensure};
use batch::Batch;
use grader::course::Lesson;
use grader::examples::KnownAnswers;
use grader::text::checksum;
use grader::{Exam, Grader, Kit, Options, machine};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, PoisonError};

#[derive(clap::Args)]
pub struct Request {
    /// The lesson's id in course.toml, such as 20 or a
    pub lesson: String,
    /// The folder or ZIP of submissions
    #[arg(value_name = "PATH")]
    pub download: PathBuf,
    /// The class folder, which keeps the results. Use one for each lesson
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// How many submissions to grade at once [default: one for each core, and more while programs wait]
    #[arg(long, value_name = "N")]
    pub jobs: Option<usize>,
    /// Let this work replace what is graded already, even if it looks older or is for another lesson
    #[arg(long)]
    pub even_if_older: bool,
    #[command(flatten)]
    pub checks: CheckOptions,
}

#[derive(clap::Args)]
pub struct CheckOptions {
    /// Grade the lesson's stretch task
    #[arg(long)]
    pub stretch: bool,
    /// Vary the generated holdouts (hidden cases) with this number. The class folder remembers it
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Use the holdouts in this folder in place of the kit's. The class folder remembers it
    #[arg(long, value_name = "FOLDER")]
    pub holdouts_dir: Option<PathBuf>,
    /// Run submitted code with no sandbox, so that it can do whatever you can
    #[arg(long)]
    pub no_sandbox: bool,
}

pub fn run(request: &Request) -> Result<()> {
    let Request {
        download: path,
        out,
        checks,
        ..
    } = request;
    let mut kit = Kit::find()?;
    let lesson_id = kit
        .course
        .lesson(&request.lesson)?
        .or_stretch(checks.stretch)?
        .key();
    let (download, entries) = Download::open(path)?;
    let download_name = path.file_stem().unwrap_or_default().to_string_lossy();
    let students = intake::split_by_student(
        &download,
        entries,
        &download_name,
        kit.course.lesson(&lesson_id)?,
    );
    ensure!(
        !students.is_empty(),
        "{} has no submissions in it. Give the folder or ZIP that holds the students' work",
        path.display()
    );
    if !request.even_if_older
        && let Some(reason) = submission::detect_wrong_download(
            &kit,
            kit.course.lesson(&lesson_id)?,
            &download,
            &students,
        )
    {
        bail!(
            "most of {} is not work for lesson `{lesson_id}`, so nothing was changed. Check the lesson and \
             the download, or add --even-if-older to grade it anyway. For one student: {reason}",
            path.display()
        );
    }
    let _lock = lock_class_folder(out, path)?;
    let store = Store::open_or_create(&kit, out, &lesson_id)?;
    // Late work must meet the same holdouts, even if the options aren't typed again.
    let given = checks
        .holdouts_dir
        .as_ref()
        .map(std::path::absolute)
        .transpose()?;
    kit.private_holdouts = given.or(store.setting("holdouts")?.map(PathBuf::from));
    let grader = confined_grader(kit, checks.no_sandbox, &[path, out])?;
    let seed = checks
        .seed
        .or(store.setting("seed")?.and_then(|seed| seed.parse().ok()))
        .unwrap_or(0);
    let confinement = Confinement::of(checks.no_sandbox, &[path, out]);
    let exam = proven_exam(&grader, &confinement, &lesson_id, seed)?;
    store.set("seed", &seed.to_string())?;
    if let Some(folder) = &grader.kit.private_holdouts {
        store.set("holdouts", &folder.to_string_lossy())?;
    }
    let baseline = Baseline::of(&grader, &exam)?;
    store.set(CHECKS, &baseline.version)?;
    attempts::record_before_grading(&store)?;
    let students = store.enrol(students)?;

    let batch = Batch {
        stamp: stamp(&grader, &exam, &baseline, checks.no_sandbox),
        baseline,
        download_path: std::path::absolute(path)?,
        grader: &grader,
        exam: &exam,
        scripts: Scripts::new(confinement),
        download,
        store: Mutex::new(store),
        even_if_older: request.even_if_older,
        unchanged: AtomicUsize::new(0),
        older: Mutex::default(),
    };
    batch.grade_all(&students, request.jobs)?;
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
        batch
            .older
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner),
    )?;
    require_no_machine_fault(&store)
}

/// Fails if the machine kept any student from getting a result. The others' results stay stored.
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
         The column `reason` of grades.csv names the fault. Fix it, and run the same command again"
    );
    Ok(())
}

/// Makes a grader that runs code in the sandbox, where the `private` paths cannot be read.
pub fn confined_grader(kit: Kit, no_sandbox: bool, private: &[&Path]) -> Result<Grader> {
    let mut grader = Grader::new(kit)?;
    if no_sandbox {
        eprintln!("Warning: with --no-sandbox, submitted code can do whatever you can.");
    } else {
        sandbox::confine(&mut grader, private)?;
    }
    interpreters::use_in(&mut grader);
    Ok(grader)
}

/// Gathers the visible checks and the holdouts, and fails unless the reference answer passes them.
pub(crate) fn proven_exam<'a>(
    grader: &'a Grader,
    confinement: &Confinement,
    lesson: &str,
    seed: u64,
) -> Result<Exam<'a>> {
    let lesson = grader.kit.course.lesson(lesson)?;
    confinement.require_ports_hold(grader, lesson)?;
    let options = Options {
        holdouts: true,
        seed,
        partial_credit: true,
        ..Options::default()
    };
    let exam = grader.exam(lesson, &options)?;
    note_public_holdouts(&grader.kit, exam.lesson);
    sandbox::require_reference_passes(grader, &exam)?;
    Ok(exam)
}

/// Warns of exercises that a teacher's own holdouts leave out. The teacher may otherwise believe
/// that no student can have seen any of the cases.
pub fn note_public_holdouts(kit: &Kit, lesson: &Lesson) {
    let names = kit.with_public_holdouts(lesson);
    if !names.is_empty() {
        eprintln!(
            "Note: your holdouts have nothing for `{}`, so the kit's public ones are used there.",
            names.join("`, `")
        );
    }
}

/// Makes the class folder. No other `classroom grade` can use it until the returned file is dropped.
fn lock_class_folder(out: &Path, download: &Path) -> Result<fs::File> {
    let shown = out.display();
    let nearest_existing = std::path::absolute(out)?
        .ancestors()
        .find_map(|folder| folder.canonicalize().ok());
    let is_inside_download = match (nearest_existing, download.canonicalize()) {
        (Some(folder), Ok(download)) => folder.starts_with(download),
        _ => false,
    };
    ensure!(
        !is_inside_download,
        "{shown} is inside the submissions, where it would be taken for a student's folder. Choose another --out"
    );
    ensure!(
        out.join(crate::store::FILE).exists() || !out.join("grades.csv").exists(),
        "{shown} has a grades.csv that `classroom` did not write. Choose another --out"
    );
    let lock = fs::create_dir_all(out).and_then(|()| grader::os::try_lock_folder(out));
    let lock = lock.with_context(|| format!("cannot write to {shown}"))?;
    lock.ok_or_else(|| anyhow!("another `classroom grade` is writing to {shown}. Let it finish"))
}

/// A digest of everything, apart from a student's files, that could change a verdict. The size of
/// this program stands in for the version of the kit.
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
        "{} {program:?} {no_sandbox} {} {} {}",
        grader.toolchain.stamp,
        KnownAnswers::stamp(grader, exam.lesson),
        baseline.version,
        rules.collect::<String>()
    ))
}
