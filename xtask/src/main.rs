//! The command line of `cargo xtask`. The commands themselves are in the library.

use anyhow::Result;
use clap::Parser;
use grader::Kit;
use xtask::{bench, crates, dist, generate, mutants, new_lesson, outputs, root, standalone, test};

/// Maintainers' commands
#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Command {
    /// Install what the tests need, then run every step, or the named ones
    Test {
        steps: Vec<String>,
        /// Only what needs no install, and takes seconds
        #[arg(long, conflicts_with = "steps")]
        quick: bool,
    },
    /// Write the notebooks, pages and starters from solutions/
    Generate {
        /// Run every notebook's cells again for its page, and not only those that have changed
        #[arg(long)]
        outputs: bool,
    },
    /// Make a small lesson that works, for you to turn into your own
    NewLesson {
        /// What learners type after `check`
        id: String,
        /// Make a notebook lesson, in place of one with a .rs file
        #[arg(long)]
        notebook: bool,
    },
    /// Measure speed and memory, each beside its peer
    Bench { names: Vec<String> },
    /// Pack the facilitator's archive and the student bundle into target/dist
    Dist {
        /// Add the crates, the kernel and JupyterLab
        #[arg(long)]
        offline: bool,
        /// Pack only a student bundle of these lessons, with commas between
        #[arg(long, value_delimiter = ',')]
        lessons: Vec<String>,
    },
    /// Pack `check`, with the course inside, and its crates into target/package
    Package {
        /// Pack a Python wheel and an npm package instead, which install `mcp-lab` and need no Rust
        #[arg(long)]
        standalone: bool,
        /// Pack them for this system, in place of the one that you are on
        #[arg(long, requires = "standalone")]
        system: Option<standalone::System>,
    },
    /// See whether the cases notice small changes to the reference answers
    Mutants { lessons: Vec<String> },
}

fn main() -> Result<()> {
    fn words(list: &[String]) -> Vec<&str> {
        list.iter().map(String::as_str).collect()
    }
    match Command::parse() {
        Command::Test { quick: true, .. } => test::quick(),
        Command::Test { steps, .. } => test::run(&words(&steps)),
        Command::Generate { outputs: again } => {
            let kit = Kit::find()?;
            if again {
                outputs::update(&kit, true)?;
            }
            generate::write(&kit)
        }
        Command::NewLesson { id, notebook } => new_lesson::run(&Kit::find()?, &id, notebook),
        Command::Bench { names } => bench::run(&words(&names)),
        Command::Dist { offline, lessons } => {
            let kit = Kit::find()?;
            dist::verify_and_pack(&kit, &kit.root.join("target/dist"), &lessons, offline).map(drop)
        }
        Command::Package {
            standalone: false, ..
        } => crates::run(&Kit::at(root())?, &root().join("target"), &[]),
        Command::Package { system, .. } => {
            let build = standalone::Build::Portable(system.unwrap_or(standalone::System::HOST));
            standalone::run(&Kit::at(root())?, build, &root().join("target/package")).map(drop)
        }
        Command::Mutants { lessons } => mutants::run(root(), &words(&lessons)),
    }
}
