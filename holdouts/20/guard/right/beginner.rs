// Style: nested ifs, no `pub`, and debug printing.

use mcp_lab::prelude::*;

fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    println!("checking {name} with {args}");
    if calls.len() > 39 {
        return Err(String::from("too many calls"));
    }
    if name == "pick_up" {
        eprintln!("a pick-up, after {} calls", calls.len());
        if args["object"] == "green block" {
            return Err(String::from("protected"));
        }
    }
    Ok(())
}
