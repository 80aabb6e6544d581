//! A failing case, as a learner reads it.

use super::Case;
use super::as_rust::{call_as_rust, json_text, value_as_rust};
use super::matcher::{Matcher, Mismatch, mismatch};
use crate::compile::Target;
use crate::course::PlainWords;
use crate::report::{Example, InWords};
use crate::text::one_line;
use serde_json::Value;

/// For values up to this length, a reader finds the difference without being shown where it is.
const SHORT_VALUE_CHARS: usize = 60;
const MAX_VALUE_CHARS: usize = 80;
const CHARS_BEFORE_A_DIFFERENCE: usize = 15;

/// Describes a failing case. `returned` is `None` if the call crashed.
pub fn example(
    target: &Target,
    words: Option<&PlainWords>,
    case: &Case,
    returned: Option<&Value>,
) -> Example {
    let args = case.args();
    let expected = case.returns();
    let show = |value| value_as_rust(target, &target.return_type, value);
    let mut example = Example {
        call: call_as_rust(target, &args),
        expected: show(&expected),
        returned: returned.map(show),
        difference: None,
        in_words: words.map(|words| InWords {
            tried: call_in_words(&words.call, &args),
            wanted: result_in_words(words, &expected),
            got: returned.map(|value| result_in_words(words, value)),
        }),
    };
    let is_long = |shown: &String| shown.chars().count() > SHORT_VALUE_CHARS;
    if is_long(&example.expected) || example.returned.as_ref().is_some_and(is_long) {
        let found = returned.and_then(|value| mismatch(&expected, value));
        example.difference = found.and_then(difference);
    }
    example
}

/// Says where two long values differ. Returns `None` if they differ at the top, as `Ok` and `Err`
/// do, since a reader sees that at once.
fn difference(found: Mismatch) -> Option<String> {
    let is_tag = |step: &&Value| ["Ok", "Err", "Some"].iter().any(|tag| *step == tag);
    let steps = found.path.iter().rev().skip_while(is_tag);
    let mut place: String = steps.map(|step| format!("[{step}]")).collect();
    let show = |part: Option<&Value>| part.map_or("nothing".into(), json_text);
    let mut expected = show(found.expected);
    let mut returned = show(found.returned);
    if let (Some(Value::String(ours)), Some(Value::String(theirs))) =
        (found.expected, found.returned)
    {
        let same = ours
            .chars()
            .zip(theirs.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let skipped = same.saturating_sub(CHARS_BEFORE_A_DIFFERENCE);
        if skipped > 0 {
            let rest = |text: &str| {
                format!(
                    "...{}",
                    Value::from(text.chars().skip(skipped).collect::<String>())
                )
            };
            expected = rest(ours);
            returned = rest(theirs);
        }
        place += &format!(
            "{}character {}",
            if place.is_empty() { "" } else { ", " },
            same + 1
        );
    }
    let [place, expected, returned] =
        [place, expected, returned].map(|part| one_line(&part, MAX_VALUE_CHARS));
    (!place.is_empty()).then(|| format!("at {place}: expected {expected}, returned {returned}"))
}

fn call_in_words(template: &str, arguments: &[Value]) -> String {
    let mut text = template.to_string();
    for (index, argument) in arguments.iter().enumerate() {
        let count = argument.as_array().map_or(0, Vec::len);
        text = text.replace(&format!("{{#{index}}}"), &count.to_string());
        text = text.replace(&format!("{{{index}}}"), &argument.to_string());
    }
    one_line(&text, 3 * MAX_VALUE_CHARS)
}

fn result_in_words(words: &PlainWords, result: &Value) -> String {
    let (template, inner) = match result.get("Err") {
        Some(reason) => (&words.err, reason),
        None => (&words.ok, result.get("Ok").unwrap_or(result)),
    };
    let inner = match Matcher::parse(inner) {
        // "Any text" would be untrue, because a later rule may ask for certain words.
        Some(Matcher::Contains("")) => "not checked by this rule".into(),
        Some(matcher) => matcher.in_words(),
        None => json_text(inner),
    };
    template.replace("{}", &one_line(&inner, MAX_VALUE_CHARS))
}
