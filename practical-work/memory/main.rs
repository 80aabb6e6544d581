//! Hands the functions in `memory.rs` to the supplied server, which is in `crates/memory_server/`.

// Like `mod memory; use memory::*;`, but it still works if memory.rs has lost a `pub`.
learner_file::module!(memory);

#[allow(clippy::redundant_closure, reason = "it lets a function be generic")]
fn main() -> std::process::ExitCode {
    ::memory_server::main(::memory_server::Answers {
        memory_schema: |tool| memory_schema(tool),
        validate_search: |arguments| validate_search(arguments),
        validate_save: |arguments| validate_save(arguments),
        validate_uri: |uri| validate_uri(uri),
        handle_save: |arguments, number| handle_save(arguments, number),
        handle_search: |hits| handle_search(hits),
        list_entries: |entries| list_entries(entries),
        read_entry: |entry| read_entry(entry),
        reflect_on: |topic, hits| reflect_on(topic, hits),
    })
}
