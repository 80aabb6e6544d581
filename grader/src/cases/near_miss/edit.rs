//! One small change to a case's arguments.

use super::vocabulary::OPTIONAL_KEYS;
use crate::cases::json_tree::{
    CopyPlacement, Node, copy_entries, map_words, merge, renamed, replaced,
};
use serde_json::Value;

/// The sort of change that an edit makes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Name,
    Type,
    Neighbour,
    Text,
    Number,
    List,
    Size,
}

impl Kind {
    pub fn in_words(self) -> &'static str {
        match self {
            Kind::Name => "an unusual name, or one that only nearly matches",
            Kind::Type => "no value, null, or a value of another type",
            Kind::Neighbour => "another key or value that could stand in the same place",
            Kind::Text => "an unusual text",
            Kind::Number => "a number at an edge",
            Kind::List => "other entries, or another order",
            Kind::Size => "a long text or a long list",
        }
    }
}

/// Far more edits are proposed than tried, so an edit builds a large value only when it is applied.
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
    /// Replaces the value with `here`, and every other value that equals it with `there`.
    ReplaceWithEquals {
        here: Value,
        there: Value,
    },
    /// Gives one more key to an object, with the JSON `here`, and to its equals, with `there`.
    AddKeyToEquals {
        here: &'static str,
        there: &'static str,
    },
    /// Changes a word everywhere, so that names which matched still do.
    Rename {
        word: String,
        name: String,
    },
    /// Adds to every whole number, so that their order is kept.
    Shift(i128),
    /// Copies the entries that have this word in them. See [`copy_entries`].
    CopyEntries(String, Copies, CopyPlacement),
}

/// The names that the copies of an entry get.
#[derive(Clone)]
pub enum Copies {
    Named(Vec<String>),
    Numbered(usize),
}

impl Edit {
    /// Whether it changes other values too, so that a hint should not name the place it started from.
    pub fn is_widespread(&self) -> bool {
        matches!(
            self,
            Edit::Rename { .. } | Edit::Shift(_) | Edit::CopyEntries(..)
        )
    }

    /// Returns the edited arguments, or `None` if the edit makes no sense at `node`.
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
            Edit::ReplaceWithEquals { here, there } => {
                let each = arguments.as_array()?.iter();
                edited = each.map(|own| replaced(own, node.value, there)).collect();
                put(edited.pointer_mut(&node.holder)?, here.clone())?;
            }
            Edit::AddKeyToEquals { here, there } => {
                let with = |json: &str| {
                    let mut fields = node.value.as_object()?.clone();
                    fields.insert("extra".into(), json.parse().ok()?);
                    Some(Value::Object(fields))
                };
                let pair = Edit::ReplaceWithEquals {
                    here: with(here)?,
                    there: with(there)?,
                };
                return pair.apply(arguments, node);
            }
            Edit::Rename { word, name } => edited = renamed(arguments, word, name),
            Edit::Shift(by) => {
                edited = map_words(arguments, "", &|word| {
                    let shifted = i128::from(word.parse::<u64>().ok()?) + by;
                    Some(shifted.clamp(0, u64::MAX.into()).to_string())
                });
            }
            Edit::CopyEntries(word, copies, placement) => {
                let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
                let names = match copies {
                    Copies::Named(names) => names.clone(),
                    Copies::Numbered(count) => {
                        let numbers = (990..990 + count).rev();
                        numbers.map(|n| format!("{stem}{n}")).collect()
                    }
                };
                for argument in edited.as_array_mut()? {
                    copy_entries(argument, word, &names, *placement);
                }
            }
        }
        Some(edited)
    }
}
