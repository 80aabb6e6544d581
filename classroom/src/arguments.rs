//! The command line.

use crate::export::{GradebookOptions, gradescope};
use crate::marks::Basis;
use crate::{demo, export, grade, likeness, report, scheme, score, term};
use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use std::path::PathBuf;

/// Takes a class from the LMS's download to scores, feedback and a gradebook
#[derive(Parser)]
#[command(
    name = "classroom",
    args_override_self = true,
    after_help = "Exit status: 0 when the command finished, whatever the grades; 2 when it could not."
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Grade a folder or ZIP of submissions, or take up where it stopped
    Grade(grade::Request),
    /// Read and score each student, in a page on this machine
    Score {
        dir: PathBuf,
        /// Who you are [default: your login]
        #[arg(long, value_name = "NAME")]
        marker: Option<String>,
        /// The default is the one that DIR was last served on, if that is free
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Print the address instead of opening it
        #[arg(long)]
        no_browser: bool,
    },
    /// Write a feedback page for each student, and scores.csv; or an autograder for Gradescope
    Export(Export),
    /// Start a term: write a scheme.toml for these lessons, or for all
    Scheme {
        term: PathBuf,
        #[arg(value_name = "LESSON")]
        lessons: Vec<String>,
    },
    /// Change a mark or excuse a student, with a reason
    Override(term::override_command::Request),
    /// Take in what markers did on their copies of a lesson's folder, or of a term's
    Merge {
        dir: PathBuf,
        #[arg(value_name = "COPY", required = true)]
        copies: Vec<PathBuf>,
    },
    /// Join a term's lessons: one sheet, the LMS's file, and a page for each student
    Gradebook {
        term: PathBuf,
        /// A Canvas or Moodle CSV, in place of the scheme's roster
        #[arg(long, value_name = "FILE")]
        gradebook: Option<PathBuf>,
    },
    /// Rank pairs by how alike their code and notes are
    Likeness { dir: PathBuf },
    /// Write the anonymous classroom record
    Report { dir: PathBuf },
    /// Make a synthetic class to rehearse with
    Demo(demo::Request),
    /// Grade one student's folder for Gradescope, and write its results to --out
    Autograde(gradescope::Request),
}

#[derive(clap::Args)]
struct Export {
    #[arg(required_unless_present = "gradescope", conflicts_with_all = ["gradescope", "out", "scheme", "Checking"])]
    dir: Option<PathBuf>,
    /// Also fill in a copy of this Canvas or Moodle CSV
    #[arg(long, value_name = "FILE", conflicts_with = "gradescope")]
    gradebook: Option<PathBuf>,
    /// Its column, if the lesson's title doesn't pick one
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Full marks, if the file doesn't say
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
    /// Pack an autograder for this lesson
    #[arg(long, value_name = "LESSON", requires = "out")]
    gradescope: Option<String>,
    /// The autograder's ZIP
    #[arg(long, value_name = "FILE.zip")]
    out: Option<PathBuf>,
    /// The scheme that gives its points [default: one beside the ZIP]
    #[arg(long, value_name = "FILE")]
    scheme: Option<PathBuf>,
    #[command(flatten)]
    checking: grade::Checking,
}

pub fn run() -> Result<()> {
    let Some(command) = Arguments::parse().command else {
        return Ok(Arguments::command().print_help()?);
    };
    match command {
        Command::Grade(request) => grade::run(&request),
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
        Command::Report { dir } => report::run(&dir),
        Command::Demo(request) => demo::run(&request),
        Command::Export(Export {
            gradescope: Some(lesson),
            out: Some(out),
            checking,
            scheme,
            ..
        }) => gradescope::write_zip(&lesson, &out, &checking, scheme.as_deref()),
        Command::Export(Export {
            dir,
            gradebook,
            column,
            points,
            grade,
            ..
        }) => {
            let basis = grade.unwrap_or(Basis::Scheme);
            let filling = gradebook.map(|gradebook| GradebookOptions {
                gradebook,
                column,
                points,
                basis,
            });
            export::run(&dir.context("DIR is missing")?, filling.as_ref())
        }
    }
}
