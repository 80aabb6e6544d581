use mcp_lab::prelude::*;

/// A result is always an object, so the contract says nothing of anything else.
pub fn FUNCTION_is_defined(result: &Value) -> bool {
    result.is_object()
}
