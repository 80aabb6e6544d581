// Mistake: compares only flavor and tubs.
// Earns: an approval covers exactly its arguments: not more, not fewer, not nearly the same

use mcp_lab::prelude::*;

pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    if in_doubt.contains(call) {
        return Err("the same call may have run already".into());
    }
    let Some(index) = approved.iter().position(|approval| {
        approval.name == call.name
            && ["flavor", "tubs"]
                .iter()
                .all(|key| approval.args[key] == call.args[key])
    }) else {
        return Err("no approval is left for exactly this call".into());
    };
    let mut left = approved.to_vec();
    left.remove(index);
    Ok(left)
}
