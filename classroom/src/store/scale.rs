//! What a marker's figure meant when it was given, so that no edit of the scheme gives it another
//! meaning.

use super::history::{Change, EXERCISE, MARK, SCORE};
use crate::rubric::Dimension;
use crate::scheme::Rules;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Scale {
    /// Those of a dimension's levels, or else the most that an override could be.
    points: Vec<f64>,
    /// The wording of the level that was chosen.
    #[serde(default)]
    level: String,
}

fn dimension<'a>(rules: &'a Rules, field: &str) -> Option<&'a Dimension> {
    let at = rules.rubric.position(field.strip_prefix(SCORE)?)?;
    Some(&rules.rubric.dimensions[at])
}

fn most(rules: &Rules, field: &str) -> Option<f64> {
    let Some(exercise) = field.strip_prefix(EXERCISE) else {
        return (field == MARK).then_some(rules.out_of);
    };
    let found = rules.points.iter().find(|(name, _)| name == exercise);
    found.map(|(_, most)| *most)
}

/// What to store beside a value that is given now. It is empty if the field has no scale.
pub fn present(rules: &Rules, field: &str, value: Option<&str>) -> String {
    let scale = || {
        let figure = value?.parse().ok()?;
        let (points, level) = match dimension(rules, field) {
            Some(own) => (own.points.clone(), own.levels[own.level(figure)?].clone()),
            None => (vec![most(rules, field)?], String::new()),
        };
        serde_json::to_string(&Scale { points, level }).ok()
    };
    scale().unwrap_or_default()
}

/// How the value reads under `rules`, if its scale has changed. A score follows its level. What
/// can't be carried over reads as `3 of 5`, which is no figure, and so gives no mark.
pub fn reread(rules: &Rules, change: &Change) -> Option<String> {
    let then: Scale = serde_json::from_str(&change.scale).ok()?;
    let figure: f64 = change.value.as_ref()?.parse().ok()?;
    let is_unchanged = match dimension(rules, &change.field) {
        Some(now) => {
            let levels = now.levels.iter().zip(&now.points);
            let same = levels.filter(|(level, _)| **level == then.level);
            if let [(_, points)] = same.into_iter().collect::<Vec<_>>()[..] {
                return Some(points.to_string());
            }
            now.points == then.points
        }
        None => figure == 0.0 || most(rules, &change.field) == then.points.last().copied(),
    };
    let best = then.points.last()?;
    (!is_unchanged).then(|| format!("{figure} of {best}"))
}
