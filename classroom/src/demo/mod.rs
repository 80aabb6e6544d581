//! `classroom demo`, which makes a synthetic class to rehearse with.
//!
//! `learner` builds each ordinary student's work from the kit's known right and wrong answers, and
//! `hand_in` wraps some of it in a hand-in ZIP. `special_cases` adds the broken and hostile
//! submissions, and `packing` names the files as an LMS would. `term` does all this for three
//! lessons, and adds the marks of a `project`.
//! The same options always give the same students, and everything is marked as synthetic.

mod examples;
mod hand_in;
mod learner;
mod packing;
mod programs;
mod project;
mod special_cases;
mod term;

pub use packing::Layout;

use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use grader::{Grader, Kit, Options};
use learner::Materials;
use packing::Packer;
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Request {
    /// The lesson's id [default: the first lesson that has a notebook]
    pub lesson: Option<String>,
    /// A new or empty folder to write the download and the gradebook in
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,
    /// How the files in the download are named
    #[arg(long, default_value = "canvas")]
    pub layout: Layout,
    /// How many ordinary students to make, besides those with broken or hostile work
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub students: usize,
    /// Give each student plain files with no ZIP, and leave out the broken and hostile work
    #[arg(long)]
    pub tidy: bool,
    /// For a lesson whose answer is a whole program, use only this language [default: all of them]
    #[arg(long, conflicts_with = "term")]
    pub language: Option<String>,
    /// Make a whole term: a scheme, a roster, a download for each of three lessons, and a project's marks
    #[arg(long, conflicts_with_all = ["lesson", "tidy"])]
    pub term: bool,
}

/// Each is a file's name and its contents.
type Files = Vec<(String, Vec<u8>)>;

pub fn run(request: &Request) -> Result<()> {
    let out = &request.out;
    ensure!(
        fs::read_dir(out).map_or(true, |mut files| files.next().is_none()),
        "{} is not empty. Choose another --out",
        out.display()
    );
    let grader = Grader::new(Kit::find()?)?;
    if request.term {
        return term::write(&grader.kit, request);
    }
    let course = &grader.kit.course;
    let lesson = match &request.lesson {
        Some(id) => course.lesson(id)?,
        None => course
            .lessons
            .iter()
            .find(|lesson| lesson.is_notebook())
            .context(
                "no lesson has a notebook, so give the id of one, as in `classroom demo 20`",
            )?,
    };
    ensure!(
        lesson.has_manifest() || request.language.is_none(),
        "{} is in Rust only, so leave out --language",
        lesson.title
    );
    ensure!(
        lesson.package().is_none() || lesson.has_manifest(),
        "{} has no known answers to make a class from. Choose another lesson",
        lesson.title
    );
    fs::create_dir_all(out).with_context(|| format!("cannot write to {}", out.display()))?;
    let mut packer = Packer::new(out, request.layout, lesson)?;
    if lesson.has_manifest() {
        programs::add_students(&mut packer, &grader, lesson, request)?;
    } else {
        add_students(&mut packer, &grader, lesson, request)?;
    }
    packer.finish()?;
    let out = out.display();
    let id = &lesson.id;
    say(&format!(
        "Wrote a synthetic class for {}: {out}/submissions.zip and {out}/gradebook.csv. Next:",
        lesson.title
    ));
    say(&format!(
        "  cargo run --bin classroom grade {id} {out}/submissions.zip --out {out}/class"
    ));
    say(&format!("  cargo run --bin classroom score {out}/class"));
    say(&format!(
        "  cargo run --bin classroom export {out}/class --gradebook {out}/gradebook.csv"
    ));
    say(&format!("  cargo run --bin classroom report {out}/class"));
    Ok(())
}

/// Makes the class for a lesson whose exercises are functions.
fn add_students(
    packer: &mut Packer,
    grader: &Grader,
    lesson: &Lesson,
    request: &Request,
) -> Result<()> {
    let materials = Materials::read(&grader.kit, lesson)?;
    let exam = grader.exam(lesson, &Options::default())?;
    let sample_in_six_languages = ["Sample", "Échantillon", "Δείγμα", "Образец", "样本", "عينة"];
    for seat in 1..=request.students {
        let learner = materials.learner(seat);
        let name = if seat % 4 == 0 {
            sample_in_six_languages[seat / 4 % sample_in_six_languages.len()]
        } else {
            sample_in_six_languages[0]
        };
        // Most students send a hand-in ZIP, and every fourth sends only the notebook.
        let file = if lesson.is_notebook() && !request.tidy && seat % 4 != 2 {
            let zip = hand_in::pack(grader, &exam, &learner)?;
            (format!("hand-in-{}.zip", lesson.id), zip)
        } else {
            (materials.file_name().into(), learner.work.into_bytes())
        };
        let is_late = seat % 11 == 0;
        packer.add(&format!("{name} {seat:02}"), is_late, vec![file])?;
    }
    if !request.tidy {
        for (name, files) in special_cases::all(&grader.kit, &materials)? {
            packer.add(name, false, files)?;
        }
    }
    Ok(())
}
