fn main() -> std::io::Result<()> {
    // main.rs keeps Rover's desk in this folder, which must be the learner's.
    let kit = std::env::current_dir()?.join("../..").canonicalize()?;
    let folder = kit.join("practical-work/rover");
    println!("cargo::rustc-env=CARGO_MANIFEST_DIR={}", folder.display());
    let file = learner_file::LearnerFile {
        path: "../../practical-work/rover/rover.rs".as_ref(),
        functions: &["to_our_shape", "merge_menus", "route", "tool_message"],
        neighbours: &["agent"],
    };
    file.prepare()
}
