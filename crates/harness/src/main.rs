//! An answer with no functions. The grader asks cargo to build it, because that builds exactly the
//! libraries that every real answer is linked with.

fn main() {
    harness::serve(&[]);
}
