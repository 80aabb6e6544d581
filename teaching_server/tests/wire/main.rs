//! The real server and the real client, against each other and against shell scripts.

mod buggy_rules;
mod command_line;
mod limits;
mod mixes;
mod modes;
#[cfg(unix)]
mod processes;
mod raw_json;
mod support;
mod system;
mod tolerant;
mod tolerant_scripts;
