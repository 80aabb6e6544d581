//! Stops a build for Windows with one clear message. Every program of the kit needs this crate, so
//! the message comes before any error of the compiler.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "windows") {
        println!(
            "cargo::error=On Windows, MCP Lab runs in WSL: run `wsl --install`, then install Rust and the course there."
        );
    }
}
