//! How much a change to the input changes the right result.

use serde_json::Value;
use std::mem::discriminant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    None,
    /// Only texts differ, as they do when the function copies its input.
    Wording,
    /// The function decided something else: it refused, or left out an entry.
    Decision,
}

impl Effect {
    pub fn between(before: &Value, after: &Value) -> Effect {
        match (before, after) {
            _ if before == after => Effect::None,
            (Value::String(_), Value::String(_)) => Effect::Wording,
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                Effect::largest(old.iter().zip(new))
            }
            (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
                Effect::largest(old.values().zip(new.values()))
            }
            _ => Effect::Decision,
        }
    }

    fn largest<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Effect {
        let effects = pairs.map(|(before, after)| Effect::between(before, after));
        effects.max().unwrap_or(Effect::None)
    }
}

/// Says roughly what sort of result this is, so that edits can start from one of each sort.
pub fn outcome(returns: &Value) -> String {
    match returns {
        Value::Object(fields) => match fields.iter().next() {
            Some((tag, inner)) if tag == "Err" => format!("Err {inner}"),
            Some((tag, inner)) if fields.len() == 1 => format!("{tag} {}", outcome(inner)),
            _ => "an object".into(),
        },
        Value::Array(items) => format!("{} items", items.len().min(2)),
        Value::Bool(flag) => flag.to_string(),
        other => format!("{:?}", discriminant(other)),
    }
}
