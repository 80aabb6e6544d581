// Mistake: turns `-` into `_`.
// Earns: only the dots of a name change: not its other characters, its length, the description or the schema

use mcp_lab::prelude::*;

pub fn merge_menus(local: &[Value], remote: &[Value]) -> Result<Vec<Value>, String> {
    let mut menu: Vec<Value> = Vec::new();
    for tool in local.iter().chain(remote) {
        let name = tool["name"]
            .as_str()
            .unwrap_or("")
            .replace('.', "__")
            .replace('-', "_");
        if menu.iter().any(|earlier| earlier["name"] == name) {
            return Err(format!("two tools would reach the model as {name}"));
        }
        let mut renamed = tool.clone();
        renamed["name"] = json!(name);
        menu.push(renamed);
    }
    Ok(menu)
}
