//! Abacus on the web. `notebooks/remote.md` has the stages.

pub mod rpc;
pub mod settings;
pub mod tallies;
pub mod web;

use rpc::Answer;
use serde_json::{Value, json};
use settings::SETTINGS;
use web::Exchange;

fn main() {
    web::serve(SETTINGS.port, handle);
}

/// Answers one HTTP request. Each runs on a thread of its own.
fn handle(exchange: &Exchange) {
    todo!("answer {} {}", exchange.method, exchange.path)
}

/// Gives the result of one JSON-RPC request, or its error. Until stage 10, `user` is "local".
pub fn answer(user: &str, request: &Value) -> Answer {
    rpc::require_meta(request)?;
    rpc::require_version(request)?;
    if request["method"] == "server/discover" {
        return Ok(rpc::discovery(json!({"tools": {}, "resources": {}})));
    }
    tallies::answer(user, request)
}
