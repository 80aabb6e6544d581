//! Lists, tuples, maps, `Option` and `Result`.
//!
//! Generic code is compiled again with every answer that is graded, so this uses plain loops:
//! iterator adapters would make each verdict slower.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::derive::tagged;
use super::{FromJson, ToJson};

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

impl<A: ToJson, B: ToJson, C: ToJson> ToJson for (A, B, C) {
    fn to_json(&self) -> Value {
        Value::Array(vec![self.0.to_json(), self.1.to_json(), self.2.to_json()])
    }
}

impl<'a, A: FromJson<'a>, B: FromJson<'a>, C: FromJson<'a>> FromJson<'a> for (A, B, C) {
    fn from_json(value: &'a Value) -> Option<Self> {
        let (a, b) = FromJson::from_json(value)?;
        Some((a, b, C::from_json(value.get(2)?)?))
    }
}

impl<T: ToJson> ToJson for Box<T> {
    fn to_json(&self) -> Value {
        T::to_json(self)
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Box<T> {
    fn from_json(value: &'a Value) -> Option<Self> {
        Some(Box::new(T::from_json(value)?))
    }
}

impl<T: ToJson> ToJson for BTreeSet<T> {
    fn to_json(&self) -> Value {
        let mut items = Vec::new();
        for item in self {
            items.push(item.to_json());
        }
        Value::Array(items)
    }
}

impl<'a, T: FromJson<'a> + Ord> FromJson<'a> for BTreeSet<T> {
    fn from_json(value: &'a Value) -> Option<Self> {
        let mut items = Self::new();
        for item in value.as_array()? {
            items.insert(T::from_json(item)?);
        }
        Some(items)
    }
}

macro_rules! maps {
    ($($map:ident),*) => {$(
        impl<K: ToString, V: ToJson> ToJson for $map<K, V> {
            fn to_json(&self) -> Value {
                let mut fields = Map::new();
                for (key, field) in self {
                    fields.insert(key.to_string(), field.to_json());
                }
                Value::Object(fields)
            }
        }

        impl<'a, K: FromStr + Ord + Hash, V: FromJson<'a>> FromJson<'a> for $map<K, V> {
            fn from_json(value: &'a Value) -> Option<Self> {
                let mut fields = Self::new();
                for (key, field) in value.as_object()? {
                    fields.insert(key.parse().ok()?, V::from_json(field)?);
                }
                Some(fields)
            }
        }
    )*};
}

maps!(BTreeMap, HashMap);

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
            _ => Some(Some(T::from_json(value.get("Some")?)?)),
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
            None => Some(Err(E::from_json(value.get("Err")?)?)),
        }
    }
}
