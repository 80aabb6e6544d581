//! What a student and a marker do on Windows. On Linux, every command here runs under Wine.
//!
//! `cargo xtask test windows` runs these tests. They are programs of the system that they run on,
//! and everything that they start is built by Windows' own cargo, in a copy of the kit.
#![cfg(any(windows, target_os = "linux"))]

#[cfg(target_os = "linux")]
mod class;
mod commands;
mod computer;
mod lessons;
mod notebooks;
mod servers;
mod verdicts;
