//! Prepares the learner's `guard.rs`, so that any file which passes `check` also builds here.

fn main() -> std::io::Result<()> {
    let file = learner_file::LearnerFile {
        path: "../../practical-work/lesson20/guard.rs".as_ref(),
        functions: &["guard"],
        neighbours: &["robo_helper", "service", "tools"],
    };
    file.prepare()
}
