//! The functions that the generated glue calls, to read a case's arguments and to convert a result.

use mcp_lab::prelude::Value;
use mcp_lab::values::{FromJson, ToJson};

/// Reads one argument. Returns `None` if it is missing, or has another type.
pub fn argument<'a, T: FromJson<'a>>(given: &'a [Value], index: usize) -> Option<T> {
    T::from_json(given.get(index)?)
}

/// Borrows an argument of type `&Value`, which [`argument`] would have to copy.
pub fn value_argument(given: &[Value], index: usize) -> Option<&Value> {
    given.get(index)
}

/// Borrows an argument of type `&[Value]`, which [`argument`] would have to copy.
pub fn list_argument(given: &[Value], index: usize) -> Option<&[Value]> {
    Some(given.get(index)?.as_array()?)
}

/// Converts a result. It takes the value, so that the code that drops it is precompiled too.
pub fn returned<T: ToJson>(value: T) -> Option<Value> {
    Some(value.to_json())
}
