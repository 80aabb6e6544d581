//! How arguments and returned values travel between the grader and a learner's function.
//!
//! `docs/case-files.md` has the table of Rust types and their JSON.

use crate::prelude::{Call, ReplyError, Value, json};

pub trait ToJson {
    fn to_json(&self) -> Value;
}

pub trait FromJson<'a>: Sized {
    /// `None` if `value` has another shape.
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
    i64: Value::as_i64, |number| json!(number);
    f64: Value::as_f64, |number| json!(number);
    usize: |value| value.as_u64()?.try_into().ok(), |number| json!(number);
    &'a str: Value::as_str, |text| json!(text);
    String: |value| value.as_str().map(String::from), |text| json!(text);
    Value: |value| Some(value.clone()), Value::clone;
    Vec<u8>:
        |value| value.as_str()?.chars().map(|c| c.try_into().ok()).collect(),
        |bytes| Value::String(bytes.iter().map(|&byte| char::from(byte)).collect());
    Call:
        |value| Some(Call { name: field(value, "name")?, args: field(value, "args")? }),
        |call| json!({"name": call.name, "args": call.args});
    ReplyError:
        |value| match value.get("Server") {
            Some(error) => Some(ReplyError::Server {
                code: field(error, "code")?,
                message: field(error, "message")?,
            }),
            None => field(value, "Refused").map(ReplyError::Refused),
        },
        |error| match error {
            ReplyError::Refused(why) => json!({"Refused": why}),
            ReplyError::Server { code, message } => {
                json!({"Server": {"code": code, "message": message}})
            }
        };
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

fn field<'a, T: FromJson<'a>>(value: &'a Value, key: &str) -> Option<T> {
    T::from_json(value.get(key)?)
}

fn tagged(tag: &str, value: Value) -> Value {
    json!({ tag: value })
}

// The generic code below is compiled again with every answer that is graded, so it uses plain
// loops: iterator adapters would make each verdict slower.

impl<T: ToJson> ToJson for Vec<T> {
    fn to_json(&self) -> Value {
        let mut items = Vec::new();
        for item in self {
            items.push(item.to_json());
        }
        Value::Array(items)
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Vec<T> {
    fn from_json(value: &'a Value) -> Option<Self> {
        let mut items = Vec::new();
        for item in value.as_array()? {
            items.push(T::from_json(item)?);
        }
        Some(items)
    }
}

impl<A: ToJson, B: ToJson> ToJson for (A, B) {
    fn to_json(&self) -> Value {
        Value::Array(vec![self.0.to_json(), self.1.to_json()])
    }
}

impl<'a, A: FromJson<'a>, B: FromJson<'a>> FromJson<'a> for (A, B) {
    fn from_json(value: &'a Value) -> Option<Self> {
        Some((A::from_json(value.get(0)?)?, B::from_json(value.get(1)?)?))
    }
}

impl<T: ToJson> ToJson for Option<T> {
    fn to_json(&self) -> Value {
        match self {
            Some(value) => tagged("Some", value.to_json()),
            None => Value::Null,
        }
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Option<T> {
    fn from_json(value: &'a Value) -> Option<Self> {
        match value {
            Value::Null => Some(None),
            _ => Some(Some(field(value, "Some")?)),
        }
    }
}

impl<T: ToJson, E: ToJson> ToJson for Result<T, E> {
    fn to_json(&self) -> Value {
        match self {
            Ok(value) => tagged("Ok", value.to_json()),
            Err(error) => tagged("Err", error.to_json()),
        }
    }
}

impl<'a, T: FromJson<'a>, E: FromJson<'a>> FromJson<'a> for Result<T, E> {
    fn from_json(value: &'a Value) -> Option<Self> {
        match value.get("Ok") {
            Some(inner) => Some(Ok(T::from_json(inner)?)),
            None => Some(Err(field(value, "Err")?)),
        }
    }
}
