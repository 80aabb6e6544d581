// Style: three iterators, chained, and a table of tests.

use mcp_lab::prelude::*;

type Test = fn(&Value) -> bool;

static TESTS: [(&str, Test); 4] = [
    ("string", Value::is_string),
    ("number", Value::is_number),
    ("boolean", Value::is_boolean),
    (
        "integer",
        |value| matches!(value.as_f64(), Some(float) if float.floor() == float),
    ),
];

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn problems(schema: &Value, arguments: &Value) -> Result<Vec<String>, String> {
    arguments.as_object().ok_or_else(String::new)?;
    let declared = entries(&schema["properties"])
        .map(|(key, property)| {
            let test = TESTS.iter().find(|(kind, _)| property["type"] == *kind);
            test.map(|test| (key, test)).ok_or(format!("{key}?"))
        })
        .collect::<Result<Vec<_>, _>>()?;

    let mistyped = declared
        .iter()
        .filter(|(key, (_, fits))| arguments.get(key).is_some_and(|value| !fits(value)))
        .map(|(key, (kind, _))| format!("{key} must be {kind}"));
    let missing = (0..)
        .map_while(|index| schema["required"][index].as_str())
        .filter(|key| arguments.get(key).is_none())
        .map(|key| format!("missing {key}"));
    let unexpected = entries(arguments)
        .filter(|_| schema["additionalProperties"] == json!(false))
        .filter(|(key, _)| declared.iter().all(|(name, _)| name != key))
        .map(|(key, _)| format!("unexpected {key}"));

    let mut all: Vec<_> = mistyped.chain(missing).chain(unexpected).collect();
    all.sort();
    Ok(all)
}
