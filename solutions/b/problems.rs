use mcp_lab::prelude::*;

/// Returns a sorted list of what is wrong with `arguments`. Each entry is `missing KEY`,
/// `unexpected KEY` or `KEY must be TYPE`. An empty list means that the arguments fit `schema`.
///
/// Returns `Err` if they cannot be checked. That is when `arguments` is not an object, or when a
/// property has a type other than `string`, `integer`, `number` or `boolean`.
pub fn problems(schema: &Value, arguments: &Value) -> Result<Vec<String>, String> {
    // ANSWER
    let given = arguments.as_object().ok_or("arguments must be an object")?;
    let mut found = Vec::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let kind = property["type"].as_str().unwrap_or("");
        let fits: fn(&Value) -> bool = match kind {
            "string" => Value::is_string,
            "number" => Value::is_number,
            "boolean" => Value::is_boolean,
            "integer" => |value| value.as_f64().is_some_and(|number| number.fract() == 0.0),
            _ => return Err(format!("cannot check {key}, of type {}", property["type"])),
        };
        if given.get(key).is_some_and(|value| !fits(value)) {
            found.push(format!("{key} must be {kind}"));
        }
    }
    let required = schema["required"].as_array().into_iter().flatten();
    for key in required.filter_map(Value::as_str) {
        if !given.contains_key(key) {
            found.push(format!("missing {key}"));
        }
    }
    if schema["additionalProperties"] == false {
        for key in given.keys() {
            if schema["properties"].get(key).is_none() {
                found.push(format!("unexpected {key}"));
            }
        }
    }
    found.sort();
    Ok(found)
    // STARTER
    // todo!()
    // END
}
