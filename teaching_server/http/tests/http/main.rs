//! The real program, from outside: raw bytes, the official clients, and its scenes.

mod endpoint;
mod library;
mod official;
mod scenes;
mod sign_in;
mod support;
