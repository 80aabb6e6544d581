// Mistake: lets `_meta` in.
// Earns: refuse an argument that the schema doesn't list, and name it in the reason

use mcp_lab::prelude::*;

pub fn validate_search(arguments: &Value) -> Result<Value, String> {
    only_keys(arguments, &["query", "k", "_meta"])?;
    Ok(json!({
        "query": bounded_text(arguments, "query", 1000)?,
        "k": bounded_integer(arguments, "k", 50)?.unwrap_or(5),
    }))
}

fn only_keys(arguments: &Value, known: &[&str]) -> Result<(), String> {
    let given = arguments
        .as_object()
        .ok_or("the arguments must be an object")?;
    match given.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(format!("{key} is not one of {}", known.join(", "))),
        None => Ok(()),
    }
}

fn bounded_text<'a>(arguments: &'a Value, key: &str, most: usize) -> Result<&'a str, String> {
    arguments[key]
        .as_str()
        .filter(|text| (1..=most).contains(&text.chars().count()))
        .ok_or_else(|| format!("{key} must be a string of 1 to {most} characters"))
}

fn bounded_integer(arguments: &Value, key: &str, most: u32) -> Result<Option<u64>, String> {
    let Some(given) = arguments.get(key) else {
        return Ok(None);
    };
    given
        .as_f64()
        .filter(|number| number.fract() == 0.0 && (1.0..=f64::from(most)).contains(number))
        .map(|number| Some(number as u64))
        .ok_or_else(|| format!("{key} must be an integer from 1 to {most}"))
}
