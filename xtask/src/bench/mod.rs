//! `cargo xtask bench` measures the kit's speed, and fails if a target is missed.
//!
//! A time depends on the machine, so most targets are ratios. Each benchmark measures our program
//! and a peer, such as `rustc` or nbgrader, in the same run, and returns a [`Figure`] for each pair.
//! `docs/performance.md` describes the benchmarks and holds the latest figures.

mod cells;
mod class;
mod marking;
mod memory_search;
mod programs;
mod rustlings;
mod standalone;
mod verdict;

use anyhow::{Result, bail, ensure};
use grader::language::Language;
use std::time::Duration;

type Benchmark = (&'static str, fn() -> Result<Vec<Figure>>);

const BENCHMARKS: [Benchmark; 13] = [
    ("verdict", verdict::time),
    ("programs", verdict::programs),
    ("memory", verdict::memory),
    ("rustlings", rustlings::time),
    ("standalone", standalone::time),
    ("cells", cells::time),
    ("search", memory_search::time),
    ("class", class::time),
    ("class-rust", || programs::time(Language::Rust)),
    ("class-python", || programs::time(Language::Python)),
    ("class-typescript", || programs::time(Language::TypeScript)),
    ("likeness", marking::likeness),
    ("scoring", marking::scoring),
];

/// One row of the results: our measurement, and that of the peer or the budget.
pub struct Figure {
    pub what: String,
    pub ours: f64,
    pub peer: &'static str,
    pub theirs: f64,
    pub unit: &'static str,
    /// The target is met if `ours / theirs` is no more than this.
    pub at_most: f64,
}

/// Runs the named benchmarks, or all of them if `only` is empty.
pub fn run(only: &[&str]) -> Result<()> {
    let names = BENCHMARKS.map(|(name, _)| name);
    if let Some(unknown) = only.iter().find(|name| !names.contains(name)) {
        bail!(
            "there is no benchmark `{unknown}`. They are {}",
            names.join(", ")
        );
    }
    println!(
        "| what | ours | against | theirs | ratio | target |\n| --- | --- | --- | --- | --- | --- |"
    );
    let mut missed = 0;
    for (name, measure) in BENCHMARKS {
        if !only.is_empty() && !only.contains(&name) {
            continue;
        }
        for Figure {
            what,
            ours,
            peer,
            theirs,
            unit,
            at_most,
        } in measure()?
        {
            let ratio = ours / theirs;
            let verdict = if ratio <= at_most { "met" } else { "MISSED" };
            missed += usize::from(ratio > at_most);
            println!(
                "| {what} | {ours:.0} {unit} | {peer} | {theirs:.0} {unit} | {ratio:.4} | {}: {verdict} |",
                (at_most * 1e4).round() / 1e4
            );
        }
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}

pub fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
