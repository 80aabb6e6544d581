//! The grader builds this program only to build the crates in its `Cargo.toml`.

fn main() {}
