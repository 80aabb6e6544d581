//! The names and texts that are drawn at random, so that a client cannot assume them.

use fastrand::Rng;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static DRAWS: AtomicU64 = AtomicU64::new(0);

pub fn word() -> String {
    let seed = mcp_lab::driver::seed().rotate_left(32) ^ DRAWS.fetch_add(1, Relaxed);
    let mut rng = Rng::with_seed(seed);
    (0..6).map(|_| rng.lowercase()).collect()
}

/// A text that is changed by trimming, by a wrong encoding and by undoing escapes a second time.
pub fn text() -> String {
    format!(" {} \"é茶🪶\" \\n data: {}\n", word(), word())
}

pub fn arguments() -> Value {
    json!({word(): format!("{} é", word()), "more": [0, false, null]})
}

pub fn scope(action: &str) -> String {
    format!("{}:{action}", word())
}
