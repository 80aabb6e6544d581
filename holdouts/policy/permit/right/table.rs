// Style: a table of methods, and `?` in a closure.

use mcp_lab::prelude::*;

const METHODS: [[&str; 3]; 3] = [
    ["tools/call", "tools", "name"],
    ["resources/read", "resources", "uri"],
    ["prompts/get", "prompts", "name"],
];

pub fn permit(policy: &Value, server: &str, request: &Value) -> Result<(), String> {
    let find = || {
        let [_, list, key] = METHODS.iter().find(|row| request["method"] == row[0])?;
        let wanted = request.get("params")?.get(key)?;
        let allowed = policy["servers"].get(server)?.get(list)?.as_array()?;
        allowed.iter().find(|name| *name == wanted)
    };
    find().map(drop).ok_or("Refused (host_denied).".to_string())
}
