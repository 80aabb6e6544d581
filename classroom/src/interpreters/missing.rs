//! Finds the imports of a program that its interpreter does not have.
//!
//! The imports are read from the program's text, and the interpreter is asked about them with none
//! of the student's files present. What the program prints, such as an `ImportError`, is never used.

use super::run_script;
use crate::script::Import;
use anyhow::{Result, ensure};
use grader::Grader;
use grader::compile::launcher::Ports;
use grader::language::Language;
use grader::text::one_line;
use std::collections::BTreeSet;

/// Each has the name that could not be found as its `module`.
pub fn missing_imports(
    grader: &Grader,
    language: Language,
    imports: BTreeSet<Import>,
) -> Result<Vec<Import>> {
    // A relative import is here only if the student's files don't answer it.
    let (mut missing, asked): (Vec<Import>, Vec<Import>) = imports
        .into_iter()
        .filter(|import| !import.module.contains(char::is_control))
        .partition(|import| import.module.starts_with('.'));
    let questions: Vec<_> = asked.iter().map(|one| (&one.module, &one.names)).collect();
    let script = match language {
        Language::Python => ("missing.py", include_str!("missing.py")),
        _ => ("missing.mjs", include_str!("missing.mjs")),
    };
    let files = [
        script,
        ("imports.json", &serde_json::to_string(&questions)?),
    ];
    let (answers, complaint) = run_script(grader, language, &files, &Ports::NONE)?;
    ensure!(
        answers.len() == asked.len(),
        "the program's imports could not be checked: {}",
        one_line(complaint.trim().lines().last().unwrap_or(""), 150)
    );
    for (import, module) in asked.into_iter().zip(answers) {
        if !module.is_empty() {
            missing.push(Import { module, ..import });
        }
    }
    Ok(missing)
}
