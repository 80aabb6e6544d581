use mcp_lab::prelude::*;

pub fn spend_approval(
    call: &Call,
    approved: &[Call],
    in_doubt: &[Call],
) -> Result<Vec<Call>, String> {
    let around: Vec<&[Call]> = approved.splitn(2, |approval| approval == call).collect();
    match (around.len(), in_doubt.contains(call)) {
        (2, false) => Ok(around.concat()),
        _ => Err(format!("{} needs a person", call.name)),
    }
}
