//! One small change to a case's arguments.

use super::tree::{Growth, Node, merge, multiply, renamed, reworded};
use super::vocabulary::OPTIONAL_KEYS;
use serde_json::Value;

/// What a learner is told about a near miss, in place of its input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Name,
    Type,
    Neighbour,
    Text,
    Number,
    List,
    Size,
    Several,
}

impl Kind {
    pub fn in_words(self) -> &'static str {
        match self {
            Kind::Name => "an unusual name or number, or one that only nearly matches",
            Kind::Type => "a value that is absent, null or of another type",
            Kind::Neighbour => "another key or word that could stand in the same place",
            Kind::Text => "an unusual text",
            Kind::Number => "a number at an edge",
            Kind::List => "other entries, or another order",
            Kind::Size => "a long text or a long list",
            Kind::Several => "several unusual things at once",
        }
    }
}

/// Far more edits are proposed than tried, so whatever is large is made only when one is applied.
pub enum Edit {
    Replace(Value),
    /// Replaces the value with one that is made from it.
    Derive(fn(&Value) -> Value),
    /// Replaces a text with one of this many characters.
    Lengthen(usize),
    /// Adds those of [`OPTIONAL_KEYS`] to an object.
    AddKeys(Vec<&'static str>),
    Remove,
    /// Puts the value under another key, and may leave something under the old one.
    Move {
        to: String,
        leave: Option<Value>,
    },
    /// Adds entries to a list or an object.
    Merge(Value),
    /// Changes a word everywhere, so that names which matched still do.
    Rename {
        word: String,
        name: String,
    },
    /// Adds to every whole number, so that their order is kept.
    Shift(i128),
    /// Copies the entries that have this word in them. See [`multiply`].
    Multiply(String, Copies, Growth),
}

#[derive(Clone)]
pub enum Copies {
    Named(Vec<String>),
    Numbered(usize),
}

impl Edit {
    /// `None` if the edit makes no sense at `node`.
    pub fn apply(&self, arguments: &Value, node: &Node) -> Option<Value> {
        let mut edited = arguments.clone();
        let holder = edited.pointer_mut(&node.holder)?;
        let index = || node.key.parse::<usize>().ok();
        let put = |holder: &mut Value, value| {
            *match holder {
                Value::Array(items) => items.get_mut(index()?)?,
                _ => holder.get_mut(&node.key)?,
            } = value;
            Some(())
        };
        match self {
            Edit::Replace(value) => put(holder, value.clone())?,
            Edit::Derive(make) => put(holder, make(node.value))?,
            Edit::Lengthen(length) => {
                let long = "Lorem é.. ".repeat(length / 10);
                put(holder, long.into())?;
            }
            Edit::AddKeys(keys) => {
                let mut fields = node.value.as_object()?.clone();
                for (key, value) in OPTIONAL_KEYS.iter().filter(|(key, _)| keys.contains(key)) {
                    fields.entry(*key).or_insert(value.parse().ok()?);
                }
                put(holder, fields.into())?;
            }
            Edit::Remove if node.in_list => drop(holder.as_array_mut()?.remove(index()?)),
            Edit::Remove => drop(holder.as_object_mut()?.remove(&node.key)),
            Edit::Move { to, leave } => {
                let fields = holder.as_object_mut()?;
                fields.remove(&node.key);
                fields.insert(to.clone(), node.value.clone());
                fields.extend(leave.clone().map(|left| (node.key.clone(), left)));
            }
            Edit::Merge(more) => {
                let mut merged = node.value.clone();
                merge(&mut merged, more);
                put(holder, merged)?;
            }
            Edit::Rename { word, name } => edited = renamed(arguments, word, name),
            Edit::Shift(by) => {
                edited = reworded(arguments, "", &|word| {
                    let shifted = i128::from(word.parse::<u64>().ok()?) + by;
                    Some(shifted.clamp(0, u64::MAX.into()).to_string())
                });
            }
            Edit::Multiply(word, copies, growth) => {
                let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
                let names = match copies {
                    Copies::Named(names) => names.clone(),
                    Copies::Numbered(count) => {
                        Vec::from_iter((990..990 + count).rev().map(|n| format!("{stem}{n}")))
                    }
                };
                for argument in edited.as_array_mut()? {
                    multiply(argument, word, &names, *growth);
                }
            }
        }
        Some(edited)
    }
}
