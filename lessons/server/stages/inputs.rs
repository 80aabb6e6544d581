//! Where the checks' numbers and words come from.

use fastrand::Rng;
use std::sync::OnceLock;

/// Every JavaScript object has these keys, so a table of handlers seems to have them too.
pub const INHERITED_KEYS: [&str; 3] = ["constructor", "toString", "__proto__"];

static SALT: OnceLock<u64> = OnceLock::new();

/// For the holdouts: other inputs and more of them, and no hint that gives one away.
pub fn hide(salt: u64) {
    SALT.get_or_init(|| salt);
}

pub fn is_hidden() -> bool {
    SALT.get().is_some()
}

pub fn dice() -> Rng {
    Rng::with_seed(mcp_lab::driver::seed() ^ SALT.get().unwrap_or(&0))
}

pub fn rounds() -> usize {
    if is_hidden() { 40 } else { 10 }
}

pub fn word(dice: &mut Rng) -> String {
    (0..6).map(|_| dice.lowercase()).collect()
}

/// With something in it that breaks JSON which is built by pasting texts together, and something
/// that a template, a trim or a count of UTF-16 units would change.
pub fn awkward_text(dice: &mut Rng) -> String {
    let first = word(dice);
    let second = word(dice).to_uppercase();
    format!(" {first} \"é茶🧮\" \\ <$&> {{0}} %s\n{second} ")
}
