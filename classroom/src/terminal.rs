//! Prints text that may hold a learner's words.

use grader::text::one_line;
use std::collections::BTreeMap;
use std::io::Write;

const MAX_LISTED: usize = 40;
/// If more students than this have the same reason, a count takes the place of their names.
const MAX_NAMED: usize = 3;

/// Prints a line. Unlike `println!`, it does not panic if the output is piped to a program that
/// has ended, such as `head`.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Makes a line from each student's name and reason. A reason that many share gets only one line.
pub fn count_repeats<'a>(
    students: impl Iterator<Item = (&'a String, &'a String)> + Clone,
) -> Vec<String> {
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for (_, reason) in students.clone() {
        *counts.entry(reason).or_default() += 1;
    }
    counts.retain(|_, count| *count > MAX_NAMED);
    let shared = counts
        .iter()
        .map(|(reason, count)| format!("{count} students: {reason}"));
    let named = students
        .filter(|(_, reason)| !counts.contains_key(reason))
        .map(|(name, reason)| format!("{name}: {reason}"));
    shared.chain(named).collect()
}

/// Prints items under a heading, each on one line and with no control characters. An empty list
/// prints nothing.
pub fn list(heading: &str, items: &[String]) {
    if items.is_empty() {
        return;
    }
    say(&format!("\n{heading}"));
    for item in items.iter().take(MAX_LISTED) {
        say(&format!("  {}", one_line(item, 500)));
    }
    if items.len() > MAX_LISTED {
        say(&format!("  and {} more", items.len() - MAX_LISTED));
    }
}
