//! The root of the shared library that answers are linked with on Linux. It is not a module of the
//! harness: the grader compiles this file itself, with the same settings as an answer.
//!
//! The functions here are never called. They make the compiler generate generic code that answers
//! often need, which it then reuses and does not generate again for each answer. An answer that
//! needs something else works just as well, and takes a few milliseconds longer to compile.

// Naming this crate puts it into the library, for the course's own generators of cases.
extern crate fastrand;

pub use harness::*;

use mcp_lab::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

type OrError<T> = Result<T, String>;

/// Converts the types that exercises take and return, apart from those that a lesson defines.
pub fn common_types<'a>(given: &'a [Value]) {
    macro_rules! arguments {
        ($($kind:ty),*) => {$( argument::<$kind>(given, 0); )*};
    }
    macro_rules! results {
        ($($kind:ty),*) => {$( None::<$kind>.and_then(returned); )*};
    }
    arguments!(bool, u64, usize, &'a str, String, Option<Value>);
    arguments!(Vec<u8>, Vec<&'a str>, Vec<String>, Call, Vec<Call>);
    arguments!(Vec<(&'a str, &'a str)>, Vec<(&'a str, fn(&Value) -> Value)>);
    arguments!(Vec<(&'a str, OrError<Vec<String>>)>);
    results!(bool, &str, String, Value, Option<Value>, (Value, Value));
    results!(Vec<String>, Vec<Value>, Result<Vec<String>, Vec<String>>);
    results!(OrError<()>, OrError<u64>, OrError<String>, OrError<Value>);
    results!(OrError<Option<String>>, OrError<Vec<String>>);
    results!(OrError<Vec<Value>>, OrError<Vec<Call>>);
    results!(OrError<(Vec<Vec<u8>>, Vec<u8>)>);
    results!(OrError<(Vec<String>, Vec<u8>)>);
    results!(Result<Option<Value>, ReplyError>);
    results!(Result<(), (u16, Option<i64>)>);
}

/// Sorts, collects and searches the types of item that answers most often keep in a list.
pub fn common_collections(text: &str, pairs: &[(&str, &str)], values: &[Value]) {
    fn sort_and_collect<T: Clone + Ord + std::hash::Hash>(mut items: Vec<T>) {
        items.sort();
        items.dedup();
        let mut hashed = HashSet::new();
        let mut ordered = BTreeSet::new();
        for item in items.clone() {
            let _ = items.contains(&item);
            hashed.insert(item.clone());
            ordered.insert(item);
        }
    }
    sort_and_collect(vec![text]);
    sort_and_collect(vec![text.to_string()]);
    let map: HashMap<_, _> = pairs.iter().copied().collect();
    let _ = (map.get(text), map.contains_key(text), map.len());
    let _ = BTreeMap::new().insert(text, text);
    let _ = values.contains(&values[0]);
    let _ = (values.first(), values.last(), values.to_vec());
}

/// Calls the methods of `str` that take a pattern, with each common type of pattern.
pub fn common_text(text: &str, bytes: &[u8]) {
    macro_rules! with_patterns {
        ($($pattern:expr),*) => {$(
            let _ = (text.contains($pattern), text.find($pattern), text.rfind($pattern));
            let _ = (text.starts_with($pattern), text.ends_with($pattern));
            let _ = (text.strip_prefix($pattern), text.strip_suffix($pattern));
            let _ = (text.split_once($pattern), text.rsplit_once($pattern));
            let _ = (text.trim_start_matches($pattern), text.trim_end_matches($pattern));
            let _ = text.replace($pattern, "");
            let _: Vec<&str> = text.split($pattern).collect();
        )*};
    }
    with_patterns!(text, '/', ['/', '?'], ['/', '?', '#']);
    let _ = text.eq_ignore_ascii_case("a");
    let _ = text.parse::<u64>();
    let _: String = text.chars().take(1).collect();
    let _ = (bytes.contains(&0), bytes.ends_with(bytes), bytes.to_vec());
}

/// Uses `?` and `json!` on the types that answers most often give them.
pub fn common_results(value: &Value, text: &str) -> OrError<Value> {
    let number = value.as_u64().ok_or(text)?;
    let name = value.get(text).and_then(Value::as_str).ok_or(text)?;
    let list = value.as_array().ok_or(text)?;
    let fields = value.as_object().ok_or(text)?;
    let owned = name.to_string();
    Ok(json!([number, name, list, fields, owned, value, "", 1]))
}
