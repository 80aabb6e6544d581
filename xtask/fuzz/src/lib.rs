//! Properties that must hold for any input, for the code that reads input from outside the kit.
//!
//! Each module has a function `check`, which takes arbitrary bytes and panics if a property fails.
//! The fuzz targets call these functions, and so do the seeded tests in
//! `grader/tests/properties.rs`.

pub mod framing;
pub mod messages;
pub mod reader;

/// A random generator that is seeded from the input, so that a failing input fails again when it is
/// replayed.
fn choices_for(bytes: &[u8]) -> fastrand::Rng {
    let mix = |seed: u64, byte: &u8| seed.wrapping_mul(31).wrapping_add(u64::from(*byte));
    fastrand::Rng::with_seed(bytes.iter().fold(0, mix))
}
