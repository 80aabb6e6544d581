// Mistake: refuses everything while any call is in doubt.
// Earns: a different call in doubt doesn't hold this one up

use mcp_lab::prelude::*;

pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    if !in_doubt.is_empty() {
        return Err("the same call may have run already".into());
    }
    let Some(index) = approved.iter().position(|approval| approval == call) else {
        return Err("no approval is left for exactly this call".into());
    };
    let mut left = approved.to_vec();
    left.remove(index);
    Ok(left)
}
