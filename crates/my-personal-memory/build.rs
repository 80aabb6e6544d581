//! Prepares the learner's `memory.rs`, so that any file which passes `check` also builds here.

fn main() -> std::io::Result<()> {
    let functions = [
        "primitive_for",
        "memory_schema",
        "validate_search",
        "validate_save",
        "validate_uri",
        "handle_save",
        "handle_search",
        "list_entries",
        "read_entry",
        "reflect_on",
    ];
    let file = learner_file::LearnerFile {
        path: "../../practical-work/memory/memory.rs".as_ref(),
        functions: &functions,
        neighbours: &["memory_server"],
    };
    file.prepare()
}
