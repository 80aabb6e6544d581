//! Turns the command line into an [`Action`], or into an error that says what was wrong with it.

use crate::{grade, init, notebook, protocol};
use anyhow::{Result, anyhow, bail, ensure};
use grader::language::Language;
use grader::text::nearest;
use lexopt::prelude::*;
use std::path::PathBuf;

pub const USAGE: &str = "\
Usage: cargo run --bin check COMMAND

Working on a lesson:
  list                       show the lessons, your progress, and what to do next
  LESSON                     grade one lesson, as in `check 20`
  all                        grade every lesson
  watch [LESSON]             grade again each time you save
  hint [LESSON] [EXERCISE]   open the next hint
  examples LESSON [EXERCISE] score the examples that you wrote for a function. Takes --from and --solutions
  counterexample [LESSON] [EXERCISE]
                             show a small input on which your function is wrong (teacher's copy only)
  notebook [LESSON]          set up JupyterLab and the Rust kernel, and open them
  run LESSON [CELL]          run a notebook lesson's cells in the terminal, from its .rs file
  language [LESSON] [LANGUAGE]
                             write a program lesson in python, typescript or rust, and keep your work
  hand-in LESSON             pack your work in a ZIP file, and say what it scores

Looking after the course:
  reset LESSON               back up your work, and start the lesson again
  reset FILE                 back up one file, and restore its starter
  doctor                     test your set-up, and say how to fix it
  update BUNDLE              add the lessons and fixes in a newer bundle, and keep your work
  init FOLDER                put the course in a folder, or update it there
  --version                  show which version this is

Testing any MCP server:
  protocol -- COMMAND        judge the server that COMMAND starts. See `protocol --help`

Options for LESSON and all:
  --from FILE                grade this notebook, source file or program folder in place of your own
  --solutions                grade the reference answers
  --language LANGUAGE        with --solutions, grade a program's answer in this language
  --mistake NAME             grade one of the known wrong answers in holdouts/
  --holdouts                 also run the holdouts, which are the hidden checks
  --holdouts-dir DIR         also run holdouts, and take them from DIR
  --seed N                   vary a program lesson's inputs, and the spelling in some holdouts
  --stretch                  use the lesson's optional extra task. watch, hint and hand-in take this too
  --show-output              show what your code printed
  --json                     print the report as JSON
  -- COMMAND                 grade the program that COMMAND starts, which may be in any language

Options for init:
  --language LANGUAGE        set up the program lessons in python, typescript or rust
  --all                      include the Rust lessons, which the command mcp-lab otherwise leaves out
  --student                  leave out the answers. The command mcp-lab has none

Options for notebook:
  --setup-only               install, and stop there
  --no-browser               print the address instead of opening it
  --from-source              build the kernel, even if this is an offline bundle
  --prebuilt                 use an offline bundle's kernel if there is one. This is the default
  --kernel-only              install the kernel for a Jupyter of your own, and print its path

The exit status is 0 if every check passed, and 1 if any did not. It is 2 if nothing could be
graded, because the command was mistyped or the grader itself failed. docs/check.md says more.
";

const COMMANDS: [&str; 15] = [
    "all",
    "hand-in",
    "language",
    "update",
    "protocol",
    "watch",
    "list",
    "hint",
    "reset",
    "notebook",
    "doctor",
    "init",
    "run",
    "counterexample",
    "examples",
];
const INIT_OPTIONS: [&str; 2] = ["all", "student"];
const NOTEBOOK_OPTIONS: [&str; 5] = [
    "setup-only",
    "no-browser",
    "from-source",
    "prebuilt",
    "kernel-only",
];

pub enum Action {
    Nothing,
    Help,
    Version,
    Grade(grade::Request),
    Protocol(protocol::Request),
    Watch {
        lesson: Option<String>,
        stretch: bool,
    },
    Run {
        lesson: String,
        cell: Option<usize>,
    },
    List,
    Language(Vec<String>),
    Counterexample(Vec<String>),
    Examples {
        lesson: String,
        exercise: Option<String>,
        request: grade::Request,
    },
    Hint {
        words: Vec<String>,
        stretch: bool,
    },
    HandIn {
        lesson: String,
        stretch: bool,
    },
    Update(PathBuf),
    Reset(String),
    Notebook(notebook::Request),
    Doctor,
    Init(init::Request),

    /// Started by a notebook, with its lesson and the kernel's source file.
    Companion(String, PathBuf),
}

pub fn parse() -> Result<Action> {
    let action = read(&mut lexopt::Parser::from_env());
    action.map_err(|error| anyhow!("{error}. `cargo run --bin check help` lists the commands"))
}

/// A word that names no lesson may be a mistyped command. If so, the error suggests that command.
pub fn suggest_command(word: &str, no_lesson: anyhow::Error) -> anyhow::Error {
    let guess = |command| anyhow!("there is no command `{word}`. Did you mean `{command}`?");
    similar_command(word).map_or(no_lesson, guess)
}

fn similar_command(word: &str) -> Option<&'static str> {
    nearest(word, COMMANDS.into_iter()).filter(|_| word.len() > 2)
}

