//! `cargo xtask bench`: each figure beside its peer, measured in the same run.

mod cells;
mod class;
mod marking;
mod memory_search;
mod rustlings;
mod verdict;

use anyhow::{Result, bail, ensure};
use std::time::Duration;

type Benchmark = (&'static str, fn() -> Result<Vec<Figure>>);

const BENCHMARKS: [Benchmark; 8] = [
    ("verdict", verdict::time),
    ("memory", verdict::memory),
    ("rustlings", rustlings::time),
    ("cells", cells::time),
    ("search", memory_search::time),
    ("class", class::time),
    ("likeness", marking::likeness),
    ("scoring", marking::scoring),
];

pub struct Figure {
    pub what: String,
    pub ours: f64,
    pub peer: &'static str,
    pub theirs: f64,
    pub unit: &'static str,
    /// The target for `ours / theirs`.
    pub at_most: f64,
}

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
    for (_, measure) in BENCHMARKS
        .iter()
        .filter(|(name, _)| only.is_empty() || only.contains(name))
    {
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
