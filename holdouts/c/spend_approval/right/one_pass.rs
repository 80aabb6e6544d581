use mcp_lab::prelude::*;

fn spend_approval(call: &Call, approved: &[Call], in_doubt: &[Call]) -> Result<Vec<Call>, String> {
    let same = |other: &Call| other.name == call.name && other.args == call.args;
    let mut left = Vec::new();
    let mut spent = false;
    for approval in approved {
        if !spent && same(approval) {
            spent = true;
        } else {
            left.push(approval.clone());
        }
    }
    if spent && !in_doubt.iter().any(same) {
        Ok(left)
    } else {
        Err("no".into())
    }
}
