//! A learner's own examples: calls of a function, each with the result that they expect.
//!
//! ```text
//! guard("pick_up", {"object": "red block"}, []) => Ok
//! ```
//!
//! `passage` finds the text in a file or a notebook's cells, and `written` reads it one example at a
//! time. `parser` turns an example into a case, going by the `shape` of each type in the signature.
//! Examples are data: none is ever compiled, so a typo can't stop the learner's code from building.
//!
//! Two things are then done with them. `trial` runs them on the learner's own function. `score`
//! runs them on the `known` right and wrong answers, which only a teacher's copy of the kit has,
//! and `agreement` says whether the contract settles the expected result. `findings` puts the
//! results into words, for a terminal, a notebook and a feedback page alike.

mod agreement;
mod findings;
mod known;
mod parser;
mod passage;
mod scanner;
mod score;
mod shape;
mod trial;
mod written;

pub use findings::{Assessment, FunctionAssessment, starting_point};
pub use known::{KnownAnswers, Mistake};
pub use mcp_lab::ipc::companion::Finding;
pub use passage::{FILE, Passage};
pub use score::Score;
pub use trial::{Trial, Trials};
pub use written::{Example, Remark, Written};
