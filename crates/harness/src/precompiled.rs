//! Code that is never called. The compiler reuses the generic code that it needs, and so is spared
//! making that for every answer. Whatever is not here works too, a few milliseconds later.

use crate::{argument, returned};
use mcp_lab::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// The types that exercises take and return, but for a lesson's own.
pub fn usual_types<'a>(given: &'a [Value]) {
    macro_rules! take {
        ($($kind:ty),*) => {$( argument::<$kind>(given, 0); )*};
    }
    macro_rules! give {
        ($($kind:ty),*) => {$( None::<$kind>.and_then(returned); )*};
    }
    take!(
        bool,
        u64,
        usize,
        &'a str,
        String,
        Value,
        Option<Value>,
        Call
    );
    take!(Vec<u8>, Vec<&'a str>, Vec<String>, Vec<Value>, Vec<Call>);
    take!(Vec<(&'a str, &'a str)>, Vec<(&'a str, fn(&Value) -> Value)>);
    take!(Vec<(&'a str, Or<Vec<String>>)>);
    give!(bool, &str, String, Value, Option<Value>, (Value, Value));
    give!(Vec<String>, Vec<Value>, Result<Vec<String>, Vec<String>>);
    give!(Or<()>, Or<u64>, Or<String>, Or<Option<String>>, Or<Value>);
    give!(Or<Vec<String>>, Or<Vec<Value>>, Or<Vec<Call>>);
    give!(Or<(Vec<Vec<u8>>, Vec<u8>)>, Or<(Vec<String>, Vec<u8>)>);
    give!(Result<Option<Value>, ReplyError>);
    give!(Result<(), (u16, Option<i64>)>);
}

type Or<T> = Result<T, String>;

/// What answers do with text, where that takes the most code.
pub fn usual_work(text: &str, pairs: &[(&str, &str)]) {
    fn gather<T: Clone + Ord + std::hash::Hash>(mut items: Vec<T>) {
        items.sort();
        items.dedup();
        let mut hashed = HashSet::new();
        let mut ordered = BTreeSet::new();
        for item in items {
            hashed.insert(item.clone());
            ordered.insert(item);
        }
    }
    gather(text.split('/').collect::<Vec<_>>());
    gather(vec![text.replace("a", "b"), text.replace('a', "b")]);
    let _ = text.eq_ignore_ascii_case("a");
    let _ = HashMap::<_, _>::from_iter(pairs.iter().copied()).get(text);
    let _ = BTreeMap::new().insert(text, text);
}
