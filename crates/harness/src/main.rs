//! An answer with no function. The grader has cargo build it, for the sake of its libraries.

fn main() {
    harness::serve(&[]);
}
