// Mistake: compares lists without their lengths, so an approved list may grow.
// Earns: near misses

use mcp_lab::prelude::*;

fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        _ => a == b,
    }
}

pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    let is_it = |other: &Call| other.name == call.name && same(&other.args, &call.args);
    if in_doubt.iter().any(is_it) {
        return Err("it may have run already".into());
    }
    let index = approved
        .iter()
        .position(is_it)
        .ok_or("it is not approved")?;
    let mut left = approved.to_vec();
    left.remove(index);
    Ok(left)
}
