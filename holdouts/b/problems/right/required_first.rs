// Style: looks for missing and unexpected keys first, and at the types last.

use mcp_lab::prelude::*;

pub fn problems(schema: &Value, arguments: &Value) -> Result<Vec<String>, String> {
    let given = arguments.as_object().ok_or("not an object")?;
    let mut found = Vec::new();
    for key in schema["required"].as_array().into_iter().flatten() {
        let key = key.as_str().unwrap_or("");
        if !given.contains_key(key) {
            found.push(format!("missing {key}"));
        }
    }
    if schema["additionalProperties"] == false {
        for key in given
            .keys()
            .filter(|key| schema["properties"].get(key).is_none())
        {
            found.push(format!("unexpected {key}"));
        }
    }
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let kind = property["type"].as_str().unwrap_or("");
        let value = &arguments[key];
        let fits = match kind {
            "string" => value.is_string(),
            "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            "number" => value.is_number(),
            "boolean" => value.is_boolean(),
            _ => return Err(format!("cannot check {key}")),
        };
        if given.contains_key(key) && !fits {
            found.push(format!("{key} must be {kind}"));
        }
    }
    found.sort();
    Ok(found)
}
