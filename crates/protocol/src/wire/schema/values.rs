//! A small validator for the lessons' drivers. It knows the keywords about types, numbers and
//! objects, and those that combine schemas. It ignores any other keyword, such as `pattern` or
//! `items`.

use crate::wire::is_same;
use serde_json::Value;

/// A `$ref` can lead back to itself, so the search stops at this depth.
const MAX_DEPTH: usize = 16;

/// Returns the first keyword of `schema` that `value` breaks. If the fault is in a field, the
/// keyword comes from that field's schema.
pub fn broken_keyword<'a>(schema: &'a Value, value: &Value) -> Option<&'a str> {
    let keyword = first_broken(schema, schema, value)?;
    let mut fields = value.as_object().into_iter().flatten();
    let in_a_field =
        fields.find_map(|(name, field)| first_broken(schema, &schema["properties"][name], field));
    in_a_field.or(Some(keyword))
}

fn first_broken<'a>(root: &Value, schema: &'a Value, value: &Value) -> Option<&'a str> {
    let mut keywords = schema.as_object()?.keys().map(String::as_str);
    keywords.find(|keyword| !keeps(root, schema, keyword, value, 0))
}

fn fits(root: &Value, schema: &Value, value: &Value, depth: usize) -> bool {
    match schema {
        Value::Object(keywords) if depth < MAX_DEPTH => keywords
            .keys()
            .all(|keyword| keeps(root, schema, keyword, value, depth + 1)),
        _ => *schema == true,
    }
}

fn keeps(root: &Value, schema: &Value, keyword: &str, value: &Value, depth: usize) -> bool {
    let rule = &schema[keyword];
    let fits = |schema: &Value, value: &Value| fits(root, schema, value, depth);
    let options = || rule.as_array().into_iter().flatten();
    let fields = || value.as_object().into_iter().flatten();
    let number_is = |holds: fn(f64, f64) -> bool| {
        rule.as_f64()
            .is_some_and(|limit| value.as_f64().is_none_or(|number| holds(number, limit)))
    };
    let size = value.as_object().map(|object| object.len() as u64);
    match keyword {
        "type" => has_type(value, rule) || options().any(|name| has_type(value, name)),
        "const" => is_same(value, rule),
        "enum" => options().any(|option| is_same(value, option)),
        "minimum" => number_is(|number, limit| number >= limit),
        "maximum" => number_is(|number, limit| number <= limit),
        "exclusiveMinimum" => number_is(|number, limit| number > limit),
        "exclusiveMaximum" => number_is(|number, limit| number < limit),
        "multipleOf" => number_is(|number, step| (number / step).fract() == 0.0),
        "minProperties" => size.is_none() || size >= rule.as_u64(),
        "maxProperties" => size.is_none() || size <= rule.as_u64(),
        "required" => {
            let is_there = |name: &Value| fields().any(|(own, _)| name == own);
            rule.is_array() && (!value.is_object() || options().all(is_there))
        }
        "properties" => {
            fields().all(|(name, field)| rule.get(name).is_none_or(|own| fits(own, field)))
        }
        "additionalProperties" if schema.get("patternProperties").is_none() => fields()
            .all(|(name, field)| schema["properties"].get(name).is_some() || fits(rule, field)),
        "allOf" => options().all(|option| fits(option, value)),
        "anyOf" => options().any(|option| fits(option, value)),
        "oneOf" => options().filter(|option| fits(option, value)).count() == 1,
        "not" => !fits(rule, value),
        "$ref" => rule
            .as_str()
            .and_then(|address| root.pointer(address.strip_prefix('#')?))
            .is_some_and(|target| fits(target, value)),
        _ => true,
    }
}

fn has_type(value: &Value, name: &Value) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
        Value::Number(number) => {
            let is_whole = number.as_f64().is_some_and(|number| number.fract() == 0.0);
            name == "number" || name == "integer" && is_whole
        }
    }
}
