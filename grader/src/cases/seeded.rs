//! The cases that `--seed` adds, to catch an answer that has learnt the public cases by heart.
//!
//! The seed must not decide the verdict of an honest answer. So everyone is graded on the cases of
//! seed 0, and another seed adds only *respellings*: cases that differ from one of those in nothing
//! but their choice of letters and digits. They are made from the written holdouts, or else taken
//! from the exercise's `seeded.rs`, if it has one.

use super::json_tree::{renamed, words, words_in};
use super::{Case, Rule};
use serde_json::Value;
use std::collections::HashSet;

/// The seed whose cases everyone gets.
pub const COMMON_SEED: u64 = 0;

/// A case, with the id of its rule.
pub type Seeded = (String, Case);

/// A shorter word has too few other spellings, and a longer number may be near the end of its type.
const WORD_LENGTHS: std::ops::RangeInclusive<usize> = 3..=9;

/// Lists respellings of the rule's cases, each with one word changed wherever it occurs. Some will
/// be wrong, because the result depends on that word, so the caller must try them on the reference.
///
/// A word that is in the `reference` answer's file belongs to the contract, and is never changed.
pub fn respell_rule<'a>(
    rule: &'a Rule,
    reference: &str,
    seed: u64,
) -> impl Iterator<Item = Case> + use<'a> {
    let contract: HashSet<String> = words(reference).map(str::to_lowercase).collect();
    let mut random = fastrand::Rng::with_seed(seed);
    let is_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
    let mut choices = Vec::new();
    for case in &rule.cases {
        let all = words_in(&case.args());
        for word in &all {
            let is_data = WORD_LENGTHS.contains(&word.len())
                && word.is_ascii()
                && !contract.contains(&word.to_lowercase());
            let spelling = respell(word, &mut random);
            if is_data && !all.contains(&spelling) {
                choices.push((case, word.clone(), spelling));
            }
        }
    }
    // A number is more likely than a name to sit at an edge that the case is meant to test.
    choices.sort_by_key(|(_, word, _)| is_number(word));
    choices.into_iter().map(|(case, word, spelling)| {
        let rename = |value: &Value| renamed(value, &word, &spelling);
        let arguments: Vec<Value> = case.args().iter().map(rename).collect();
        Case::new(&arguments, &rename(&case.returns()))
    })
}

/// Keeps the first character, so that the word usually sorts as it did before.
fn respell(word: &str, random: &mut fastrand::Rng) -> String {
    let mut characters = word.chars();
    let first = characters.next();
    let rest = characters.map(|character| match character {
        'a'..='z' => random.lowercase(),
        'A'..='Z' => random.uppercase(),
        '0'..='9' => random.digit(10),
        other => other,
    });
    first.into_iter().chain(rest).collect()
}

/// Picks from a `seeded.rs`'s `others`, for each rule, the first new case that is a respelling of
/// one of the `common` ones.
pub fn pick_respellings(common: &[Seeded], others: Vec<Seeded>) -> Vec<Seeded> {
    let shapes: HashSet<_> = common.iter().map(shape).collect();
    let inputs: HashSet<_> = common.iter().map(|(_, case)| case.args_as_json()).collect();
    let mut rules = HashSet::new();
    others
        .into_iter()
        .filter(|other| shapes.contains(&shape(other)) && !inputs.contains(other.1.args_as_json()))
        .filter(|(rule, _)| rules.insert(rule.clone()))
        .collect()
}

/// Two cases of one rule have the same shape if one is a respelling of the other.
fn shape((rule, case): &Seeded) -> (String, String) {
    let class = |character| match character {
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        '0'..='9' => '0',
        other => other,
    };
    let text = case.args.chars().chain(case.returns.chars());
    (rule.clone(), text.map(class).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_a_word_that_is_data_is_respelt_and_in_every_place() {
        let rule = Rule {
            id: "rule".into(),
            hint: String::new(),
            shown_by: None,
            cases: vec![Case::new(
                &[json!({"Name": "Mint7 ok"}), json!(["Mint7"])],
                &json!("Mint7"),
            )],
        };
        let respelt = |seed| respell_rule(&rule, r#"tool["name"]"#, seed).collect::<Vec<_>>();
        let [case] = &respelt(1)[..] else {
            panic!("only `Mint7` can be respelt");
        };
        let word = case.returns().as_str().unwrap().to_string();
        assert_ne!(word, "Mint7");
        assert_eq!(
            case.args(),
            [json!({"Name": format!("{word} ok")}), json!([word])]
        );
        let shape_of = |case: &Case| shape(&(String::new(), case.clone()));
        assert_eq!(shape_of(case), shape_of(&rule.cases[0]));
        assert_eq!(respelt(1)[0].args(), case.args());
        assert_ne!(respelt(2)[0].args(), case.args());
    }

    #[test]
    fn another_seed_adds_no_new_kind_of_input() {
        let case = |rule: &str, text: &str| (rule.into(), Case::new(&[json!(text)], &json!(true)));
        let common = [case("plain", "ab1"), case("marked", "a@")];
        let others = ["ab1", "ab[", "aB1", "abc1", "xy7", "pq8"].map(|text| case("plain", text));
        let mut others = others.to_vec();
        others.push(case("marked", "a["));
        let added = pick_respellings(&common, others);
        let added: Vec<&str> = added.iter().map(|(_, case)| case.args_as_json()).collect();
        assert_eq!(added, [r#"["xy7"]"#]);
    }
}
