//! The worked answers of `remote` and `sign-in`, against programs that other people wrote.
//!
//! `docs/conformance.md` reports what these tests find.

mod provider;
mod rmcp_client;
mod sdks;
mod suite;
mod support;
