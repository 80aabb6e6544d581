// Mistake: changes the order of the other approvals.
// Earns: find the approval wherever it is, and keep the others in their order

use mcp_lab::prelude::*;

pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    if in_doubt.contains(call) {
        return Err("the same call may have run already".into());
    }
    let Some(index) = approved.iter().position(|approval| approval == call) else {
        return Err("no approval is left for exactly this call".into());
    };
    let mut left = approved.to_vec();
    left.swap_remove(index);
    Ok(left)
}
