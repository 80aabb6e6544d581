//! Draws the numbers and words that the checks send.

use fastrand::Rng;
pub use mcp_lab::driver::{hide, is_hidden};

/// Every JavaScript object has these keys, so a table of handlers seems to have them too.
pub const INHERITED_KEYS: [&str; 3] = ["constructor", "toString", "__proto__"];

pub fn seeded_rng() -> Rng {
    Rng::with_seed(mcp_lab::driver::seed())
}

pub fn rounds() -> usize {
    if is_hidden() { 40 } else { 10 }
}

pub fn word(rng: &mut Rng) -> String {
    (0..6).map(|_| rng.lowercase()).collect()
}

/// Returns a text that is easily damaged. Its quotes break JSON that is built by pasting texts
/// together, and other parts of it would be changed by a template, a trim or a count of UTF-16
/// units.
pub fn awkward_text(rng: &mut Rng) -> String {
    let first = word(rng);
    let second = word(rng).to_uppercase();
    format!(" {first} \"é茶🧮\" \\ <$&> {{0}} %s\n{second} ")
}
