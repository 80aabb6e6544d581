//! Puts your three files together into a server.
//! `cargo run --bin robo-helper -- --help` lists what it can do.

#[allow(dead_code)]
mod guard;
mod service;
mod tools;

// Like `use guard::guard;`, but it still works if guard.rs has lost its `pub`.
robo_helper::use_guard!();

fn main() -> std::process::ExitCode {
    let server = robo_helper::Server {
        instructions: tools::INSTRUCTIONS,
        tools: tools::tools(),
        resources: tools::resources(),
        guard,
        new_service: service::RoomService::new,
    };
    server.run()
}
