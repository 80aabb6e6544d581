//! Shares a class out among the cores, and stores each result as it comes.

use super::pace::{self, Pace};
use super::resubmission::{NewResult, scored_work};
use super::submission::{grade_bundle, read_bundle};
use super::{Baseline, Scripts, scripts};
use crate::intake::{Bundle, Download, StudentFiles};
use crate::marks::attempts;
use crate::outcome::Outcome;
use crate::status::{Flag, GradeStatus};
use crate::store::Store;
use anyhow::{Context, Result, anyhow};
use grader::text::checksum;
use grader::{Exam, Grader};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};

pub struct Batch<'a> {
    pub grader: &'a Grader,
    pub exam: &'a Exam<'a>,
    pub scripts: Scripts,
    /// A digest of everything but the files that could change a verdict.
    pub stamp: String,
    pub baseline: Baseline,
    pub download: Download,
    pub download_path: PathBuf,
    pub store: Mutex<Store>,
    pub even_if_older: bool,
    /// How many students had a result for the same files and checks already.
    pub unchanged: AtomicUsize,
    /// The id of each row whose new work was left out, and why that is older than its stored work.
    pub older: Mutex<Vec<(String, &'static str)>>,
}

impl Batch<'_> {
    /// Each student comes with the id of their row. After an error, no further student is begun.
    pub fn grade_all(
        &self,
        students: &[(String, StudentFiles)],
        jobs: Option<usize>,
    ) -> Result<()> {
        let style = ProgressStyle::with_template("Grading {wide_bar} {pos}/{len}, {eta} left")?;
        let bar = ProgressBar::new(students.len() as u64).with_style(style);
        let next = AtomicUsize::new(0);
        let work = |most: usize| {
            let waiting = std::iter::from_fn(|| students.get(next.fetch_add(1, Relaxed)));
            for (id, files) in waiting.take(most) {
                self.grade(id, files)
                    .inspect_err(|_| next.store(students.len(), Relaxed))?;
                bar.inc(1);
            }
            anyhow::Ok(())
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let may_add_jobs = jobs.is_none() && self.exam.lesson.package().is_some();
        let finished = thread::scope(|scope| {
            let start = |most| thread::Builder::new().spawn_scoped(scope, move || work(most));
            let mut workers = Vec::new();
            for _ in 0..jobs.unwrap_or(cores).clamp(1, students.len()) {
                workers.push(start(usize::MAX)?);
            }
            // Each added worker grades one student, so their number falls when the room runs out.
            let mut pace = Pace::new(cores);
            while may_add_jobs && next.load(Relaxed) < students.len() {
                thread::sleep(pace::EVERY);
                for ended in workers.extract_if(.., |worker| worker.is_finished()) {
                    result_of(ended)?;
                }
                if pace.has_room() {
                    let spare = pace::MAX_JOBS_PER_CORE * cores - workers.len();
                    for _ in 0..cores.div_ceil(2).min(spare) {
                        workers.push(start(1)?);
                    }
                }
            }
            workers.into_iter().try_for_each(result_of)
        });
        bar.finish_and_clear();
        finished.context("grading stopped. Run the same command again to go on")
    }

    /// Fails only if the machine can't read the work, or can't store the result.
    fn grade(&self, id: &str, files: &StudentFiles) -> Result<()> {
        let store = || self.store.lock().unwrap_or_else(PoisonError::into_inner);
        let bundle = read_bundle(&self.download, files)?;
        let work = bundle
            .as_ref()
            .map_or_else(|limit| checksum(limit.to_string()), Bundle::fingerprint);
        let interpreters = bundle
            .as_ref()
            .map(|bundle| scripts::stamp(self.exam.lesson, bundle));
        let stamp = format!(
            "{} {}{}",
            self.stamp,
            files.late,
            interpreters.unwrap_or_default()
        );
        if store().is_graded(id, &work, &stamp)? {
            self.unchanged.fetch_add(1, Relaxed);
            return Ok(());
        }
        let mut outcome = match &bundle {
            Ok(bundle) => grade_bundle(self.grader, self.exam, &self.scripts, bundle)?,
            Err(limit) => Outcome::ungraded(GradeStatus::Refused, format!("{limit:#}")),
        };
        outcome.evidence.synthetic |= self.download.is_synthetic();
        outcome.checks.clone_from(&self.baseline.version);
        outcome.starter.clone_from(&self.baseline.starter);
        outcome.first_graded = grader::records::now();
        outcome.download = self.download_path.to_string_lossy().into();
        outcome.file_time = files.newest_time();
        outcome.came_zipped = self.download_path.is_file();
        if files.late {
            outcome
                .flags
                .insert(0, (Flag::Late, "Canvas marked it as late".into()));
        }
        // The cause may have gone by the next run. With no stamp, that run grades this student afresh.
        let has_unscored_examples = outcome.examples.iter().any(|own| own.fault.is_some());
        let stamp = if outcome.status.may_be_graded_later() || has_unscored_examples {
            ""
        } else {
            &stamp
        };
        let before = store().row(id)?;
        let bundle = bundle.unwrap_or_default();
        let mut result = NewResult::new(work, outcome, files, &bundle);
        if let Some(reason) = result
            .why_older_than(&before)
            .filter(|_| !self.even_if_older)
        {
            let mut older = self.older.lock().unwrap_or_else(PoisonError::into_inner);
            older.push((before.id.clone(), reason));
            attempts::record_left_out(&store(), &before, &result.work, &files.student, reason)?;
            return Ok(());
        }
        let scored = scored_work(&before, &result, &bundle);
        result.succeed(before);
        store().save_outcome(id, &result.work, stamp, &result.outcome, &scored)
    }
}

fn result_of(worker: ScopedJoinHandle<Result<()>>) -> Result<()> {
    worker.join().map_err(|_| anyhow!("a worker crashed"))?
}
