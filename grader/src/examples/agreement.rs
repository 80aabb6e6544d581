//! Compares the result that a learner expects with the results that the contract allows.
//!
//! Both are patterns, since either may leave some words open. So there are three outcomes, and not
//! two: every allowed result meets the expectation, only some do, or none does.

use crate::cases::{Matcher, mismatch};
use serde_json::Value;

/// In order, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Always,
    /// It depends on which words a right answer chooses.
    Sometimes,
    Never,
}

/// `keeps` has the words by which the contract tells one kind of refusal from another.
pub fn agreement(expected: &Value, allowed: &Value, keeps: &[String]) -> Agreement {
    let worst = |parts: &mut dyn Iterator<Item = (&Value, &Value)>| {
        let parts = parts.map(|(expected, allowed)| agreement(expected, allowed, keeps));
        parts.max().unwrap_or(Agreement::Always)
    };
    match (
        Matcher::parse(expected),
        Matcher::parse(allowed),
        expected,
        allowed,
    ) {
        (Some(expected), Some(allowed), ..) => of_open_words(&expected, &allowed, keeps),
        (None, Some(_), ..) if mismatch(allowed, expected).is_none() => Agreement::Sometimes,
        (None, None, Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            worst(&mut ours.iter().zip(theirs))
        }
        (None, None, Value::Object(ours), Value::Object(theirs))
            if ours.len() == theirs.len() && ours.keys().all(|key| theirs.contains_key(key)) =>
        {
            worst(&mut ours.iter().map(|(key, field)| (field, &theirs[key])))
        }
        _ if mismatch(expected, allowed).is_none() => Agreement::Always,
        _ => Agreement::Never,
    }
}

fn of_open_words(expected: &Matcher, allowed: &Matcher, keeps: &[String]) -> Agreement {
    let asked = expected.parts();
    let is_asked = |part: &&str| asked.iter().any(|own| part.contains(own));
    if allowed.parts().iter().all(is_asked) {
        Agreement::Always
    } else if asked.iter().all(|own| keeps.iter().any(|kept| kept == own)) {
        Agreement::Never
    } else {
        Agreement::Sometimes
    }
}

#[cfg(test)]
mod tests {
    use super::Agreement::*;
    use super::*;
    use serde_json::json;

    #[test]
    fn an_expectation_is_settled_only_if_the_contract_fixes_its_words() {
        let has = |part: &str| json!({"Err": {"$contains": part}});
        let either = json!({"Err": {"$names": ["k", "query"]}});
        let keeps = ["protected".to_string(), "too many".into()];
        for (expected, allowed, outcome) in [
            (has(""), has("protected"), Always),
            (has("protect"), has("protected"), Always),
            (has("green"), has("protected"), Sometimes),
            (has("too many"), has("protected"), Never),
            (
                json!({"Err": "it is protected"}),
                has("protected"),
                Sometimes,
            ),
            (json!({"Err": "no"}), has("protected"), Never),
            (json!({"Ok": null}), has(""), Never),
            (has(""), json!({"Ok": null}), Never),
            (has("k"), either.clone(), Sometimes),
            (either.clone(), either, Always),
            (has("b"), json!({"Err": "abc"}), Always),
            (has("d"), json!({"Err": "abc"}), Never),
            (json!([has("x"), 1]), json!([has(""), 2]), Never),
            (json!([1]), json!([1, 2]), Never),
            (json!({"a": 1}), json!({"a": 1, "b": null}), Never),
        ] {
            assert_eq!(
                agreement(&expected, &allowed, &keeps),
                outcome,
                "{expected} {allowed}"
            );
        }
    }
}
