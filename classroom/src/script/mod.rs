//! Reads Python, TypeScript and JavaScript as text, without running any of it.
//!
//! `lexer` cuts a file into tokens, which `likeness` compares. `imports` follows a program's imports
//! from its main file, to find which of a student's files it uses and which packages it needs.

mod imports;
mod lexer;

pub use imports::{Import, Imports};
pub use lexer::{Kind, Token, tokens};

use grader::language::Language;

pub fn comment_sign(language: Language) -> &'static str {
    match language {
        Language::Python => "#",
        _ => "//",
    }
}
