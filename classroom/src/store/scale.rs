//! Stores what each score or overridden mark was out of. A 3 that was given out of 5 must not
//! become 3 out of 10 because someone edited the scheme afterwards.

use super::history::{Change, EXERCISE, MARK, SCORE};
use crate::rubric::Dimension;
use crate::scheme::Rules;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Scale {
    /// For a score, the points of each level. For an override, just the most that it could be.
    points: Vec<f64>,
    /// The wording of the level that was chosen.
    #[serde(default)]
    level: String,
}

fn dimension<'a>(rules: &'a Rules, field: &str) -> Option<&'a Dimension> {
    let at = rules.rubric.position(field.strip_prefix(SCORE)?)?;
    Some(&rules.rubric.dimensions[at])
}

fn most_points(rules: &Rules, field: &str) -> Option<f64> {
    let Some(exercise) = field.strip_prefix(EXERCISE) else {
        return (field == MARK).then_some(rules.out_of);
    };
    let found = rules.points.iter().find(|(name, _)| name == exercise);
    found.map(|(_, most)| *most)
}

/// The scale to store beside a value that is given now. It is empty if the field has no scale.
pub fn to_store(rules: &Rules, field: &str, value: Option<&str>) -> String {
    let scale = || {
        let figure = value?.parse().ok()?;
        let (points, level) = match dimension(rules, field) {
            Some(own) => (own.points.clone(), own.levels[own.level(figure)?].clone()),
            None => (vec![most_points(rules, field)?], String::new()),
        };
        serde_json::to_string(&Scale { points, level }).ok()
    };
    scale().unwrap_or_default()
}

/// Returns what a stored value is worth under today's `rules`, or `None` if it needs no converting.
///
/// A score takes the present points of the level with the same wording. A value that can't be
/// converted becomes text such as `3 of 5`. That is not a number, so it gives no mark.
pub fn convert(rules: &Rules, change: &Change) -> Option<String> {
    let stored: Scale = serde_json::from_str(&change.scale).ok()?;
    let figure: f64 = change.value.as_ref()?.parse().ok()?;
    let is_unchanged = match dimension(rules, &change.field) {
        Some(dimension) => {
            let levels = dimension.levels.iter().zip(&dimension.points);
            let same_wording: Vec<_> = levels
                .filter(|(level, _)| **level == stored.level)
                .collect();
            if let [(_, points)] = same_wording[..] {
                return Some(points.to_string());
            }
            dimension.points == stored.points
        }
        None => figure == 0.0 || most_points(rules, &change.field) == stored.points.last().copied(),
    };
    let best = stored.points.last()?;
    (!is_unchanged).then(|| format!("{figure} of {best}"))
}
