//! Keeps the seed from deciding a verdict.
//!
//! Everyone is graded on what `seeded.rs` makes of seed 0. Another seed adds only respellings of
//! those inputs, which catch an answer that has learnt the cases by heart and little else.

use super::Case;
use std::collections::HashSet;

/// The seed whose cases everyone gets.
pub const COMMON_SEED: u64 = 0;

/// A case, with the id of its rule.
pub type Seeded = (String, Case);

/// Picks from `others`, for each rule, the first new case that differs from one of the `common`
/// ones in nothing but its choice of letters and digits.
pub fn respellings(common: &[Seeded], others: Vec<Seeded>) -> Vec<Seeded> {
    let shapes: HashSet<_> = common.iter().map(shape).collect();
    let inputs: HashSet<_> = common.iter().map(|(_, case)| case.args_as_json()).collect();
    let mut rules = HashSet::new();
    others
        .into_iter()
        .filter(|other| shapes.contains(&shape(other)) && !inputs.contains(other.1.args_as_json()))
        .filter(|(rule, _)| rules.insert(rule.clone()))
        .collect()
}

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
    fn another_seed_adds_no_new_kind_of_input() {
        let case = |rule: &str, text: &str| (rule.into(), Case::new(&[json!(text)], &json!(true)));
        let common = [case("plain", "ab1"), case("marked", "a@")];
        let others = ["ab1", "ab[", "aB1", "abc1", "xy7", "pq8"].map(|text| case("plain", text));
        let mut others = others.to_vec();
        others.push(case("marked", "a["));
        let added = respellings(&common, others);
        let added: Vec<&str> = added.iter().map(|(_, case)| case.args_as_json()).collect();
        assert_eq!(added, [r#"["xy7"]"#]);
    }
}
