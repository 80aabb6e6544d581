//! HTTP and OAuth on loopback, for the lessons' drivers and for Unit D's scripted servers.
//!
//! This is written by hand so that it can send, and see, what a real library would refuse. It reads
//! every lawful spelling of HTTP/1.1, and each read has a limit in bytes and in time. It connects
//! only to 127.0.0.1, and never looks up a name.
//!
//! [`wire`] has the messages, [`connection`] is the client's end and [`server`] is the other end.
//! [`listening`] starts a learner's server on a [`port`] that no other driver has. [`token`],
//! [`issuer`] and [`oauth`] are the parts of an authorization server.

pub mod connection;
pub mod issuer;
pub mod listening;
pub mod oauth;
pub mod port;
pub mod server;
mod socket;
pub mod token;
pub mod wire;

pub use {base64, ring};
