// Mistake: leaves both rules to the server's instructions, and allows everything.
// Earns: refuse pick_up when its object is the green block

use mcp_lab::prelude::*;

pub fn guard(_name: &str, _args: &Value, _calls: &[Call]) -> Result<(), String> {
    Ok(())
}
