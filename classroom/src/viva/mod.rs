//! `classroom viva`, which sets a short oral check on each student's own code.
//!
//! `students` lists who gets a sheet, and `downloads` finds the files that were graded. Those files
//! are run again in the sandbox, by `function` or by `program`, so the key says what the student's
//! code really does. `page` lays out the sheets and the key. Nothing here reads a hidden case, or
//! writes to the store.

mod calls;
mod downloads;
// The grader compiles this file as it would a lesson's driver. It is a module in test builds only so
// that rustfmt and clippy read it.
#[cfg(test)]
#[allow(dead_code)]
mod driver;
mod evidence;
mod function;
mod listing;
mod mistakes;
mod page;
mod program;
mod students;
mod trace;

use crate::export::feedback;
use crate::grade::{Scripts, choose, confined_grader, on_own_thread};
use crate::pages::prose;
use crate::private_file;
use crate::sandbox::Confinement;
use crate::store::Store;
use crate::terminal::{count_repeats, list, say};
use anyhow::{Result, anyhow, ensure};
use downloads::Downloads;
use grader::course::Lesson;
use grader::parallel::parallel_map;
use grader::report::BuildError;
use grader::text::one_line;
use grader::{Kit, Options, Submission};
use indicatif::{ProgressBar, ProgressStyle};
use listing::Listing;
use maud::{Markup, html};
use std::path::{Path, PathBuf};
use students::{Class, Student};

/// Three questions take about five minutes.
const QUESTIONS: usize = 3;
const KEY: &str = "key.html";
const MAX_ERROR_CHARS: usize = 300;
const MAX_COMPILER_CHARS: usize = 1_000;

#[derive(clap::Args)]
pub struct Request {
    /// The class folder that `grade` wrote
    pub dir: PathBuf,
    /// Also look for the graded files here, if the download has moved. It may be given several times
    #[arg(long, value_name = "PATH")]
    pub download: Vec<PathBuf>,
    /// Another number gives other questions, as for a second sitting
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Run submitted code with no sandbox, so that it can do whatever you can
    #[arg(long)]
    pub no_sandbox: bool,
}

/// One student's questions, with the code that they are about.
struct Paper {
    code: Listing,
    questions: Vec<Question>,
    /// What the marker should know of this code. The student is not shown it.
    notes: Vec<String>,
}

struct Question {
    /// A sentence, in which backticks mark code.
    asks: String,
    /// The call or the messages that it is about.
    input: Vec<String>,
    /// The rows of the key, each under its heading.
    key: Vec<(&'static str, Markup)>,
}

impl Question {
    /// Asks about the reason why some code cannot be run.
    fn on_error(error: &BuildError) -> Question {
        let compiler: String = error.compiler.chars().take(MAX_COMPILER_CHARS).collect();
        let key = html! {
            "It cannot run: " (prose(&error.message))
            @if !compiler.is_empty() { pre { (compiler) } }
        };
        Question {
            asks: "This code could not be run, for the reason below. What does that mean, and \
                   how would you mend it?"
                .into(),
            input: vec![one_line(&error.message, MAX_ERROR_CHARS)],
            key: vec![("Their code", key)],
        }
    }
}

/// A paper, or the reason why the work gives nothing to ask about. An `Err` around it is a fault
/// that the lecturer must mend.
type Drawn<T = Paper> = Result<T, String>;

pub fn run(request: &Request) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, &request.dir)?;
    let lesson = kit.course.lesson(&store.lesson()?)?.clone();
    let script = match lesson.package() {
        Some(_) => Some(program::Script::read(&kit, &lesson)?),
        None => None,
    };
    let mut class = Class::read(&store, request.seed)?;
    let downloads = Downloads::open(&store, &lesson, &class.students, &request.download)?;
    let private: Vec<&Path> = downloads.paths().chain([request.dir.as_path()]).collect();
    let grader = confined_grader(kit, request.no_sandbox, &private)?;
    // Without `holdouts`, the exam has the visible checks alone.
    let options = Options {
        partial_credit: true,
        ..Options::default()
    };
    let exam = grader.exam(&lesson, &options)?;

    let work = Work {
        kit: &grader.kit,
        lesson: &lesson,
        downloads: &downloads,
    };
    let papers = match script {
        Some(script) => {
            let examiner = program::Examiner::new(&grader, &exam, script)?;
            let confinement = Confinement::of(request.no_sandbox, &private);
            confinement.require_ports_hold(&grader, &lesson)?;
            let scripts = Scripts::new(confinement);
            work.run_each(&mut class.students, |student, submission| {
                scripts.require_ready(&grader, &lesson, &submission)?;
                examiner.paper(student, &submission)
            })?
        }
        None => {
            let examiner = function::Examiner::new(&grader, &exam)?;
            let tried = work.run_each(&mut class.students, |student, submission| {
                examiner.try_out(student, submission)
            })?;
            examiner.papers(&class.students, tried)?
        }
    };
    finish(&request.dir.join("viva"), &lesson, class, papers)
}

