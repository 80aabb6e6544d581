//! Shows a case's JSON as the Rust that the learner would write, going by its type.

use super::matcher::Matcher;
use crate::compile::Target;
use crate::text::one_line;
use serde_json::Value;
use syn::{GenericArgument, Item, PathArguments, Type};

const MAX_CHARS: usize = 500;

pub fn call_as_rust(target: &Target, arguments: &[Value]) -> String {
    let typed = target.parameter_types.iter().zip(arguments);
    let shown: Vec<String> = typed
        .map(|(kind, value)| value_as_rust(target, kind, value))
        .collect();
    format!("{}({})", target.name, shown.join(", "))
}

pub fn value_as_rust(target: &Target, kind: &str, value: &Value) -> String {
    let own_types = syn::parse_file(&target.definitions()).map_or(Vec::new(), |file| file.items);
    let shown = syn::parse_str(kind)
        .ok()
        .and_then(|kind| show(&own_types, &kind, value));
    one_line(&shown.unwrap_or_else(|| json_text(value)), MAX_CHARS)
}

/// JSON, with `<any text>` or the like wherever the words are the learner's own.
pub fn json_text(value: &Value) -> String {
    if let Some(matcher) = Matcher::parse(value) {
        return format!("<{}>", matcher.in_words());
    }
    match value {
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(json_text).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(fields) => {
            let field = |(key, field): (&String, _)| {
                format!("{}:{}", Value::from(key.as_str()), json_text(field))
            };
            format!(
                "{{{}}}",
                fields.iter().map(field).collect::<Vec<_>>().join(",")
            )
        }
        plain => plain.to_string(),
    }
}

fn show(own_types: &[Item], kind: &Type, value: &Value) -> Option<String> {
    if Matcher::parse(value).is_some() {
        return Some(json_text(value));
    }
    match kind {
        Type::Reference(to) => {
            let shown = show(own_types, &to.elem, value)?;
            Some(if value.is_string() && !shown.starts_with("json!") {
                shown
            } else {
                format!("&{shown}")
            })
        }
        Type::Slice(of) => list(own_types, &of.elem, value),
        Type::Tuple(of) => {
            let fields = of
                .elems
                .iter()
                .enumerate()
                .map(|(index, kind)| show(own_types, kind, value.get(index)?));
            Some(format!(
                "({})",
                fields.collect::<Option<Vec<_>>>()?.join(", ")
            ))
        }
        Type::Path(named) => {
            let last = named.path.segments.last()?;
            let variant = |tag: &str, index| {
                Some(format!(
                    "{tag}({})",
                    show(own_types, generic(&last.arguments, index)?, value.get(tag)?)?
                ))
            };
            match last.ident.to_string().as_str() {
                "Value" => Some(format!("json!({})", json_text(value))),
                "Vec" => list(own_types, generic(&last.arguments, 0)?, value),
                "Option" if value.is_null() => Some("None".into()),
                "Option" => variant("Some", 0),
                "Result" => variant("Ok", 0).or_else(|| variant("Err", 1)),
                name => struct_as_rust(own_types, name, value)
                    .or_else(|| variant_as_rust(value))
                    .or_else(|| Some(json_text(value))),
            }
        }
        _ => None,
    }
}

/// A struct that the exercise defines, whose fields' types are therefore known.
fn struct_as_rust(own_types: &[Item], name: &str, value: &Value) -> Option<String> {
    let fields = own_types.iter().find_map(|item| match item {
        Item::Struct(defined) if defined.ident == name => Some(&defined.fields),
        _ => None,
    })?;
    let fields = fields.iter().map(|field| {
        let key = field.ident.as_ref()?.to_string();
        Some(format!(
            "{key}: {}",
            show(own_types, &field.ty, value.get(&key)?)?
        ))
    });
    let fields = fields.collect::<Option<Vec<_>>>()?;
    Some(format!("{name} {{ {} }}", fields.join(", ")))
}

/// An enum's variant that holds something, from `{"Name": fields}`.
fn variant_as_rust(value: &Value) -> Option<String> {
    let (name, held) = value
        .as_object()
        .filter(|fields| fields.len() == 1)?
        .iter()
        .next()?;
    let fields = held.as_object().filter(|_| Matcher::parse(held).is_none());
    name.starts_with(char::is_uppercase).then(|| match fields {
        Some(fields) => {
            let fields = fields
                .iter()
                .map(|(key, field)| format!("{key}: {}", json_text(field)));
            format!("{name} {{ {} }}", fields.collect::<Vec<_>>().join(", "))
        }
        None => format!("{name}({})", json_text(held)),
    })
}

pub fn generic(arguments: &PathArguments, index: usize) -> Option<&Type> {
    match arguments {
        PathArguments::AngleBracketed(list) => match list.args.iter().nth(index)? {
            GenericArgument::Type(kind) => Some(kind),
            _ => None,
        },
        _ => None,
    }
}

fn list(own_types: &[Item], element: &Type, value: &Value) -> Option<String> {
    let is_byte = matches!(element, Type::Path(named) if named.path.is_ident("u8"));
    if is_byte && let Some(text) = value.as_str() {
        let bytes: Vec<u8> = text.chars().map(|character| character as u8).collect();
        return Some(format!("b\"{}\"", bytes.escape_ascii()));
    }
    let items = value
        .as_array()?
        .iter()
        .map(|item| show(own_types, element, item));
    Some(format!(
        "[{}]",
        items.collect::<Option<Vec<_>>>()?.join(", ")
    ))
}
