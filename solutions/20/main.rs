//! Puts your three files together into a server.
//! `cargo run --bin robo-helper -- --help` lists what it can do.

// Like `mod guard; use guard::*;`, but it still works if guard.rs has lost its `pub`.
learner_file::module!(guard);
mod service;
mod tools;

#[allow(clippy::redundant_closure, reason = "it lets a function be generic")]
fn main() -> std::process::ExitCode {
    let server = ::robo_helper::Server {
        instructions: tools::INSTRUCTIONS,
        tools: tools::tools(),
        resources: tools::resources(),
        guard: |name, args, calls| guard(name, args, calls),
        new_service: service::RoomService::new,
    };
    server.run()
}
