//! Parses the command line, and hands each command to its module.

use crate::export::{GradebookOptions, gradescope};
use crate::marks::Basis;
use crate::{demo, export, grade, interpreters, likeness, report, scheme, score, term, viva};
use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use std::path::PathBuf;

const AFTER_HELP: &str = "\
A class folder (DIR) holds the results and scores of one lesson. A term folder (TERM) holds a
marking scheme and a class folder for each lesson. To mark one lesson:

  classroom grade a submissions.zip --out unit-a
  classroom score unit-a
  classroom export unit-a --gradebook gradebook.csv

To rehearse with made-up students, start with `classroom demo --out demo`. The manual is
docs/classroom.md. The exit status is 0 if the command finished, whatever the grades, and 2 if not.";

/// Grades a class's work from Canvas, Moodle or a folder, and writes feedback and a gradebook
#[derive(Parser)]
#[command(
    name = "classroom",
    args_override_self = true,
    after_help = AFTER_HELP
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the checks on a folder or ZIP of submissions. A second run grades only what has changed
    Grade(grade::Request),
    /// Choose the Python or the Node that runs students' programs, and add packages to it
    Prepare(interpreters::prepare::Request),
    /// Open a page where you read each student's work and score it on the rubric
    Score {
        /// The class folder that `grade` wrote
        dir: PathBuf,
        /// The name to record your changes under [default: your login]
        #[arg(long, value_name = "NAME")]
        marker: Option<String>,
        /// The port to serve the page on [default: the one that you last used for DIR, if it is free]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Print the address instead of opening it
        #[arg(long)]
        no_browser: bool,
    },
    /// Write one lesson's feedback pages and marks, or pack an autograder for Gradescope
    Export(Export),
    /// Start a term, by writing a marking scheme (scheme.toml) for you to edit
    Scheme {
        /// The term folder to write it in
        term: PathBuf,
        /// The ids of the lessons that count [default: all]
        #[arg(value_name = "LESSON")]
        lessons: Vec<String>,
    },
    /// Change a mark or excuse a student, with a reason
    Override(term::override_command::Request),
    /// Bring in the scores and comments that other markers made on their own copies
    Merge {
        /// Your class folder or term folder
        dir: PathBuf,
        /// The other markers' copies of that folder
        #[arg(value_name = "COPY", required = true)]
        copies: Vec<PathBuf>,
    },
    /// Write a term's marks: a sheet of totals, a file for the LMS, and a page for each student
    Gradebook {
        /// The term folder, which holds scheme.toml
        term: PathBuf,
        /// A gradebook exported from Canvas or Moodle, to use in place of the scheme's roster
        #[arg(long, value_name = "FILE")]
        gradebook: Option<PathBuf>,
    },
    /// List the pairs of students whose code and notes are most alike
    Likeness {
        /// The class folder that `grade` wrote
        dir: PathBuf,
    },
    /// Write a sheet of questions on each student's own code, and a key, for a short oral check
    Viva(viva::Request),
    /// Write a report on how the class did, with no names in it
    Report {
        /// The class folder that `grade` wrote
        dir: PathBuf,
    },
    /// Make a class of made-up students to rehearse with
    Demo(demo::Request),
    /// Grade one student's folder, and write Gradescope's results.json. Its autograder calls this
    Autograde(gradescope::Request),
}

#[derive(clap::Args)]
struct Export {
    /// The class folder that `grade` wrote
    #[arg(required_unless_present = "gradescope", conflicts_with_all = ["gradescope", "out", "scheme", "CheckOptions"])]
    dir: Option<PathBuf>,
    /// Also write a file for your LMS to import, starting from this CSV that it exported
    #[arg(long, value_name = "FILE", conflicts_with = "gradescope")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column to fill [default: the one with the lesson's title]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// What that column is out of [default: what the gradebook says]
    #[arg(
        long,
        value_name = "N",
        requires = "gradebook",
        allow_negative_numbers = true
    )]
    points: Option<f64>,
    /// What the grade is made from [default: scheme]
    #[arg(long, requires = "gradebook")]
    grade: Option<Basis>,
    /// Pack a Gradescope autograder for this lesson, instead of exporting a class
    #[arg(long, value_name = "LESSON", requires = "out")]
    gradescope: Option<String>,
    /// Where to write the autograder
    #[arg(long, value_name = "FILE.zip")]
    out: Option<PathBuf>,
    /// The scheme that gives the autograder's points [default: a scheme.toml beside the ZIP]
    #[arg(long, value_name = "FILE")]
    scheme: Option<PathBuf>,
    #[command(flatten)]
    checks: grade::CheckOptions,
}

pub fn run() -> Result<()> {
    let Some(command) = Arguments::parse().command else {
        return Ok(Arguments::command().print_help()?);
    };
    match command {
        Command::Grade(request) => grade::run(&request),
        Command::Prepare(request) => interpreters::prepare::run(&request),
        Command::Autograde(request) => gradescope::write_results(&request),
        Command::Score {
            dir,
            marker,
            port,
            no_browser,
        } => score::run(&dir, marker.as_deref(), port.unwrap_or(0), !no_browser),
        Command::Scheme { term, lessons } => scheme::template::run(&term, &lessons),
        Command::Override(request) => term::override_command::run(&request),
        Command::Merge { dir, copies } => term::merge::run(&dir, &copies),
        Command::Gradebook { term, gradebook } => term::gradebook::run(&term, gradebook.as_deref()),
        Command::Likeness { dir } => likeness::run(&dir),
        Command::Viva(request) => viva::run(&request),
        Command::Report { dir } => report::run(&dir),
        Command::Demo(request) => demo::run(&request),
        Command::Export(Export {
            gradescope: Some(lesson),
            out: Some(out),
            checks,
            scheme,
            ..
        }) => gradescope::write_zip(&lesson, &out, &checks, scheme.as_deref()),
        Command::Export(Export {
            dir,
            gradebook,
            column,
            points,
            grade,
            ..
        }) => {
            let basis = grade.unwrap_or(Basis::Scheme);
            let options = gradebook.map(|gradebook| GradebookOptions {
                gradebook,
                column,
                points,
                basis,
            });
            export::run(&dir.context("DIR is missing")?, options.as_ref())
        }
    }
}
