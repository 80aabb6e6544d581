// Style: plain loops, a helper that names a value's type, no `pub`, and debug printing.

use mcp_lab::prelude::*;

const SUPPORTED: [&str; 4] = ["boolean", "integer", "number", "string"];

fn problems(schema: &Value, arguments: &Value) -> Result<Vec<String>, String> {
    eprintln!("checking {arguments}");
    if schema["type"] != "object" || !arguments.is_object() {
        return Err("no".to_string());
    }
    let properties = schema["properties"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    for property in properties.values() {
        if !SUPPORTED.iter().any(|kind| property["type"] == *kind) {
            return Err("no".to_string());
        }
    }
    let mut list = vec![];
    for (key, value) in arguments.as_object().unwrap() {
        if properties.contains_key(key) {
            let wanted = properties[key]["type"].as_str().unwrap();
            let actual = type_of(value);
            if wanted != actual && (wanted, actual) != ("number", "integer") {
                list.push(key.clone() + " must be " + wanted);
            }
        } else if schema["additionalProperties"].as_bool() == Some(false) {
            list.push("unexpected ".to_string() + key);
        }
    }
    for key in schema["required"].as_array().unwrap_or(&vec![]) {
        let key = key.as_str().unwrap();
        if arguments.get(key).is_none() {
            list.push("missing ".to_string() + key);
        }
    }
    list.sort_unstable();
    Ok(list)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "boolean",
        Value::String(_) => "string",
        Value::Number(number) if !number.is_f64() => "integer",
        Value::Number(number) if number.as_f64().unwrap() % 1.0 == 0.0 => "integer",
        Value::Number(_) => "number",
        _ => "other",
    }
}
