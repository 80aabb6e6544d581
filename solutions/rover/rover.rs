use mcp_lab::prelude::*;

/// Turns a tool as MCP lists it into our shape, with these three keys and no others:
///
/// `{"name": …, "description": …, "input_schema": …}`
///
/// `input_schema` is the tool's `inputSchema`. A missing or null description becomes `""`.
/// Nothing else changes. As in MCP, the name and a description are strings, and the schema is an
/// object.
pub fn to_our_shape(tool: &Value) -> Value {
    // ANSWER
    json!({
        "name": tool["name"],
        "description": tool["description"].as_str().unwrap_or(""),
        "input_schema": tool["inputSchema"],
    })
    // STARTER
    // todo!()
    // END
}

/// Makes the one menu that the model sees: `local`, then `remote`, each in its own order.
///
/// Both are in our shape. A remote tool is named `server.tool`, and a model's API allows no dot,
/// so every `.` in its name becomes `__`. Nothing else changes, and no local name has a dot.
///
/// If any two tools would reach the model under one name, return an `Err` with that name in it.
pub fn merge_menus(local: &[Value], remote: &[Value]) -> Result<Vec<Value>, String> {
    // ANSWER
    let mut menu: Vec<Value> = Vec::new();
    for tool in local.iter().chain(remote) {
        let name = tool["name"].as_str().unwrap_or("").replace('.', "__");
        if menu.iter().any(|earlier| earlier["name"] == name) {
            return Err(format!("two tools would reach the model as {name}"));
        }
        let mut renamed = tool.clone();
        renamed["name"] = json!(name);
        menu.push(renamed);
    }
    Ok(menu)
    // STARTER
    // todo!()
    // END
}

/// Decides where a call goes. `name` is what the model wrote. `local` and `remote` hold the tools'
/// real names, such as `read_file` and `notes.add_note`, and no two share a name on the menu.
///
/// - `name` is in `local`: `Ok(json!({"to": "local", "tool": name}))`
/// - `name` is what the menu calls a remote tool: `Ok(json!({"to": "host", "tool": real_name}))`
/// - anything else, however nearly it matches: an `Err` with `name` in it, for the model to read
///
/// In that reason, write the name as it is, or as `{name:?}` writes it, and change it in no other
/// way. Only a name of over 200 bytes may be cut short.
pub fn route(name: &str, local: &[&str], remote: &[&str]) -> Result<Value, String> {
    // ANSWER
    if local.contains(&name) {
        return Ok(json!({"to": "local", "tool": name}));
    }
    match remote.iter().find(|real| real.replace('.', "__") == name) {
        Some(real) => Ok(json!({"to": "host", "tool": real})),
        None => Err(format!("there is no tool called {name}")),
    }
    // STARTER
    // todo!()
    // END
}

/// Carries a tool's result back to the model:
///
/// `{"role": "tool", "tool_call_id": call_id, "content": TEXT}`
///
/// `result` is an MCP tool result, which has a list of pieces under `content`. TEXT is the `text`
/// of each piece whose `type` is `"text"`, joined by `"\n"`. In such a piece, `text` is always a
/// string. Skip every other piece, even one that has a `text` and no `type`.
///
/// If `isError` is `true`, put `"Error: "` in front of the joined text, whatever that text is. Do
/// not add, trim or change anything else.
pub fn tool_message(call_id: &str, result: &Value) -> Value {
    // ANSWER
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .filter(|piece| piece["type"] == "text")
        .filter_map(|piece| piece["text"].as_str())
        .collect();
    let mut text = texts.join("\n");
    if result["isError"] == true {
        text.insert_str(0, "Error: ");
    }
    json!({"role": "tool", "tool_call_id": call_id, "content": text})
    // STARTER
    // todo!()
    // END
}
