use fastrand::Rng;
use mcp_lab::prelude::*;

const TYPES: [&str; 4] = ["string", "integer", "number", "boolean"];

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for kind in TYPES.into_iter().cycle().take(8) {
        let [key, second, extra] = [1, 2, 3].map(|index| key_name(random, index));
        let (key, second, extra) = (key.as_str(), second.as_str(), extra.as_str());
        let text = fitting(random, "string");
        let right = fitting(random, kind);
        let wrong = fitting(random, if kind == "string" { "number" } else { "string" });
        let container = random.choice([json!(null), json!([right]), json!({key: right})]);
        let whole = f64::from(random.i32(..));
        let large = random.u64(1 << 63..);
        let unsupported = random
            .choice(["array", "object", "null"])
            .unwrap_or("array");

        let one = |kind| schema(&[(key, kind)], &[]);
        let needed = schema(&[(key, "string")], &[key]);
        let texts = schema(&[(key, "string"), (second, "string")], &[key]);
        let both = closed(schema(&[(key, kind), (second, "string")], &[second]));
        let beyond = schema(&[(key, "string"), (second, unsupported)], &[]);

        cases.extend([
            ("fits", json!([texts, {key: text}])),
            ("missing", json!([texts, {second: text}])),
            (
                "unexpected",
                json!([closed(needed.clone()), {key: text, extra: right}]),
            ),
            ("open-schema", json!([needed, {key: text, extra: right}])),
            ("right-type", json!([one(kind), {key: right}])),
            ("wrong-type", json!([one(kind), {key: wrong}])),
            ("containers", json!([one(kind), {key: container}])),
            ("required-null", json!([needed, {key: null}])),
            ("fractions", json!([one("integer"), {key: whole + 0.25}])),
            ("whole-floats", json!([one("integer"), {key: whole}])),
            ("large-numbers", json!([one("integer"), {key: large}])),
            ("sorted", json!([both, {key: wrong, extra: right}])),
            ("not-object", json!([one(kind), right])),
            ("other-type", json!([one(unsupported), {key: container}])),
            ("other-type-absent", json!([beyond, {key: text}])),
        ]);
    }
    cases
}

/// Random letters of either case, then `index`, which keeps a case's keys apart.
fn key_name(random: &mut Rng, index: u8) -> String {
    let letters: String = (0..4).map(|_| random.alphabetic()).collect();
    format!("{letters}{index}")
}

/// A plain value of the type: the corners have rules of their own.
fn fitting(random: &mut Rng, kind: &str) -> Value {
    match kind {
        "string" => json!(key_name(random, 0)),
        "integer" => json!(random.i32(..)),
        "number" => json!(f64::from(random.i16(..)) + 0.5),
        _ => json!(random.bool()),
    }
}

fn schema(properties: &[(&str, &str)], required: &[&str]) -> Value {
    let properties: Value = properties
        .iter()
        .map(|&(key, kind)| (key, json!({"type": kind})))
        .collect();
    json!({"type": "object", "properties": properties, "required": required})
}

fn closed(mut schema: Value) -> Value {
    schema["additionalProperties"] = json!(false);
    schema
}
