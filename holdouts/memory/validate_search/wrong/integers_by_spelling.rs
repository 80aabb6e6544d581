// Mistake: turns down 7.0.
// Earns: 7.0 is an integer, and comes back as 7

use mcp_lab::prelude::*;

pub fn validate_search(arguments: &Value) -> Result<Value, String> {
    let mut valid = json!({"k": 5});
    for (key, value) in arguments.as_object().ok_or("Send an object.")? {
        valid[key] = match (key.as_str(), value) {
            ("query", Value::String(text)) if (1..=1000).contains(&text.chars().count()) => {
                json!(text)
            }
            ("k", Value::Number(number)) => {
                let found = number.as_u64().filter(|n| (1..=50).contains(n));
                json!(found.ok_or("`k` is out of range.")?)
            }
            _ => return Err(format!("`{key}` is no good.")),
        };
    }
    valid.get("query").ok_or("`query` is missing.")?;
    Ok(valid)
}
