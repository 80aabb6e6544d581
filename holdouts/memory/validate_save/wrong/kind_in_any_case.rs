// Mistake: accepts Semantic.
// Earns: kind must be there and be one of KINDS; name it in the reason

use mcp_lab::prelude::*;

pub fn validate_save(arguments: &Value) -> Result<Value, String> {
    let mut valid = json!({"importance": 5});
    for (key, value) in arguments.as_object().ok_or("Send an object.")? {
        valid[key] = match (key.as_str(), value) {
            ("text", Value::String(text)) if (1..=4000).contains(&text.chars().count()) => {
                json!(text)
            }
            ("kind", Value::String(kind))
                if ["episodic", "semantic", "procedural"]
                    .contains(&kind.to_lowercase().as_str()) =>
            {
                json!(kind)
            }
            ("importance", Value::Number(number)) => {
                let found = (1..=10).find(|n| number.as_f64() == Some(f64::from(*n)));
                json!(found.ok_or("`importance` is out of range.")?)
            }
            _ => return Err(format!("`{key}` is no good.")),
        };
    }
    match ["text", "kind"].iter().find(|key| valid.get(key).is_none()) {
        Some(key) => Err(format!("`{key}` is missing.")),
        None => Ok(valid),
    }
}
