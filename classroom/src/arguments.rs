//! The command line.

use crate::export::{Basis, Filling, gradescope};
use crate::{demo, export, grade, report, score, terminal};
use anyhow::{Context, Result, anyhow, bail};
use lexopt::prelude::*;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

const USAGE: &str = "\
Usage: cargo run --bin classroom COMMAND

  grade LESSON PATH --out DIR     grade a folder or ZIP of submissions, or take up where it stopped
      --seed N                    pick other seeded holdouts; DIR remembers it
      --jobs N                    how many at once (default: one a core)
      --even-if-older             let this work replace newer work that DIR has
      --no-sandbox                run submitted code unconfined

  score DIR                       read and score each student, in a page on this machine
      --port N, --no-browser

  export DIR                      write a feedback page for each student, and scores.csv
      --gradebook FILE            also fill in a copy of this Canvas or Moodle CSV
      --column NAME               its column, if the lesson's title doesn't pick one
      --points N                  full marks, if the file doesn't say
      --grade rubric|checks       what the grade is made from (default: rubric)
  export --gradescope LESSON --out FILE.zip [--seed N] [--no-sandbox]

  report DIR                      write the anonymous classroom record

  demo [LESSON] --out DIR         make a synthetic class to rehearse with
      --layout canvas|moodle|folders, --students N
      --tidy                      one bare file each, and nothing broken or hostile

  autograde LESSON PATH --out FILE [--seed N] [--no-sandbox]
                                  grade one student's folder for Gradescope

Exit status: 0 when the command finished, whatever the grades; 2 when it could not.
";
const SWITCHES: [&str; 5] = ["even-if-older", "no-sandbox", "no-browser", "tidy", "help"];

/// A command takes what it knows from here, and whatever is left is a mistake.
#[derive(Default)]
struct Given {
    words: Vec<OsString>,
    options: BTreeMap<String, OsString>,
}

type Action = Box<dyn FnOnce() -> Result<()>>;

pub fn run() -> Result<()> {
    let action = Given::read().and_then(Given::into_action);
    action.map_err(|error| anyhow!("{error}. `classroom --help` lists the commands"))?()
}

impl Given {
    fn read() -> Result<Given> {
        let (mut parser, mut given) = (lexopt::Parser::from_env(), Given::default());
        while let Some(argument) = parser.next()? {
            let name = match argument {
                Value(word) => {
                    given.words.insert(0, word);
                    continue;
                }
                Short('h') => "help".to_string(),
                Long(name) => name.to_string(),
                Short(_) => bail!(argument.unexpected()),
            };
            let value = if SWITCHES.contains(&name.as_str()) {
                OsString::new()
            } else {
                parser.value()?
            };
            given.options.insert(name, value);
        }
        Ok(given)
    }

    fn into_action(mut self) -> Result<Action> {
        let command = self
            .text("a command")
            .ok()
            .filter(|command| command != "help" && !self.switch("help"));
        let Some(command) = command else {
            return Ok(Box::new(|| {
                terminal::say(USAGE.trim_end());
                Ok(())
            }));
        };
        let action = self.action(&command)?;
        if let Some(option) = self.options.keys().next() {
            bail!("--{option} does not go with this `{command}`");
        } else if let Some(word) = self.words.last() {
            bail!("`{command}` has no use for `{}`", word.display());
        }
        Ok(action)
    }

    fn action(&mut self, command: &str) -> Result<Action> {
        Ok(match command {
            "grade" | "autograde" => {
                let request = grade::Request {
                    lesson: self.text("LESSON")?,
                    download: self.path("PATH")?,
                    out: self.out()?,
                    seed: self.parsed("seed")?,
                    jobs: self.parsed("jobs")?,
                    even_if_older: self.switch("even-if-older"),
                    no_sandbox: self.switch("no-sandbox"),
                };
                let run = if command == "grade" {
                    grade::run
                } else {
                    gradescope::write_results
                };
                Box::new(move || run(&request))
            }
            "score" => {
                let (folder, port, quiet) = (
                    self.path("DIR")?,
                    self.parsed("port")?,
                    self.switch("no-browser"),
                );
                Box::new(move || score::run(&folder, port.unwrap_or(0), !quiet))
            }
            "export" => match self.parsed::<String>("gradescope")? {
                Some(lesson) => {
                    let (out, seed, no_sandbox) =
                        (self.out()?, self.parsed("seed")?, self.switch("no-sandbox"));
                    Box::new(move || {
                        gradescope::write_zip(&lesson, &out, seed.unwrap_or(0), no_sandbox)
                    })
                }
                None => {
                    let (folder, filling) = (self.path("DIR")?, self.filling()?);
                    Box::new(move || export::run(&folder, filling.as_ref()))
                }
            },
            "report" => {
                let folder = self.path("DIR")?;
                Box::new(move || report::run(&folder))
            }
            "demo" => {
                use demo::Layout::{Canvas, Folders, Moodle};
                let request = demo::Request {
                    lesson: self.text("LESSON").ok(),
                    out: self.out()?,
                    layout: self.choice(
                        "layout",
                        &[("canvas", Canvas), ("moodle", Moodle), ("folders", Folders)],
                    )?,
                    students: self.parsed("students")?.unwrap_or(20),
                    tidy: self.switch("tidy"),
                };
                Box::new(move || demo::run(&request))
            }
            _ => bail!("there is no command `{command}`"),
        })
    }

    fn filling(&mut self) -> Result<Option<Filling>> {
        let Some(gradebook) = self.options.remove("gradebook") else {
            return Ok(None);
        };
        Ok(Some(Filling {
            gradebook: gradebook.into(),
            column: self.parsed("column")?,
            points: self.parsed("points")?,
            basis: self.choice(
                "grade",
                &[("rubric", Basis::Rubric), ("checks", Basis::Checks)],
            )?,
        }))
    }

    fn path(&mut self, what: &str) -> Result<PathBuf> {
        Ok(self
            .words
            .pop()
            .with_context(|| format!("{what} is missing"))?
            .into())
    }

    fn text(&mut self, what: &str) -> Result<String> {
        Ok(self.path(what)?.to_string_lossy().into())
    }

    fn out(&mut self) -> Result<PathBuf> {
        Ok(self
            .options
            .remove("out")
            .context("--out is missing")?
            .into())
    }

    fn switch(&mut self, name: &str) -> bool {
        self.options.remove(name).is_some()
    }

    fn parsed<T: FromStr>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(value) = self.options.remove(name) else {
            return Ok(None);
        };
        let parsed = value.to_str().and_then(|text| text.parse().ok());
        parsed
            .map(Some)
            .with_context(|| format!("--{name} cannot be `{}`", value.display()))
    }

    fn choice<T: Copy + Default>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let Some(word) = self.parsed::<String>(name)? else {
            return Ok(T::default());
        };
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let chosen = choices.iter().find(|(name, _)| *name == word);
        Ok(chosen
            .with_context(|| format!("--{name} is one of {}", names.join(", ")))?
            .1)
    }
}
