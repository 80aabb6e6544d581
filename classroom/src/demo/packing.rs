//! Lays a class out as an LMS does, with the gradebook to match.

use super::Files;
use crate::evidence::SYNTHETIC_MARK;
use anyhow::Result;
use grader::course::Lesson;
use std::fs;
use std::io::{BufWriter, Cursor, Write};
use std::path::Path;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Layout {
    #[default]
    /// Canvas's download, with its gradebook
    Canvas,
    /// Moodle's download, with its grading worksheet
    Moodle,
    /// One folder for each student, with a Canvas gradebook
    Folders,
}

pub struct Packer {
    layout: Layout,
    download: ZipWriter<BufWriter<fs::File>>,
    gradebook: csv::Writer<fs::File>,
    last_id: usize,
}

impl Packer {
    pub fn new(out: &Path, layout: Layout, lesson: &Lesson) -> Result<Packer> {
        let mut gradebook = csv::Writer::from_path(out.join("gradebook.csv"))?;
        if layout == Layout::Moodle {
            let header = "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments";
            gradebook.write_record(header.split(','))?;
        } else {
            let assignment = format!("{} (501)", lesson.title);
            gradebook.write_record([
                "Student",
                "ID",
                "SIS User ID",
                "SIS Login ID",
                "Section",
                "Quiz (500)",
                &assignment,
            ])?;
            gradebook.write_record(["    Points Possible", "", "", "", "", "5.00", "10.00"])?;
        }
        let download = ZipWriter::new(BufWriter::new(fs::File::create_new(
            out.join("submissions.zip"),
        )?));
        Ok(Packer {
            layout,
            download,
            gradebook,
            last_id: 1_000,
        })
    }

    pub fn add(&mut self, name: &str, late: bool, files: Files) -> Result<()> {
        self.last_id += 1;
        let id = self.last_id;
        let (first, last) = name.rsplit_once(' ').unwrap_or((name, ""));
        for (index, (file, contents)) in files.iter().enumerate() {
            let path = match self.layout {
                Layout::Canvas => {
                    let canvas_name = format!("{last}{first}").to_lowercase();
                    let canvas_name = canvas_name.replace(|c: char| !c.is_alphanumeric(), "");
                    format!(
                        "{canvas_name}_{}{id}_{}_{file}",
                        if late { "LATE_" } else { "" },
                        id * 10 + index
                    )
                }
                Layout::Moodle => format!("{name}_{id}_assignsubmission_file/{file}"),
                Layout::Folders => format!("{name}/{file}"),
            };
            self.download
                .start_file(path, SimpleFileOptions::default())?;
            self.download.write_all(contents)?;
        }
        // One of the made-up names looks like a formula.
        let name = crate::sheet::escape_cell(name);
        let sortable = format!("{last}, {first}");
        Ok(match self.layout {
            Layout::Moodle => self.gradebook.write_record([
                &format!("Participant {id}"),
                &name,
                "Synthetic",
                "",
                "10.00",
                "Yes",
                "-",
                "",
            ]),
            _ => self.gradebook.write_record([
                &sortable,
                &id.to_string(),
                "",
                "",
                "Synthetic",
                "4.00",
                "",
            ]),
        }?)
    }

    pub fn finish(mut self) -> Result<()> {
        self.add("Sample Absent", false, Vec::new())?;
        self.download.set_comment(SYNTHETIC_MARK)?;
        self.download.finish()?.flush()?;
        Ok(self.gradebook.flush()?)
    }
}

pub fn zipped(files: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(contents)?;
    }
    Ok(zip.finish()?.into_inner())
}
