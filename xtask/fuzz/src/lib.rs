//! What must hold for any input. Each `check` panics if it doesn't.
//!
//! The fuzz targets call these, and so do the seeded tests in `grader/tests/properties.rs`.

pub mod framing;
pub mod messages;
pub mod reader;

/// The same input always makes the same choices, so a failure replays.
fn choices_for(bytes: &[u8]) -> fastrand::Rng {
    let mix = |seed: u64, byte: &u8| seed.wrapping_mul(31).wrapping_add(u64::from(*byte));
    fastrand::Rng::with_seed(bytes.iter().fold(0, mix))
}