fn read(parser: &mut lexopt::Parser) -> Result<Action> {
    let mut grade = grade::Request::default();
    let mut notebook = notebook::Request::default();
    let mut init = init::Request::default();
    let mut words = Vec::new();
    let mut options = Vec::new();
    loop {
        // A `--` before the first word was meant for cargo, and starts no command.
        if let Some(mut rest) = parser.try_raw_args().filter(|_| !words.is_empty())
            && rest.next_if(|word| word == "--").is_some()
        {
            grade.command = rest.collect();
            ensure!(!grade.command.is_empty(), "give a command after `--`");
            options.push(" COMMAND".into());
        }
        let Some(argument) = parser.next()? else {
            break;
        };
        if let Long(option) = argument {
            options.push(option.to_string());
        }
        match argument {
            Short('h') | Long("help") => return Ok(Action::Help),
            Short('V') | Long("version") => return Ok(Action::Version),
            Long("from") => grade.from = Some(parser.value()?.into()),
            Long("mistake") => grade.mistake = Some(parser.value()?.string()?),
            Long("language") => grade.language = Some(Language::named(&parser.value()?.string()?)?),
            Long("solutions") => grade.solutions = true,
            Long("holdouts") => grade.options.holdouts = true,
            Long("holdouts-dir") => {
                grade.holdouts_dir = Some(parser.value()?.into());
                grade.options.holdouts = true;
            }
            Long("seed") => grade.options.seed = parser.value()?.parse()?,
            Long("stretch") => grade.stretch = true,
            Long("show-output") => grade.show_output = true,
            Long("json") => grade.json = true,
            Long("setup-only") => notebook.setup_only = true,
            Long("no-browser") => notebook.no_browser = true,
            Long("from-source") => notebook.from_source = true,
            Long("prebuilt") => notebook.from_source = false,
            Long("kernel-only") => notebook.kernel_only = true,
            Long("student") => init.for_students = true,
            Long("all") => init.all_lessons = true,
            Value(word) if word == "protocol" && words.is_empty() && options.is_empty() => {
                return protocol::read(parser).map(Action::Protocol);
            }
            Value(word) => words.push(word.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let Some((command, rest)) = words.split_first() else {
        return Ok(Action::Nothing);
    };
    let lesson = rest.first().cloned();
    // A learner wants the next step at once. A program or a marker wants every verdict.
    grade.options.stop_early = !grade.json && !grade.options.holdouts;
    let action = match (command.as_str(), rest) {
        ("help", _) => Action::Help,
        ("watch", [] | [_]) => Action::Watch {
            lesson,
            stretch: grade.stretch,
        },
        ("run", []) => bail!("say which lesson to run. `check list` shows their names"),
        ("run", [lesson, cell @ ..]) if cell.len() < 2 => Action::Run {
            lesson: lesson.clone(),
            cell: (cell.first().map(|word| word.parse()).transpose())
                .map_err(|_| anyhow!("give a cell's number, as in `check run {lesson} 12`"))?,
        },
        ("counterexample", [] | [_] | [_, _]) => Action::Counterexample(rest.into()),
        ("language", [] | [_] | [_, _]) => Action::Language(rest.into()),
        ("examples", []) => bail!("say which lesson, as in `check examples 20`"),
        ("examples", [lesson, exercise @ ..]) if exercise.len() < 2 => Action::Examples {
            lesson: lesson.clone(),
            exercise: exercise.first().cloned(),
            request: grade,
        },
        ("list", []) => Action::List,
        ("hint", [] | [_] | [_, _]) => Action::Hint {
            words: rest.into(),
            stretch: grade.stretch,
        },
        ("hand-in", []) => bail!("say which lesson to hand in. `check list` shows their names"),
        ("hand-in", [lesson]) => Action::HandIn {
            lesson: lesson.clone(),
            stretch: grade.stretch,
        },
        ("update", []) => {
            bail!("give the new bundle, as in `check update ../mcp-lab-student.tar.gz`")
        }
        ("update", [bundle]) => Action::Update(bundle.into()),
        ("reset", []) => bail!("say which lesson to reset. `check list` shows their names"),
        ("reset", [lesson]) => Action::Reset(lesson.clone()),
        ("notebook", [] | [_]) => Action::Notebook(notebook::Request { lesson, ..notebook }),
        ("protocol", _) => bail!("put `protocol` first, and its options after it"),
        ("doctor", []) => Action::Doctor,
        ("init", []) => bail!("say where the course goes, as in `check init my-course`"),
        ("init", [folder]) => Action::Init(init::Request {
            folder: folder.into(),
            language: grade.language,
            ..init
        }),
        ("companion", [lesson, source]) => Action::Companion(lesson.clone(), source.into()),
        (_, []) => Action::Grade(grade::Request {
            lesson: Some(command.clone()).filter(|word| word != "all"),
            ..grade
        }),
        (_, [.., extra]) => match similar_command(command).filter(|known| known != command) {
            Some(known) => bail!("there is no command `{command}`; the nearest is `{known}`"),
            None if !COMMANDS.contains(&command.as_str()) && !extra.contains(['.', '/']) => {
                bail!("there is no command `{command}`. To grade a lesson, give its name alone")
            }
            None => bail!("`{extra}` is one word too many. A file to grade goes after --from"),
        },
    };
    for option in options {
        let applies = match action {
            Action::Notebook(_) => NOTEBOOK_OPTIONS.contains(&option.as_str()),
            Action::Examples { .. } => option == "from" || option == "solutions",
            Action::Init(_) => INIT_OPTIONS.contains(&option.as_str()) || option == "language",
            Action::Grade(_) => {
                !NOTEBOOK_OPTIONS.contains(&option.as_str())
                    && !INIT_OPTIONS.contains(&option.as_str())
            }
            Action::Watch { .. } | Action::Hint { .. } | Action::HandIn { .. } => {
                option == "stretch"
            }
            _ => false,
        };
        ensure!(applies, "--{option} does not go with `{command}`");
    }
    Ok(action)
}
