//! Walks the JSON of a call's arguments, and changes it in one place or everywhere at once.

use super::near_miss::ReferenceWords;
use serde_json::{Map, Value};
use std::collections::BTreeSet;

/// Only this many items at each end of a list are visited, since the middle ones are like them.
const ITEMS_FROM_EACH_END: usize = 2;
/// A list that is this long gets no more copies.
const MAX_ITEMS: usize = 300;
/// The step into an item of a list, or into a key that the reference doesn't name.
const ANY: &str = "<any>";

/// One value somewhere in the arguments.
pub struct Node<'a> {
    /// A JSON pointer to what holds it.
    pub holder: String,
    /// Its key, or its index as text.
    pub key: String,
    pub in_list: bool,
    pub role: Role,
    pub value: &'a Value,
}

impl Node<'_> {
    /// Returns a JSON pointer to this value.
    pub fn pointer(&self) -> String {
        let escaped = self.key.replace('~', "~0").replace('/', "~1");
        format!("{}/{escaped}", self.holder)
    }
}

/// The path to a value, without the indexes and data keys that differ from case to case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    pub argument: usize,
    pub path: Vec<String>,
}

impl Role {
    /// Adds a step to the path. All that lies deep inside data, such as a tool's schema, has one role.
    fn then(&self, step: &str) -> Role {
        let mut role = self.clone();
        if step != ANY || !role.path.ends_with(&[ANY.into(), ANY.into()]) {
            role.path.push(step.into());
        }
        role
    }
}

/// Lists the arguments and the values inside them.
pub fn nodes<'a>(arguments: &'a Value, reference_words: &ReferenceWords) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    for (argument, value) in arguments.as_array().into_iter().flatten().enumerate() {
        let node = Node {
            holder: String::new(),
            key: argument.to_string(),
            in_list: false,
            role: Role {
                argument,
                path: Vec::new(),
            },
            value,
        };
        descend(node, reference_words, &mut found);
    }
    found
}

fn descend<'a>(node: Node<'a>, reference_words: &ReferenceWords, found: &mut Vec<Node<'a>>) {
    let holder = node.pointer();
    let child = |key: String, step: &str, value| Node {
        holder: holder.clone(),
        key,
        in_list: node.value.is_array(),
        role: node.role.then(step),
        value,
    };
    let children: Vec<Node> = match node.value {
        // A short list in a list is taken for a tuple, such as a header's name and its value.
        Value::Array(items) if node.in_list && matches!(items.len(), 2 | 3) => {
            let term = items[0]
                .as_str()
                .and_then(|name| reference_words.literal(name));
            let field = |(index, item): (usize, _)| {
                let step = term.filter(|_| index == 1).map(String::from);
                child(
                    index.to_string(),
                    &step.unwrap_or(format!("<{index}>")),
                    item,
                )
            };
            items.iter().enumerate().map(field).collect()
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .filter(|(index, _)| (*index).min(items.len() - 1 - index) < ITEMS_FROM_EACH_END)
            .map(|(index, item)| child(index.to_string(), ANY, item))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| child(key.clone(), reference_words.key(key).unwrap_or(ANY), field))
            .collect(),
        _ => Vec::new(),
    };
    found.push(node);
    for child in children {
        descend(child, reference_words, found);
    }
}

/// Returns `value` with `new` in place of every part that equals `old`, and of every such key.
pub fn replaced(value: &Value, old: &Value, new: &Value) -> Value {
    let key = |key: &String| match new.as_str() {
        Some(new) if old == key => new.to_string(),
        _ => key.clone(),
    };
    match value {
        _ if value == old => new.clone(),
        Value::Array(items) => items.iter().map(|item| replaced(item, old, new)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (key(name), replaced(field, old, new)))
            .collect(),
        _ => value.clone(),
    }
}

/// Splits `text` into its runs of letters and digits.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Gathers the words of all the texts, keys and numbers in `values`.
pub fn words_in<'a>(values: impl IntoIterator<Item = &'a Value>) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut waiting: Vec<&Value> = values.into_iter().collect();
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) => found.extend(words(text).map(String::from)),
            Value::Number(number) => found.extend(words(&number.to_string()).map(String::from)),
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => {
                found.extend(fields.keys().flat_map(|key| words(key)).map(String::from));
                waiting.extend(fields.values());
            }
            _ => {}
        }
    }
    found
}

/// Returns `value` with `change` applied to every number, and to every word of the texts and keys that
/// have `part` in them.
pub fn map_words(value: &Value, part: &str, change: &dyn Fn(&str) -> Option<String>) -> Value {
    let text = |text: &str| match text.contains(part) {
        true => map_words_in_text(text, change),
        false => text.into(),
    };
    match value {
        Value::String(own) => Value::String(text(own)),
        Value::Number(number) => change(&number.to_string())
            .and_then(|changed| changed.parse().ok())
            .map_or(value.clone(), Value::Number),
        Value::Array(items) => items
            .iter()
            .map(|item| map_words(item, part, change))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (text(key), map_words(field, part, change)))
            .collect(),
        _ => value.clone(),
    }
}

fn map_words_in_text(text: &str, change: &dyn Fn(&str) -> Option<String>) -> String {
    let mut changed = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        changed += change(word).as_deref().unwrap_or(word);
        changed += &piece[word.len()..];
    }
    changed
}

/// Returns `value` with `name` in place of `word`, in every text, key and number.
pub fn renamed(value: &Value, word: &str, name: &str) -> Value {
    map_words(value, word, &|found| (found == word).then(|| name.into()))
}

#[derive(Clone, Copy)]
pub struct CopyPlacement {
    /// Where lists nest, whether the outer one gets the copies.
    pub outermost: bool,
    /// Whether the copies follow their original.
    pub after_original: bool,
}

/// Copies each entry that has `word` in it, once for each of `names`. All lists grow together, so a
/// new tool is also on the list of those allowed. Returns whether any grew.
pub fn copy_entries(
    value: &mut Value,
    word: &str,
    names: &[String],
    placement: CopyPlacement,
) -> bool {
    let mut grew = false;
    match value {
        Value::Array(items) => {
            for mut item in std::mem::take(items) {
                let mut copies = Vec::new();
                if !placement.outermost && copy_entries(&mut item, word, names, placement) {
                    grew = true;
                } else if items.len() < MAX_ITEMS
                    && renamed(&item, word, "0") != renamed(&item, word, "1")
                {
                    copies.extend(names.iter().map(|name| renamed(&item, word, name)));
                    grew = true;
                }
                copies.insert(
                    if placement.after_original {
                        0
                    } else {
                        copies.len()
                    },
                    item,
                );
                items.extend(copies);
            }
        }
        Value::Object(fields) => {
            let mut copies = Map::new();
            for (key, field) in fields.iter_mut() {
                if words(key).any(|found| found == word) {
                    for name in names {
                        let key =
                            map_words_in_text(key, &|found| (found == word).then(|| name.clone()));
                        copies.insert(key, field.clone());
                    }
                } else {
                    grew |= copy_entries(field, word, names, placement);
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
