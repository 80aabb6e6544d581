//! The messages between a notebook's kernel and its companion, the process `check companion`.
//!
//! The kernel sends a [`Request`], and the companion answers with a `Result<_, String>`.

use crate::rules::NoAnswer;
use serde_json::Value;

/// What the kernel asks for.
#[derive(Clone)]
pub enum Request {
    /// Asks about the attempt that has just begun. The answer is [`Opened`].
    Open,
    /// Runs the visible checks of this exercise. The answer is a [`Grade`].
    Grade(String),
    /// Opens a hint. The answer is a [`Hint`].
    Hint { exercise: String, level: usize },
    /// Asks for the reference answer to this exercise, as a `String`.
    Reveal(String),
    /// Looks for an input that this exercise gets wrong. The answer is a [`Counterexample`].
    Counterexample(String),
    /// Scores the examples in this text. The answer is [`Examples`].
    Examples(String),
    /// Saves a note. The answer is an `Option<String>`: the note's question, if its text is empty.
    Note { name: String, text: String },
    /// Adds this event to `events.jsonl`. The answer is `()`.
    Record(Value),
    /// Reports that a cell made this call, which a stage may ask for. The answer is `()`.
    Ran(String),
    /// Selects the handoff at this path, or the reference. The answer is a [`Start`].
    StartFrom(Option<String>),
    /// Asks whose version of each of these functions will run. The answer is a list of [`Author`].
    Authors(Vec<String>),
    /// Runs one of the learner's functions. The answer is [`Called`].
    Call {
        function: String,
        arguments: Vec<Value>,
    },
    /// Writes the submission record and any handoff. The answer is [`Finished`].
    Finish,
    /// Makes the ZIP. The answer is [`HandedIn`].
    HandIn,
}

/// How many checks passed, and how many there are.
pub type Score = (usize, usize);

/// The lesson's title, and the folder of this attempt.
pub struct Opened {
    pub title: String,
    pub folder: String,
    /// The same folder, without the learner's home in its path.
    pub shown_as: String,
}

/// The results of one exercise's visible checks.
pub struct Grade {
    pub score: Score,
    /// Why the function can't be run, and the compiler's own words.
    pub error: Option<(String, String)>,
    pub checks: Vec<Check>,
}

/// One row of the grade table.
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub unwritten: bool,
    pub message: String,
    /// Labelled lines to show under the message.
    pub details: Vec<String>,
}

/// One hint, and the number of hints that the exercise has.
pub struct Hint {
    /// It is `None` for level 0, which opens no hint.
    pub text: Option<String>,
    pub levels: usize,
}

/// An input on which the learner's function differs from the reference, if one was found.
pub struct Counterexample {
    pub summary: String,
    /// The call and its two results. It is empty if there is nothing to show.
    pub lines: Vec<String>,
}

/// What is said of the examples in one cell.
pub struct Examples {
    /// These are about the lines that name no function.
    pub general: Vec<Finding>,
    /// Each function that the cell has examples for, with what is said of those.
    pub functions: Vec<(String, Vec<Finding>)>,
    pub note: Option<String>,
}

/// One thing that is said of a learner's examples.
pub struct Finding {
    /// It is `None` for something that is neither right nor wrong.
    pub is_good: Option<bool>,
    pub text: String,
    /// Labelled lines to show under the text.
    pub details: Vec<String>,
}

/// The functions of an earlier lesson that this lesson starts from.
pub enum Start {
    /// The kit's version runs, because the learner has selected no handoff.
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
    /// The learner wrote it in this lesson.
    Learner(Score),
    /// The learner wrote it in an earlier lesson.
    Handoff(Score),
    /// The kit's, in place of a handoff.
    Reference,
    Supplied,
}

/// What one call of a learner's function returned and printed.
#[derive(Debug, PartialEq)]
pub struct Called {
    /// It is `Ok(None)` if the supplied version is to run instead.
    pub returned: Result<Option<Value>, NoAnswer>,
    pub printed: String,
}

/// What `lab.finish()` shows. Its paths are relative to the learner's folder.
pub struct Finished {
    pub unfinished: Vec<String>,
    /// What is on record, each with its label.
    pub facts: Vec<(String, String)>,
    pub warnings: Vec<String>,
    pub handoff: Option<String>,
    pub record: String,
}

/// What `lab.hand_in()` shows.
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
    /// The path of the ZIP, relative to the notebook's folder.
    pub link: Option<String>,
    /// An earlier ZIP that is better and so still counts, with its own link.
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
    Examples(text),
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
crate::json_struct!(Examples {
    general,
    functions,
    note
});
crate::json_struct!(Finding {
    is_good,
    text,
    details
});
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
