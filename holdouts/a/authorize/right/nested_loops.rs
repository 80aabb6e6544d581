// Style: nested loops, no `pub`, an empty refusal, and printing with no newline.

use mcp_lab::prelude::*;

fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {
    for offered in advertised {
        for permitted in allowed {
            if offered == permitted && *offered == name {
                print!("found {name}");
                return Ok(());
            }
        }
    }
    Err(String::new())
}
