//! Makes a call's arguments smaller, for as long as they still show a mistake.

use super::json_tree::{renamed, words_in};
use anyhow::Result;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::iter::successors;

/// Two edits at once are tried only on what is already small.
const MAX_BYTES_FOR_PAIRS: usize = 300;
const MAX_PAIRS: usize = 3_000;

type Values<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// Gives a key that sorts smaller arguments first. Among equal lengths, the text puts
/// `0` before `7`, and `"a"` before `"x"`.
pub fn size(arguments: &[Value]) -> (usize, String) {
    let text = Value::from(arguments).to_string();
    (text.len(), text)
}

/// Offers ever smaller arguments to `accepted`, and goes on from each that it accepts. Ends when it
/// accepts no edit of the smallest so far, or returns an error.
pub fn shrink(start: &[Value], accepted: &mut dyn FnMut(&[Value]) -> Result<bool>) -> Result<()> {
    let mut best = start.to_vec();
    let mut tried = HashSet::new();
    'smaller: loop {
        let parent = best.clone();
        let to_beat = size(&best);
        // A limit and the length that it limits can only shrink together.
        let pairs = edits(&parent).flat_map(|once| edits(&once).collect::<Vec<_>>());
        let pairs = pairs.take(if to_beat.0 <= MAX_BYTES_FOR_PAIRS {
            MAX_PAIRS
        } else {
            0
        });
        for candidate in edits(&parent).chain(pairs) {
            let own = size(&candidate);
            if own < to_beat && tried.insert(crate::text::checksum(own.1)) && accepted(&candidate)?
            {
                best = candidate;
                continue 'smaller;
            }
        }
        return Ok(());
    }
}

/// Lists the edits of one argument, and then the renamings of a word in all the arguments at once,
/// which keep matching names equal.
fn edits(arguments: &[Value]) -> impl Iterator<Item = Vec<Value>> {
    let renamings = words_in(arguments).into_iter().flat_map(move |word| {
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        let names = if is_number {
            ["0", "1", "2"]
        } else {
            ["a", "b", "c"]
        };
        names.map(|name| {
            arguments
                .iter()
                .map(|own| renamed(own, &word, name))
                .collect::<Vec<_>>()
        })
    });
    with_one_smaller(arguments).chain(renamings)
}

fn with_one_smaller(items: &[Value]) -> impl Iterator<Item = Vec<Value>> {
    items.iter().enumerate().flat_map(move |(index, item)| {
        smaller(item).map(move |new| [&items[..index], &[new], &items[index + 1..]].concat())
    })
}

/// Lists smaller values, the smallest first. Many won't fit the function's signature, which the caller finds out.
fn smaller(value: &Value) -> Values<'_> {
    let own: Values = match value {
        Value::Null | Value::Bool(_) => Box::new(std::iter::empty()),
        Value::Number(number) => {
            let whole = number.as_u64().into_iter();
            let steps = |n: u64| {
                successors(Some(n / 2), |step| Some(step / 2))
                    .take_while(|step| *step > 0)
                    .map(move |step| json!(n - step))
            };
            let plain = [json!(1), json!(-1), json!(0.5), json!(1.0)];
            Box::new(plain.into_iter().chain(whole.flat_map(steps)))
        }
        Value::String(text) => {
            let shorter = without_a_run(text.chars().collect());
            Box::new(shorter.map(|chars| chars.into_iter().collect::<String>().into()))
        }
        Value::Array(items) => {
            let shorter = without_a_run(items.clone());
            Box::new(shorter.chain(with_one_smaller(items)).map(Value::from))
        }
        Value::Object(fields) => {
            let fewer = without_a_run(fields.clone().into_iter().collect());
            let changed = fields.iter().flat_map(move |(key, field)| {
                smaller(field).map(move |new| {
                    let mut copy = value.clone();
                    copy[key] = new;
                    copy
                })
            });
            Box::new(
                fewer
                    .map(|fields| fields.into_iter().collect())
                    .chain(changed),
            )
        }
    };
    Box::new([json!(0)].into_iter().chain(own))
}

/// Lists `items` without all of them, then without each half, each quarter, and so on down to each item.
fn without_a_run<T: Clone>(items: Vec<T>) -> impl Iterator<Item = Vec<T>> {
    let count = items.len();
    let lengths = successors(Some(count), |length| Some(length / 2));
    let runs = lengths
        .take_while(|length| *length > 0)
        .flat_map(move |length| {
            let starts = (0..count).step_by(length);
            starts.map(move |start| (start, count.min(start + length)))
        });
    runs.map(move |(start, end)| [&items[..start], &items[end..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smallest(start: Value, shows: impl Fn(&[Value]) -> bool) -> Value {
        let mut last = start.clone();
        let mut accepted = |arguments: &[Value]| {
            if shows(arguments) {
                last = arguments.into();
            }
            Ok(shows(arguments))
        };
        shrink(start.as_array().unwrap(), &mut accepted).unwrap();
        last
    }

    #[test]
    fn values_that_must_agree_shrink_together() {
        let is_listed = |own: &[Value]| {
            own[0].is_string() && own[1].as_array().is_some_and(|list| list.contains(&own[0]))
        };
        let start = json!(["word_count", ["weigh", "word_count", "melt"]]);
        assert!(size(smallest(start, is_listed).as_array().unwrap()).0 <= r#"["a",["a"]]"#.len());

        let is_full = |own: &[Value]| {
            own[0]
                .as_str()
                .is_some_and(|text| own[1] == text.len() && own[1] != 0)
        };
        assert_eq!(smallest(json!(["12345678", 8]), is_full)[1], 1);
    }
}
