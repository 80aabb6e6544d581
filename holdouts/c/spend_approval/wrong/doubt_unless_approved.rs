// Mistake: lets a spare approval repeat a call in doubt.
// Earns: refuse a call that equals one in doubt, even if it has an approval: the first may have run

use mcp_lab::prelude::*;

pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    if in_doubt.contains(call) && !approved.contains(call) {
        return Err("the same call may have run already".into());
    }
    let Some(index) = approved.iter().position(|approval| approval == call) else {
        return Err("no approval is left for exactly this call".into());
    };
    let mut left = approved.to_vec();
    left.remove(index);
    Ok(left)
}