/// All that is needed to get each student's submission.
struct Work<'a> {
    kit: &'a Kit,
    lesson: &'a Lesson,
    downloads: &'a Downloads,
}

impl Work<'_> {
    /// Gives each student's submission to `examine`, on every core.
    fn run_each<T: Send>(
        &self,
        students: &mut [Student],
        examine: impl Fn(&Student, Submission) -> Result<Drawn<T>> + Sync,
    ) -> Result<Vec<Result<Drawn<T>>>> {
        let style = ProgressStyle::with_template("Running {wide_bar} {pos}/{len}, {eta} left")?;
        let bar = ProgressBar::new(students.len() as u64).with_style(style);
        let results = parallel_map(students, |student| {
            let result = on_own_thread(|| {
                let bundle = self.downloads.files_that_count(student)?;
                let choice = choose(self.kit, self.lesson, &bundle);
                let choice = choice.map_err(|(_, why)| anyhow!("{why}. Grade them again"))?;
                examine(student, choice.submission)
            });
            bar.inc(1);
            result
        });
        bar.finish_and_clear();
        Ok(results)
    }
}

/// Writes the sheets and the key, and says who has none.
fn finish(folder: &Path, lesson: &Lesson, class: Class, papers: Vec<Result<Drawn>>) -> Result<()> {
    let mut sheets = Vec::new();
    let mut notes = Vec::new();
    let mut left_out = class.left_out;
    let mut faults = Vec::new();
    for (student, paper) in class.students.into_iter().zip(papers) {
        match paper {
            Ok(Ok(paper)) => {
                notes.extend(
                    student
                        .note
                        .clone()
                        .map(|note| (student.name.clone(), note)),
                );
                sheets.push((student, paper));
            }
            Ok(Err(why)) => left_out.push((student.name, why)),
            Err(fault) => faults.push((student.name, format!("{fault:#}"))),
        }
    }
    // The earlier key may be the only one for sheets that have been printed.
    let keeps_earlier = !faults.is_empty() && folder.join(KEY).exists();
    if !sheets.is_empty() && !keeps_earlier {
        write(folder, lesson, &sheets, &[&left_out[..], &faults].concat())?;
    }
    for (heading, students) in [
        ("Look at these first:", &notes),
        ("These students have no sheet:", &left_out),
        ("These sheets could not be made:", &faults),
    ] {
        list(
            heading,
            &count_repeats(students.iter().map(|(name, why)| (name, why))),
        );
    }
    ensure!(
        !keeps_earlier,
        "{} of the sheets could not be made, so the earlier sheets and key were kept. Mend the \
         causes above, or delete {} to go on without those students",
        faults.len(),
        folder.join(KEY).display()
    );
    ensure!(
        faults.is_empty(),
        "{} of the sheets could not be made. Mend the causes above, and run the same command again",
        faults.len()
    );
    ensure!(
        !sheets.is_empty(),
        "no student has code to ask about, so nothing was written"
    );
    Ok(())
}

/// `without_sheet` has the name of each other student, with the reason.
fn write(
    folder: &Path,
    lesson: &Lesson,
    sheets: &[(Student, Paper)],
    without_sheet: &[(String, String)],
) -> Result<()> {
    let title = &lesson.title;
    let own_pages = sheets.chunks(1).map(|sheet| {
        let (student, _) = &sheet[0];
        let name = feedback::file_name(&student.name, None, &student.key);
        Ok((name, page::sheets(title, sheet)))
    });
    feedback::write_all(&folder.join("students"), own_pages)?;
    let all_sheets = folder.join("sheets.html");
    let key = folder.join(KEY);
    private_file::write(&all_sheets, page::sheets(title, sheets))?;
    private_file::write(&key, page::key(title, sheets, without_sheet))?;
    say(&format!(
        "Wrote a sheet for {} of the students. Open these in a browser, and print them:\n  \
         {} has one page for each student.\n  {} has the answers, and is for the marker alone.",
        sheets.len(),
        all_sheets.display(),
        key.display()
    ));
    Ok(())
}
