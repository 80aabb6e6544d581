//! Reads `[schema, value]`, and says how the value fails the schema, or why that can't be told.
//!
//! It is a program of its own so that `check` need not be built with a validator. It is built
//! without the means to fetch a `$ref`.

use mcp_lab::ipc;
use serde_json::Value;

fn main() -> std::io::Result<()> {
    let (schema, value): (Value, Value) = ipc::receive()?.unwrap_or_default();
    let verdict: Result<Option<String>, String> = match jsonschema::validator_for(&schema) {
        Ok(validator) => Ok(validator
            .validate(&value)
            .err()
            .map(|error| format!("structuredContent{}: {error}", error.instance_path()))),
        Err(error) => Err(format!("its schema can't be applied: {error}")),
    };
    ipc::send(&verdict)
}
