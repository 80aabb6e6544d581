//! The generic part of the glue between a case's JSON and a learner's function.

use mcp_lab::prelude::Value;
use mcp_lab::values::{FromJson, ToJson};

/// Reads one argument. Returns `None` if it is missing, or has another type.
pub fn argument<'a, T: FromJson<'a>>(given: &'a [Value], index: usize) -> Option<T> {
    T::from_json(given.get(index)?)
}

/// Converts a result. It takes the value, so that the code that drops it is precompiled too.
pub fn returned<T: ToJson>(value: T) -> Option<Value> {
    Some(value.to_json())
}
