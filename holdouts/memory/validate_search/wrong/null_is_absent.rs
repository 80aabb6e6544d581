// Mistake: takes a null k for an absent one.
// Earns: refuse k when it is there but not an integer, and name it in the reason

use mcp_lab::prelude::*;

pub fn validate_search(arguments: &Value) -> Result<Value, String> {
    let mut valid = json!({"k": 5});
    for (key, value) in arguments.as_object().ok_or("Send an object.")? {
        valid[key] = match (key.as_str(), value) {
            ("query", Value::String(text)) if (1..=1000).contains(&text.chars().count()) => {
                json!(text)
            }
            ("k", Value::Number(number)) => {
                let found = (1..=50).find(|n| number.as_f64() == Some(f64::from(*n)));
                json!(found.ok_or("`k` is out of range.")?)
            }
            ("k", Value::Null) => continue,
            _ => return Err(format!("`{key}` is no good.")),
        };
    }
    valid.get("query").ok_or("`query` is missing.")?;
    Ok(valid)
}
