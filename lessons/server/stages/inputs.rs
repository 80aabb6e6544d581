//! Where the checks' numbers and words come from.

use fastrand::Rng;
use std::sync::OnceLock;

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
    String::from_iter((0..6).map(|_| dice.lowercase()))
}

/// With something in it that breaks JSON which is built by pasting texts together.
pub fn awkward_text(dice: &mut Rng) -> String {
    format!("{} \"é茶\" \\ {}", word(dice), word(dice))
}
