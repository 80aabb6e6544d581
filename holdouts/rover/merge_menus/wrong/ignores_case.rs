// Mistake: sees a clash between names that differ in case.
// Earns: tools whose names differ on the menu don't clash

use mcp_lab::prelude::*;

pub fn merge_menus(local: &[Value], remote: &[Value]) -> Result<Vec<Value>, String> {
    let mut menu: Vec<Value> = Vec::new();
    for tool in local.iter().chain(remote) {
        let name = tool["name"].as_str().unwrap_or("").replace('.', "__");
        if menu.iter().any(|earlier| {
            earlier["name"]
                .as_str()
                .is_some_and(|taken| taken.eq_ignore_ascii_case(&name))
        }) {
            return Err(format!("{name} is taken"));
        }
        let mut renamed = tool.clone();
        renamed["name"] = json!(name);
        menu.push(renamed);
    }
    Ok(menu)
}
