//! Prepares the learner's `rover.rs`, so that any file which passes `check` also builds here.

fn main() -> std::io::Result<()> {
    // main.rs puts Rover's desk in `CARGO_MANIFEST_DIR`, so point that at the learner's folder.
    let package = std::env::current_dir()?;
    let kit = package.ancestors().nth(2).unwrap_or(&package);
    let folder = kit.join("practical-work").join("rover");
    println!("cargo::rustc-env=CARGO_MANIFEST_DIR={}", folder.display());
    let file = learner_file::LearnerFile {
        path: "../../practical-work/rover/rover.rs".as_ref(),
        functions: &["to_our_shape", "merge_menus", "route", "tool_message"],
        neighbours: &["agent"],
    };
    file.prepare()
}
