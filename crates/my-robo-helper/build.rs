fn main() -> std::io::Result<()> {
    let file = learner_file::LearnerFile {
        path: "../../practical-work/lesson20/guard.rs".as_ref(),
        functions: &["guard"],
        neighbours: &["robo_helper", "service", "tools"],
    };
    file.prepare()
}
