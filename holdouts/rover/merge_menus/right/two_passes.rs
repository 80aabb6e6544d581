// Style: renames first, and then looks for clashes with a set.

use mcp_lab::prelude::*;

pub fn merge_menus(local: &[Value], remote: &[Value]) -> Result<Vec<Value>, String> {
    let mut menu = [local, remote].concat();
    for tool in &mut menu[local.len()..] {
        let parts: Vec<&str> = tool["name"].as_str().unwrap().split('.').collect();
        tool["name"] = parts.join("__").into();
    }
    let mut seen = std::collections::HashSet::new();
    match menu
        .iter()
        .find(|tool| !seen.insert(tool["name"].to_string()))
    {
        Some(twin) => Err(format!("Duplicate: {}", twin["name"])),
        None => Ok(menu),
    }
}
