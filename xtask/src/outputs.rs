//! What a notebook lesson's cells really show, for its page.
//!
//! Running them takes seconds, and ports and process ids differ each time. So the text is kept
//! beside the lesson's source, and they run again only when their code changes.

use anyhow::{Result, anyhow, ensure};
use grader::course::{Lesson, folder_of};
use grader::editor::Built;
use grader::kit::write_atomically;
use grader::starters::{Edition, LessonSource, as_saved};
use grader::text::checksum;
use grader::{Grader, Kit};
use mcp_lab::ipc::editor::{DIAGRAM_IN_WORDS, FOLDED};
use serde::{Deserialize, Serialize};
use std::fs;
use std::time::{Duration, SystemTime};

const COLUMNS: usize = 110;

#[derive(Default, Serialize, Deserialize)]
pub struct Outputs {
    version: u64,
    /// The checksum of the code that gave these outputs.
    checksum: String,
    /// The lines of each cell of the editor file's `main`. A line that starts with `FOLDED` gives a
    /// part of a diagram in words.
    pub cells: Vec<Vec<String>>,
}

pub fn path(lesson: &Lesson) -> String {
    format!("{}/outputs.json", folder_of(&lesson.source))
}

/// Prose and comments are left out of the checksum, because changing them changes no output.
fn checksum_of(source: &LessonSource) -> String {
    let cells = source.code(Edition::Solved);
    let lines = cells.flat_map(str::lines);
    checksum(
        lines
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<String>(),
    )
}

impl Outputs {
    /// `None` if there are none for the code as it is now.
    pub fn stored(kit: &Kit, source: &LessonSource) -> Option<Outputs> {
        let bytes = fs::read(kit.root.join(path(source.lesson))).ok()?;
        let stored: Outputs = serde_json::from_slice(&bytes).ok()?;
        (stored.version == 1 && stored.checksum == checksum_of(source)).then_some(stored)
    }

    /// Runs the learner's cells with the reference's functions, in a folder of their own.
    pub fn of_a_run(grader: &Grader, source: &LessonSource) -> Result<Outputs> {
        let work_folder = grader.kit.scratch()?;
        let code = source.editor_file(Edition::Solved).text();
        let name = source.lesson.editor_file().unwrap_or_default();
        write_atomically(&work_folder.path().join(&name), code.as_bytes())?;
        // With a time in the future, the hand-in cell says that the file was saved just now, however
        // long the run takes. So the page is the same each time.
        let later = SystemTime::now() + Duration::from_secs(3_600);
        fs::File::open(work_folder.path().join(&name))?.set_modified(later)?;
        let built = Built::new(grader, &name, code)?.map_err(|errors| anyhow!(errors))?;
        let mut run = built.start(work_folder.path(), COLUMNS, &mut |_| {})?;
        let mut cells = Vec::new();
        let root = grader.kit.root.to_string_lossy();
        while let Some(number) = run.next {
            let mut lines = Vec::new();
            let finished = run.step(&mut |line| lines.push(line.trim_end().to_string()))?;
            keep_only_diagrams_folded(&mut lines);
            let text = lines.join("\n");
            ensure!(finished, "cell {number} did not finish:\n{text}");
            ensure!(
                !text.contains(&*root),
                "cell {number} shows a path of this machine:\n{text}"
            );
            cells.push(lines);
        }
        Ok(Outputs {
            version: 1,
            checksum: checksum_of(source),
            cells,
        })
    }
}

/// A page leaves out what is folded, except for the words of a diagram. It gives those a heading of
/// its own.
fn keep_only_diagrams_folded(lines: &mut Vec<String>) {
    let mut is_in_diagram = false;
    lines.retain(|line| {
        if line.starts_with(FOLDED) {
            return is_in_diagram;
        }
        is_in_diagram = line.ends_with(DIAGRAM_IN_WORDS);
        !is_in_diagram
    });
}

/// Runs each lesson's cells if their code has changed, or if told to run them `again`.
pub fn update(kit: &Kit, again: bool) -> Result<()> {
    let mut notebooks = kit.course.lessons.iter().filter(|one| one.is_notebook());
    notebooks.try_for_each(|lesson| update_one(kit, lesson, again))
}

fn update_one(kit: &Kit, lesson: &Lesson, again: bool) -> Result<()> {
    grader::companion::refuse_old_cells(&kit.root, &lesson.id)?;
    let source = LessonSource::read(&kit.reader(), lesson)?;
    if Outputs::stored(kit, &source).is_some() && !again {
        return Ok(());
    }
    println!("running the cells of {}", lesson.title);
    let grader = Grader::new(Kit::at(&kit.root)?)?;
    // Cells that need the kernel, for a `:dep` say, still make a notebook.
    let fresh = Outputs::of_a_run(&grader, &source).unwrap_or_else(|error| {
        eprintln!(
            "{error:#}\nwarning: {} can't be run in an editor, so its page shows no output. \
             Correct the error above, and run `cargo xtask generate --outputs`",
            lesson.title
        );
        Outputs {
            version: 1,
            checksum: checksum_of(&source),
            cells: Vec::new(),
        }
    });
    let text = as_saved(serde_json::to_value(fresh)?);
    write_atomically(&kit.root.join(path(lesson)), text.as_bytes())
}
