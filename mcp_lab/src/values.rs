//! How arguments and returned values travel between the grader and a learner's function.
//!
//! `docs/case-files.md` has the table of Rust types and their JSON.

mod collections;
#[doc(hidden)]
pub mod derive;

use serde_json::{Value, json};

/// A type that can be written as JSON. [`json_struct!`](crate::json_struct) and
/// [`json_enum!`](crate::json_enum) implement this and [`FromJson`].
///
/// They stand in for `serde`'s derives, which the kernel and every verdict would have to wait for.
pub trait ToJson {
    /// The value as JSON.
    fn to_json(&self) -> Value;
}

/// A type that can be read from JSON.
pub trait FromJson<'a>: Sized {
    /// Reads the value. It returns `None` if the JSON has another shape.
    fn from_json(value: &'a Value) -> Option<Self>;
}

macro_rules! conversions {
    ($($type:ty: $read:expr, $write:expr;)*) => {$(
        impl<'a> FromJson<'a> for $type {
            fn from_json(value: &'a Value) -> Option<Self> {
                let read: fn(&'a Value) -> Option<Self> = $read;
                read(value)
            }
        }

        impl<'a> ToJson for $type {
            fn to_json(&self) -> Value {
                let write: fn(&Self) -> Value = $write;
                write(self)
            }
        }
    )*};
}

conversions! {
    (): Value::as_null, |_| Value::Null;
    bool: Value::as_bool, |flag| json!(flag);
    u64: Value::as_u64, |number| json!(number);
    u32: |value| value.as_u64()?.try_into().ok(), |number| json!(number);
    u16: |value| value.as_u64()?.try_into().ok(), |number| json!(number);
    usize: |value| value.as_u64()?.try_into().ok(), |number| json!(number);
    i64: Value::as_i64, |number| json!(number);
    i32: |value| value.as_i64()?.try_into().ok(), |number| json!(number);
    f64: Value::as_f64, |number| json!(number);
    char: |value| value.as_str()?.parse().ok(), |letter| json!(letter);
    &'a str: Value::as_str, |text| json!(text);
    String: |value| value.as_str().map(String::from), |text| json!(text);
    Value: |value| Some(value.clone()), Value::clone;
    Vec<u8>: |value| text_to_bytes(value.as_str()?), |bytes| Value::String(bytes_to_text(bytes));
}

/// Bytes travel as text, with one character for each. A driver sends megabytes this way, and this
/// crate is not optimised, so ASCII is copied whole.
fn bytes_to_text(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => text.into(),
        _ => bytes.iter().map(|&byte| char::from(byte)).collect(),
    }
}

fn text_to_bytes(text: &str) -> Option<Vec<u8>> {
    if text.is_ascii() {
        return Some(text.into());
    }
    text.chars().map(|c| c.try_into().ok()).collect()
}

/// A tool's handler can't travel as JSON, so a case names one of these.
impl FromJson<'_> for fn(&Value) -> Value {
    fn from_json(name: &Value) -> Option<Self> {
        match name.as_str()? {
            "echo" => Some(|arguments| json!({"received": arguments})),
            "same" => Some(Value::clone),
            "pong" => Some(|_| json!("pong")),
            "fails" => Some(|_| json!({"error": "not_found"})),
            "never" => Some(|_| panic!("a handler ran that nobody had called for")),
            _ => None,
        }
    }
}
