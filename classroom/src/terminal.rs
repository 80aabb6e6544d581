//! Prints text that may hold a learner's words.

use grader::text::one_line;
use std::io::Write;

const MOST_LISTED: usize = 40;

/// A closed pipe is no reason to stop.
pub fn say(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub fn list(heading: &str, items: &[String]) {
    if items.is_empty() {
        return;
    }
    say(&format!("\n{heading}"));
    for item in items.iter().take(MOST_LISTED) {
        say(&format!("  {}", one_line(item, 500)));
    }
    if items.len() > MOST_LISTED {
        say(&format!("  and {} more", items.len() - MOST_LISTED));
    }
}
