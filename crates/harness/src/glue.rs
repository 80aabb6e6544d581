//! The generic part of the glue between a case's JSON and a learner's function.

use mcp_lab::prelude::{Call, Value};
use mcp_lab::values::{FromJson, ToJson};

/// `None` if the argument is missing, or has another type.
pub fn argument<'a, T: FromJson<'a>>(given: &'a [Value], index: usize) -> Option<T> {
    T::from_json(given.get(index)?)
}

/// Takes the value, so that the code to drop it is here too.
pub fn returned<T: ToJson>(value: T) -> Option<Value> {
    Some(value.to_json())
}

/// Never called. The compiler reuses the generic code that this needs, and so is spared making
/// it for every answer. Any other type works too, a few milliseconds later.
pub fn usual_types<'a>(given: &'a [Value]) {
    fn carry<'a, T: FromJson<'a> + ToJson>(given: &'a [Value]) {
        if let Some(value) = argument::<T>(given, 0) {
            returned(value);
        }
    }
    macro_rules! carry {
        ($($kind:ty),*) => {$(
            carry::<$kind>(given);
            carry::<Option<$kind>>(given);
            carry::<Result<$kind, String>>(given);
        )*};
    }
    carry!((), bool, u64, usize, &'a str, String, Value, Call);
    carry!(Option<String>, Option<Value>, (Value, Value));
    carry!(Vec<u8>, Vec<&'a str>, Vec<String>, Vec<Value>, Vec<Call>);
    carry!(Vec<(&'a str, &'a str)>, Vec<Vec<u8>>);
}
