// Style: parses the types into an enum first, and collects into a sorted set.

use mcp_lab::prelude::*;

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

#[derive(Clone, Copy, Debug)]
enum Type {
    String,
    Integer,
    Number,
    Boolean,
}

impl FromStr for Type {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let all = [Type::String, Type::Integer, Type::Number, Type::Boolean];
        all.into_iter()
            .find(|kind| kind.name() == name)
            .ok_or(format!("Unsupported: {name}"))
    }
}

impl Type {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (Type::Integer, Value::Number(number)) => {
                number.as_f64().is_some_and(|float| float.trunc() == float)
            }
            (Type::String, Value::String(_))
            | (Type::Number, Value::Number(_))
            | (Type::Boolean, Value::Bool(_)) => true,
            _ => false,
        }
    }
}

pub fn problems(schema: &Value, arguments: &Value) -> Result<Vec<String>, String> {
    let mut types: HashMap<&String, Type> = HashMap::new();
    if let Some(Value::Object(properties)) = schema.get("properties") {
        for (key, property) in properties {
            types.insert(key, property["type"].as_str().ok_or("Odd type")?.parse()?);
        }
    }
    let Value::Object(given) = arguments else {
        return Err(format!("Expected an object, not {arguments}"));
    };
    let closed = schema.get("additionalProperties") == Some(&Value::Bool(false));
    let mut lines = BTreeSet::new();
    lines.extend(
        given
            .iter()
            .filter_map(|(key, value)| match types.get(key) {
                Some(kind) => {
                    (!kind.accepts(value)).then(|| format!("{key} must be {}", kind.name()))
                }
                None => closed.then(|| format!("unexpected {key}")),
            }),
    );
    let required: Vec<String> =
        serde_json::from_value(schema["required"].clone()).unwrap_or_default();
    lines.extend(
        required
            .iter()
            .filter(|key| !given.contains_key(*key))
            .map(|key| format!("missing {key}")),
    );
    Ok(lines.into_iter().collect())
}
