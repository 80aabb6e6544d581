// Mistake: looks for clashes with local tools only.
// Earns: two remote tools that get one name are an Err with that name in it, as the model would see it

use mcp_lab::prelude::*;

pub fn merge_menus(local: &[Value], remote: &[Value]) -> Result<Vec<Value>, String> {
    let mut menu: Vec<Value> = Vec::new();
    for tool in local.iter().chain(remote) {
        let name = tool["name"].as_str().unwrap_or("").replace('.', "__");
        if remote.contains(tool) && local.iter().any(|own| own["name"] == name) {
            return Err(format!("{name} is taken"));
        }
        let mut renamed = tool.clone();
        renamed["name"] = json!(name);
        menu.push(renamed);
    }
    Ok(menu)
}
