//! The server with `memory_forget`. A learner makes the same two changes to the lesson's main.rs.

mod forget;
#[path = "../memory.rs"]
#[allow(dead_code, reason = "the server never calls `primitive_for`")]
mod memory;

fn main() -> std::process::ExitCode {
    let answers = memory_server::Answers {
        memory_schema: memory::memory_schema,
        validate_search: memory::validate_search,
        validate_save: memory::validate_save,
        validate_uri: memory::validate_uri,
        handle_save: memory::handle_save,
        handle_search: memory::handle_search,
        list_entries: memory::list_entries,
        read_entry: memory::read_entry,
        reflect_on: memory::reflect_on,
    };
    memory_server::main_with(answers, vec![forget::tool()])
}
