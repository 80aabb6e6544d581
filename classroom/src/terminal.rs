//! Prints text that may hold a learner's words.

use grader::text::one_line;
use std::io::Write;

const MAX_LISTED: usize = 40;

/// Prints a line. Unlike `println!`, it does not panic if the output is piped to a program that
/// has ended, such as `head`.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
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
