//! Compares a search of 100,000 memories with the bare SQL query on the same file.
//! `solutions/memory/examples/search_benchmark.rs` does the measuring.

use super::Figure;
use crate::root;
use anyhow::{Result, ensure};
use grader::Kit;
use grader::compile::toolchain::cargo_build;
use std::collections::HashMap;
use std::process::{Command, Stdio};

const SERVER: &str = "personal-memory-solution";
const BENCHMARK: &str = "search_benchmark";

pub fn time() -> Result<Vec<Figure>> {
    let targets = ["--package", SERVER, "--bin", SERVER, "--example", BENCHMARK];
    let built = cargo_build(&Kit::at(root())?, &targets)?;
    let output = Command::new(built.program(BENCHMARK)?)
        .arg(built.program(SERVER)?)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "{BENCHMARK} failed");
    let medians: HashMap<String, [f64; 2]> = serde_json::from_slice(&output.stdout)?;
    let figure = |key: &str, what: &str| Figure {
        what: format!("100,000 memories: {what}"),
        ours: medians[key][0],
        peer: "the bare SQL query",
        theirs: medians[key][1],
        unit: "µs",
        at_most: 3.0,
    };
    Ok(vec![
        figure("tool", "`memory_search` for four words, over stdio"),
        figure("store", "the store's search for one rare word"),
    ])
}
