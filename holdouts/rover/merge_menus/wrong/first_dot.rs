// Mistake: replaces only the first dot.
// Earns: every `.` in a name becomes `__`, not only the first

use mcp_lab::prelude::*;

pub fn merge_menus(local: &[Value], remote: &[Value]) -> Result<Vec<Value>, String> {
    let mut menu: Vec<Value> = Vec::new();
    for tool in local.iter().chain(remote) {
        let name = tool["name"].as_str().unwrap_or("").replacen('.', "__", 1);
        if menu.iter().any(|earlier| earlier["name"] == name) {
            return Err(format!("{name} is taken"));
        }
        let mut renamed = tool.clone();
        renamed["name"] = json!(name);
        menu.push(renamed);
    }
    Ok(menu)
}
