use mcp_lab::prelude::*;

/// Allows a call if `name` is, exactly, in both lists, and refuses every other call.
///
/// `advertised` is what the server says it has. `allowed` is what the operator permits.
pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    // ANSWER
    if !advertised.contains(&name) {
        return Err(format!("the server does not advertise {name}"));
    }
    if !allowed.contains(&name) {
        return Err(format!("the operator has not allowed {name}"));
    }
    Ok(())
    // STARTER
    // // Wrong on purpose: this lets the server decide what is allowed.
    // if !advertised.contains(&name) {
    //     return Err(format!("the server does not advertise {name}"));
    // }
    // Ok(())
    // END
}
