// Mistake: casts k to 32 bits before it looks at the range.
// Earns: refuse k outside 1 to 50, and name it in the reason; never clamp it

use mcp_lab::prelude::*;

pub fn validate_search(arguments: &Value) -> Result<Value, String> {
    let mut valid = json!({"k": 5});
    for (key, value) in arguments.as_object().ok_or("Send an object.")? {
        valid[key] = match (key.as_str(), value) {
            ("query", Value::String(text)) if (1..=1000).contains(&text.chars().count()) => {
                json!(text)
            }
            ("k", Value::Number(number)) => {
                let found = number
                    .as_f64()
                    .filter(|n| n.fract() == 0.0)
                    .map(|n| n as u64 as u32)
                    .filter(|n| (1..=50).contains(n));
                json!(found.ok_or("`k` is out of range.")?)
            }
            _ => return Err(format!("`{key}` is no good.")),
        };
    }
    valid.get("query").ok_or("`query` is missing.")?;
    Ok(valid)
}
