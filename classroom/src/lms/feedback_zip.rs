//! Names and packs feedback pages as Canvas and Moodle take them back.
//!
//! Canvas's rules are in `infer_comment_context_from_filename`, in its `AbstractAssignment`. It
//! splits a name at `_`, and takes the first two numbers for a user and one of the files that they
//! handed in. Moodle's are in `mod/assign/feedback/file/importziplib.php`. It takes the second part
//! of a name for a participant or a group. So no text of a student's may add a part to a name.

use crate::identity::Student;
use anyhow::Result;
use serde_json::json;
use std::io::{Cursor, Seek, Write};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const PAGE: &str = "feedback.html";
const MAX_NAME_LETTERS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Lms {
    Canvas,
    Moodle,
}

/// The kinds of file that a page can be sent as.
enum Form {
    Html,
    Notebook,
    Zip,
}

impl Lms {
    pub const ALL: [Lms; 2] = [Lms::Canvas, Lms::Moodle];

    pub fn name(self) -> &'static str {
        match self {
            Lms::Canvas => "Canvas",
            Lms::Moodle => "Moodle",
        }
    }

    /// The command that takes the ZIP, on the assignment's page.
    pub fn upload_command(self) -> &'static str {
        match self {
            Lms::Canvas => "Re-Upload Submissions",
            Lms::Moodle => "Upload multiple feedback files in a zip",
        }
    }

    /// Whether this LMS named the student's files.
    pub fn named(self, student: &Student) -> bool {
        match self {
            Lms::Canvas => student.canvas_id.is_some() || student.is_anonymous(),
            Lms::Moodle => student.moodle_id.is_some(),
        }
    }

    /// The name in the ZIP that sends a file to this submission, or why there is none.
    pub fn entry_name(self, student: &Student, lesson: &str) -> Result<String, &'static str> {
        if !self.named(student) {
            return Err("The submission's name has no number by which the LMS could find it.");
        }
        // The letters are only there for a person who looks inside the ZIP.
        let letters = student.name.chars().filter(char::is_ascii_alphabetic);
        let letters: String = letters.take(MAX_NAME_LETTERS).collect();
        let id = student.lms_id().unwrap_or_default();
        if self == Lms::Moodle {
            // A file replaces any of the same name, and a stretch task shares its lesson's assignment.
            return Ok(format!(
                "for-{letters}_{id}_assignsubmission_file_feedback-{lesson}.html"
            ));
        }
        // Canvas ignores the name unless the file that it refers to is in the latest attempt.
        let upload = student.last_upload();
        let extension = match Form::for_canvas(student) {
            Form::Html => "html",
            Form::Notebook => "ipynb",
            Form::Zip => "zip",
        };
        if upload == 0 {
            Err("Canvas takes feedback back only for a file, and not for a typed entry or a link.")
        } else if student.is_anonymous() {
            Ok(format!("{}_{upload}_feedback.{extension}", student.name))
        } else {
            Ok(format!("for-{letters}_{id}_{upload}_feedback.{extension}"))
        }
    }

    /// The contents of that entry.
    pub fn entry_contents(self, student: &Student, page: String) -> Result<Vec<u8>> {
        if self == Lms::Moodle {
            return Ok(page.into_bytes());
        }
        Ok(match Form::for_canvas(student) {
            Form::Html => format!(
                "<!-- This is your feedback. Rename this file to {PAGE}, and open it in a browser. -->\n{page}"
            )
            .into_bytes(),
            Form::Notebook => as_notebook(page).into_bytes(),
            Form::Zip => {
                let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
                add(&mut zip, PAGE, page.as_bytes())?;
                zip.finish()?.into_inner()
            }
        })
    }
}

impl Form {
    /// Canvas gives our file the name of the student's own, such as `hand-in-a.zip`. So it has to be
    /// of the same kind, or it would not open.
    fn for_canvas(student: &Student) -> Form {
        let name = student.last_upload_name.to_lowercase();
        match name.rsplit_once('.') {
            Some((_, "zip")) => Form::Zip,
            Some((_, "ipynb")) => Form::Notebook,
            _ => Form::Html,
        }
    }
}

/// A notebook that shows the page as the output of its only cell.
fn as_notebook(page: String) -> String {
    let output =
        json!({"output_type": "display_data", "metadata": {}, "data": {"text/html": page}});
    let cell = json!({
        "cell_type": "code",
        "execution_count": null,
        "metadata": {},
        "source": "// Your feedback is below. Running this cell would clear it.",
        "outputs": [output],
    });
    json!({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}).to_string()
}

pub fn add(zip: &mut ZipWriter<impl Write + Seek>, name: &str, contents: &[u8]) -> Result<()> {
    // A term has a page for each student in each lesson's ZIP, so speed matters more than size.
    let options = SimpleFileOptions::default().compression_level(Some(1));
    zip.start_file(name, options)?;
    Ok(zip.write_all(contents)?)
}
