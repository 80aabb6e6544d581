//! Writes a lesson's starter files to `OUT_DIR`, so that its tests can run the program that a
//! learner first builds. The tests cannot use `practical-work/`, because a learner edits it.

#[path = "../../grader/src/solution.rs"]
mod solution;

use std::path::PathBuf;
use std::{env, fs};

fn main() -> anyhow::Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for entry in fs::read_dir(".")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            println!("cargo::rerun-if-changed={}", path.display());
            let starter = solution::SolutionSource::parse(&fs::read_to_string(&path)?)?.starter;
            // A file that `include!` reads cannot have a module's doc comment.
            fs::write(out.join(&path), starter.replace("//!", "//"))?;
        }
    }
    Ok(())
}
