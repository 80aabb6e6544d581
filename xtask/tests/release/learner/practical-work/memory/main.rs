//! Hands the functions in `memory.rs` to the supplied server, which is in `memory_server/`.

#[allow(unused, reason = "an unwritten function uses nothing yet")]
mod memory;

fn main() -> std::process::ExitCode {
    memory_server::main(memory_server::Answers {
        memory_schema: memory::memory_schema,
        validate_search: memory::validate_search,
        validate_save: memory::validate_save,
        validate_uri: memory::validate_uri,
        handle_save: memory::handle_save,
        handle_search: memory::handle_search,
        list_entries: memory::list_entries,
        read_entry: memory::read_entry,
        reflect_on: memory::reflect_on,
    })
}
