use mcp_lab::prelude::*;

/// Uses up the first approval that equals `call`, and returns the others in their order.
///
/// Refuses if no approval equals `call`, or if a call in `in_doubt` equals it. The other calls in
/// `in_doubt` make no difference.
pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    // ANSWER
    if in_doubt.contains(call) {
        return Err("the same call may have run already".into());
    }
    let Some(index) = approved.iter().position(|approval| approval == call) else {
        return Err("no approval is left for exactly this call".into());
    };
    let mut left = approved.to_vec();
    left.remove(index);
    Ok(left)
    // STARTER
    // let _ = (call, approved, in_doubt);
    // todo!()
    // END
}
