use mcp_lab::prelude::*;

/// The contract ends with "allow everything else".
pub fn guard_is_defined(_name: &str, _args: &Value, _calls: &[Call]) -> bool {
    true
}
