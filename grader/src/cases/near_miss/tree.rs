//! Walks the JSON of a call's arguments, and changes it in one place or in step everywhere.

use serde_json::{Map, Value};

/// The middle of a long list is like its ends.
const ITEMS_FROM_EACH_END: usize = 2;
/// A list that is this long gets no more copies.
const MAX_ITEMS: usize = 300;

/// One value somewhere in the arguments.
pub struct Node<'a> {
    /// A JSON pointer to what holds it.
    pub holder: String,
    /// Its key, or its index as text.
    pub key: String,
    pub in_list: bool,
    /// The same for values that play one part in different cases: `0:3:tools` is three levels
    /// down in the first argument, under the key `tools`.
    pub role: String,
    pub value: &'a Value,
}

pub fn nodes(arguments: &Value) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    for (index, value) in arguments.as_array().into_iter().flatten().enumerate() {
        let node = Node {
            holder: String::new(),
            key: index.to_string(),
            in_list: false,
            role: index.to_string(),
            value,
        };
        descend(node, (index, 0, ""), &mut found);
    }
    found
}

fn descend<'a>(node: Node<'a>, part: (usize, usize, &str), found: &mut Vec<Node<'a>>) {
    let (argument, depth, name) = (part.0, part.1 + 1, part.2);
    let escaped = node.key.replace('~', "~0").replace('/', "~1");
    let (holder, value) = (format!("{}/{escaped}", node.holder), node.value);
    found.push(node);
    let mut visit = |key: &str, name: &str, value, in_list| {
        let child = Node {
            holder: holder.clone(),
            key: key.into(),
            in_list,
            role: format!("{argument}:{depth}:{name}"),
            value,
        };
        descend(child, (argument, depth, name), found);
    };
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                if index.min(items.len() - 1 - index) < ITEMS_FROM_EACH_END {
                    visit(&index.to_string(), name, item, true);
                }
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let is_id = key.parse::<u64>().is_ok();
                visit(key, if is_id { name } else { key }, field, false);
            }
        }
        _ => {}
    }
}

/// The runs of letters and digits in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// `value` with `change` applied to every number, and to every word of the texts and keys that
/// have `part` in them.
pub fn reworded(value: &Value, part: &str, change: &dyn Fn(&str) -> Option<String>) -> Value {
    let text = |text: &str| match text.contains(part) {
        true => reword(text, change),
        false => text.into(),
    };
    match value {
        Value::String(own) => Value::String(text(own)),
        Value::Number(number) => change(&number.to_string())
            .and_then(|changed| changed.parse().ok())
            .map_or(value.clone(), Value::Number),
        Value::Array(items) => items
            .iter()
            .map(|item| reworded(item, part, change))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (text(key), reworded(field, part, change)))
            .collect(),
        _ => value.clone(),
    }
}

fn reword(text: &str, change: &dyn Fn(&str) -> Option<String>) -> String {
    let mut changed = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        changed += change(word).as_deref().unwrap_or(word);
        changed += &piece[word.len()..];
    }
    changed
}

pub fn renamed(value: &Value, word: &str, name: &str) -> Value {
    reworded(value, word, &|found| (found == word).then(|| name.into()))
}

#[derive(Clone, Copy)]
pub struct Growth {
    /// Where lists nest, which of them grows.
    pub outermost: bool,
    /// Whether the copies follow their original.
    pub behind: bool,
}

/// Copies each entry that has `word` in it, once for each of `names`. All lists grow in step, so a
/// new tool is also on the list of those allowed. Returns whether any grew.
pub fn multiply(value: &mut Value, word: &str, names: &[String], growth: Growth) -> bool {
    let mut grew = false;
    match value {
        Value::Array(items) => {
            for mut item in std::mem::take(items) {
                let mut copies = Vec::new();
                if !growth.outermost && multiply(&mut item, word, names, growth) {
                    grew = true;
                } else if items.len() < MAX_ITEMS
                    && renamed(&item, word, "0") != renamed(&item, word, "1")
                {
                    copies.extend(names.iter().map(|name| renamed(&item, word, name)));
                    grew = true;
                }
                copies.insert(if growth.behind { 0 } else { copies.len() }, item);
                items.extend(copies);
            }
        }
        Value::Object(fields) => {
            let mut copies = Map::new();
            for (key, field) in fields.iter_mut() {
                if words(key).any(|found| found == word) {
                    for name in names {
                        let key = reword(key, &|found| (found == word).then(|| name.clone()));
                        copies.insert(key, field.clone());
                    }
                } else {
                    grew |= multiply(field, word, names, growth);
                }
            }
            grew |= !copies.is_empty();
            fields.extend(copies);
        }
        _ => {}
    }
    grew
}

/// Adds the entries of `other`'s lists and objects to those of `value`.
pub fn merge(value: &mut Value, other: &Value) {
    match (value, other) {
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (Value::Object(fields), Value::Object(more)) => {
            for (key, theirs) in more {
                match fields.get_mut(key) {
                    Some(ours) => merge(ours, theirs),
                    None => drop(fields.insert(key.clone(), theirs.clone())),
                }
            }
        }
        _ => {}
    }
}
