//! Tests of the grading engine. They are one program, so that they are linked once and share one
//! [`Grader`]. A test that compiles many answers, or that waits for a time limit, is marked as slow.

#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod network;
mod notebooks_as_saved;
mod verdicts;
mod whole_submission;

use grader::{Grader, Kit};
use std::sync::LazyLock;

static GRADER: LazyLock<Grader> =
    LazyLock::new(|| Grader::new(Kit::at(common::root()).unwrap()).unwrap());
