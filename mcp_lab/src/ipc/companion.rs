//! From a notebook's kernel to `check companion`, which answers with a `Result<_, String>`.

use crate::rules::NoAnswer;
use serde_json::Value;

/// Each names the type of its answer.
#[derive(Clone)]
pub enum Request {
    /// [`Opened`]
    Open,
    /// [`Grade`] for this exercise.
    Grade(String),
    /// [`Hint`]
    Hint { exercise: String, level: usize },
    /// `String`: the reference answer to this exercise.
    Reveal(String),
    /// [`Counterexample`] for this exercise.
    Counterexample(String),
    /// `Option<String>`: the note's question, if its text is empty.
    Note { name: String, text: String },
    /// `()`. The event is a line of `events.jsonl`.
    Record(Value),
    /// `()`. A call that a stage may ask for.
    Ran(String),
    /// [`Start`], from the handoff at this path.
    StartFrom(Option<String>),
    /// A list of [`Author`], for these functions.
    Authors(Vec<String>),
    /// [`Called`]
    Call {
        function: String,
        arguments: Vec<Value>,
    },
    /// [`Finished`]
    Finish,
    /// [`HandedIn`]
    HandIn,
}

/// How many checks passed, and how many there are.
pub type Score = (usize, usize);

pub struct Opened {
    pub title: String,
    pub folder: String,
    /// The same folder, without the learner's home in its path.
    pub shown_as: String,
}

pub struct Grade {
    pub score: Score,
    /// Why the function can't be run, and the compiler's own words.
    pub error: Option<(String, String)>,
    pub checks: Vec<Check>,
}

pub struct Check {
    pub name: String,
    pub passed: bool,
    pub unwritten: bool,
    pub message: String,
    /// Labelled lines for under the message.
    pub details: Vec<String>,
}

pub struct Hint {
    /// `None` for level 0.
    pub text: Option<String>,
    pub levels: usize,
}

pub struct Counterexample {
    pub summary: String,
    /// The call and its two results. Empty if there is none to show.
    pub lines: Vec<String>,
}

pub enum Start {
    Reference,
    Selected {
        path: String,
        score: Score,
        is_worked_example: bool,
        /// The folder of a newer handoff that has other code.
        newer_in: Option<String>,
    },
    Invalid {
        path: String,
        reason: String,
    },
}

/// Whose version of a function runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    Learner(Score),
    /// The learner's, from an earlier lesson.
    Handoff(Score),
    /// The kit's, in place of a handoff.
    Reference,
    Supplied,
}

#[derive(Debug, PartialEq)]
pub struct Called {
    /// `Ok(None)` if the supplied version is to run.
    pub returned: Result<Option<Value>, NoAnswer>,
    pub printed: String,
}

/// Paths here are those to show.
pub struct Finished {
    pub unfinished: Vec<String>,
    /// What is on record, each with its label.
    pub facts: Vec<(String, String)>,
    pub warnings: Vec<String>,
    pub handoff: Option<String>,
    pub record: String,
}

pub struct HandedIn {
    /// The saved file that was packed, and how many seconds ago it was saved.
    pub notebook: Option<(String, u64)>,
    /// Each exercise with its score, and why it can't be run if it can't.
    pub scores: Vec<(String, Score, Option<String>)>,
    pub notes: Vec<String>,
    /// The attempt whose evidence was packed, if that is not this one.
    pub earlier_run: Option<String>,
    pub warnings: Vec<String>,
    pub unfinished: Vec<String>,
    pub zip: String,
    /// The way to the ZIP from the notebook's folder.
    pub link: Option<String>,
    /// An earlier ZIP that is better and so still counts, and the way to it.
    pub better: Option<(String, Option<String>)>,
    /// Where older ZIPs were put.
    pub moved_to: Option<String>,
}

crate::json_enum!(Request {
    Open,
    Grade(exercise),
    Hint { exercise, level },
    Reveal(exercise),
    Counterexample(exercise),
    Note { name, text },
    Record(event),
    Ran(call),
    StartFrom(path),
    Authors(functions),
    Call { function, arguments },
    Finish,
    HandIn,
});
crate::json_struct!(Opened {
    title,
    folder,
    shown_as
});
crate::json_struct!(Grade {
    score,
    error,
    checks
});
crate::json_struct!(Check {
    name,
    passed,
    unwritten,
    message,
    details
});
crate::json_struct!(Hint { text, levels });
crate::json_struct!(Counterexample { summary, lines });
crate::json_enum!(Start { Reference, Selected { path, score, is_worked_example, newer_in }, Invalid { path, reason } });
crate::json_enum!(Author { Learner(score), Handoff(score), Reference, Supplied });
crate::json_struct!(Called { returned, printed });
crate::json_struct!(Finished {
    unfinished,
    facts,
    warnings,
    handoff,
    record
});
crate::json_struct!(HandedIn {
    notebook,
    scores,
    notes,
    earlier_run,
    warnings,
    unfinished,
    zip,
    link,
    better,
    moved_to
});
