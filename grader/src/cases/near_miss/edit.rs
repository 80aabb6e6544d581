//! One small change to a case's arguments.

use super::tree::{Node, merge, multiply, renamed, reworded};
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
            Kind::Name => "an unusual name, or one that only nearly matches",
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

pub enum Edit {
    Replace(Value),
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
    /// See [`multiply`].
    Multiply {
        word: String,
        names: Vec<String>,
        outermost: bool,
    },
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
                edited = reworded(arguments, &|word| {
                    let shifted = i128::from(word.parse::<u64>().ok()?) + by;
                    Some(shifted.clamp(0, u64::MAX.into()).to_string())
                });
            }
            Edit::Multiply {
                word,
                names,
                outermost,
            } => {
                for argument in edited.as_array_mut()? {
                    multiply(argument, word, names, *outermost);
                }
            }
        }
        Some(edited)
    }
}
