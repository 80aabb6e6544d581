//! Finds the rule that a near miss tests: that of the written case which is most like it.

use super::tree::nodes;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What the edit changed says far more about the rule than what it left alone.
const WEIGHT_OF_THE_EDIT: i64 = 8;

/// The tags that say what sort of result this is, such as `Err` and `Refused`.
pub fn outcome(mut returns: &Value) -> String {
    let mut tags = String::new();
    for _ in 0..2 {
        let Some(fields) = returns.as_object().filter(|fields| fields.len() == 1) else {
            break;
        };
        for (tag, inner) in fields {
            tags += tag;
            // The words that a refusal must have tell one refusal from another.
            if tag.starts_with('$') {
                tags += &inner.to_string();
            }
            returns = inner;
        }
    }
    tags
}

/// The type and the value of each part of a call's arguments, hashed and sorted.
pub struct Features(Vec<u64>);

impl Features {
    pub fn of(arguments: &Value) -> Features {
        let mut features = Vec::new();
        for node in nodes(arguments) {
            let mut hasher = DefaultHasher::new();
            node.role.hash(&mut hasher);
            features.push(hasher.finish());
            std::mem::discriminant(node.value).hash(&mut hasher);
            features.push(hasher.finish());
            match node.value {
                Value::Array(items) => items.len().hash(&mut hasher),
                Value::Object(_) => continue,
                plain => plain.hash(&mut hasher),
            }
            features.push(hasher.finish());
        }
        features.sort_unstable();
        features.dedup();
        Features(features)
    }

    fn has(&self, feature: &u64) -> bool {
        self.0.binary_search(feature).is_ok()
    }

    /// How like `case` this near miss of `parent` is. Higher is nearer.
    pub fn likeness(&self, parent: &Features, case: &Features) -> i64 {
        let score = |feature| match (self.has(feature), parent.has(feature)) {
            (true, false) => WEIGHT_OF_THE_EDIT,
            (false, true) => -WEIGHT_OF_THE_EDIT,
            (true, true) => 2,
            (false, false) => -1,
        };
        case.0.iter().map(score).sum()
    }
}
