//! `classroom demo`: a synthetic class, as an LMS would deliver it, for rehearsal.

mod hand_in;
mod learner;
mod oddities;
mod packing;
mod term;

pub use packing::Layout;

use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::{Grader, Kit, Options};
use learner::Materials;
use packing::Packer;
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Request {
    /// The default is the first notebook
    pub lesson: Option<String>,
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[arg(long, default_value = "canvas")]
    pub layout: Layout,
    /// Ordinary students, beside the odd ones
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub students: usize,
    /// One bare file each, and nothing broken or hostile
    #[arg(long)]
    pub tidy: bool,
    /// A whole term: a scheme, a roster, and a download for each of three lessons
    #[arg(long, conflicts_with_all = ["lesson", "tidy"])]
    pub term: bool,
}

/// Files by name.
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
            .context("name a lesson")?,
    };
    ensure!(
        lesson.package().is_none(),
        "a synthetic class is made from known functions, and {} is a program",
        lesson.title
    );
    let materials = Materials::read(&grader.kit, lesson)?;
    let exam = grader.exam(lesson, &Options::default())?;
    fs::create_dir_all(out).with_context(|| format!("cannot write to {}", out.display()))?;
    let mut packer = Packer::new(out, request.layout, lesson)?;
    let in_six_languages = ["Sample", "Échantillon", "Δείγμα", "Образец", "样本", "عينة"];
    for seat in 1..=request.students {
        let learner = materials.learner(seat);
        let name = if seat % 4 == 0 {
            in_six_languages[seat / 4 % in_six_languages.len()]
        } else {
            in_six_languages[0]
        };
        let file = match lesson.is_notebook() && !request.tidy && seat % 4 != 2 {
            true => (
                format!("hand-in-{}.zip", lesson.id),
                hand_in::pack(&grader, &exam, &learner)?,
            ),
            false => (materials.file_name().into(), learner.work.into_bytes()),
        };
        packer.add(&format!("{name} {seat:02}"), seat % 11 == 0, vec![file])?;
    }
    if !request.tidy {
        for (name, files) in oddities::all(&grader.kit, &materials)? {
            packer.add(name, false, files)?;
        }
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
