//! Compares a returned value with the expected one, in which a learner's own words are left open.

use serde_json::Value;

pub const CONTAINS: &str = "$contains";

/// What a text in the learner's own words must have.
pub enum Matcher<'a> {
    Contains(&'a str),
    /// One of these, as a word of its own.
    Names(Vec<&'a str>),
    /// Some words, with this text among them.
    Prose(&'a str),
}

impl<'a> Matcher<'a> {
    pub fn parse(expected: &'a Value) -> Option<Self> {
        let (key, given) = expected.as_object()?.iter().next()?;
        match key.as_str() {
            CONTAINS => given.as_str().map(Matcher::Contains),
            "$names" => {
                let names = given.as_array()?.iter().filter_map(Value::as_str);
                Some(Matcher::Names(names.collect()))
            }
            "$prose" => given.as_str().map(Matcher::Prose),
            _ => None,
        }
    }

    /// The texts of which the learner's words must have one.
    pub fn parts(&self) -> Vec<&'a str> {
        match self {
            Matcher::Contains(part) | Matcher::Prose(part) => vec![part],
            Matcher::Names(names) => names.clone(),
        }
    }

    fn accepts(&self, text: &str) -> bool {
        match self {
            Matcher::Contains(part) => text.contains(part),
            // `{name:?}` and printing a `Value` both escape a name, and both are fair.
            Matcher::Names(names) => names.iter().any(|name| {
                let quoted = [format!("{name:?}"), Value::from(*name).to_string()];
                has_word(text, name) || quoted.iter().any(|form| text.contains(form))
            }),
            Matcher::Prose(part) => {
                text.contains(part) && text.replacen(part, "", 1).contains(char::is_alphabetic)
            }
        }
    }

    pub fn in_words(&self) -> String {
        match self {
            Matcher::Contains("") => "any text".into(),
            Matcher::Contains(part) => format!("any text with {part:?} in it"),
            Matcher::Names(names) => {
                let quoted: Vec<String> = names.iter().map(|name| format!("{name:?}")).collect();
                format!("any text with the word {} in it", quoted.join(" or "))
            }
            Matcher::Prose("") => "words of your own".into(),
            Matcher::Prose(part) => format!("words of your own, with {part:?} among them"),
        }
    }
}

/// The `k` in "ask" is not the word `k`. The `kind` in "kinds" and in "kindMissing" is `kind`.
fn has_word(text: &str, word: &str) -> bool {
    let starts = (0..=text.len()).filter_map(|index| text.split_at_checked(index));
    let mut finds = starts.filter_map(|(before, rest)| Some((before, rest.strip_prefix(word)?)));
    finds.any(|(before, after)| {
        let after = after.strip_prefix('s').unwrap_or(after);
        let runs_in =
            before.ends_with(char::is_alphanumeric) && word.starts_with(char::is_alphanumeric);
        let runs_on =
            after.starts_with(char::is_lowercase) && word.ends_with(char::is_alphanumeric);
        !runs_in && !runs_on
    })
}

/// The first place at which two values differ.
pub struct Mismatch<'a> {
    /// The keys and indexes that lead there, innermost first.
    pub path: Vec<Value>,
    /// `None` where a list or an object has nothing at that place.
    pub expected: Option<&'a Value>,
    pub returned: Option<&'a Value>,
}

/// Returns `None` if `returned` is what was expected.
pub fn mismatch<'a>(expected: &'a Value, returned: &'a Value) -> Option<Mismatch<'a>> {
    compare(Some(expected), Some(returned))
}

fn compare<'a>(expected: Option<&'a Value>, returned: Option<&'a Value>) -> Option<Mismatch<'a>> {
    let within = |step: &dyn Fn() -> Value, ours, theirs| {
        let mut found = compare(ours, theirs)?;
        found.path.push(step());
        Some(found)
    };
    let agree = match (expected.and_then(Matcher::parse), expected, returned) {
        (Some(matcher), ..) => returned
            .and_then(Value::as_str)
            .is_some_and(|text| matcher.accepts(text)),
        (_, Some(Value::Array(ours)), Some(Value::Array(theirs))) => {
            return (0..ours.len().max(theirs.len()))
                .find_map(|index| within(&|| index.into(), ours.get(index), theirs.get(index)));
        }
        (_, Some(Value::Object(ours)), Some(Value::Object(theirs))) => {
            let extra = theirs.keys().filter(|key| !ours.contains_key(*key));
            return (ours.keys().chain(extra))
                .find_map(|key| within(&|| key.as_str().into(), ours.get(key), theirs.get(key)));
        }
        _ => expected == returned,
    };
    (!agree).then_some(Mismatch {
        path: Vec::new(),
        expected,
        returned,
    })
}
