// Mistake: drops other approvals that are in doubt.
// Earns: another call's approval stays in the list, even while that call is in doubt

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
    left.remove(index);
    left.retain(|approval| !in_doubt.contains(approval));
    Ok(left)
}
