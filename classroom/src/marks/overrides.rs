//! What an override may be, and what to call each thing that a marker can change.

use crate::lms::cells::number;
use crate::scheme::Rules;
use crate::store::history::{
    COMMENT, Change, DAYS_LATE, EXCUSED, EXERCISE, History, MARK, SAVED_COMMENT, SCORE, SET_ASIDE,
};
use anyhow::{Context, Result, ensure};

const MAX_REASON_CHARS: usize = 2_000;
const MAX_DAYS: f64 = 1_000.0;

/// Each field that can be overridden in this lesson, with its greatest value if it takes one.
pub fn fields(rules: &Rules) -> Vec<(String, Option<f64>)> {
    let mut fields = vec![(MARK.into(), Some(rules.out_of)), (EXCUSED.into(), None)];
    let counted =
        (rules.points.iter()).filter(|(_, most)| *most > 0.0 && rules.checks_out_of > 0.0);
    fields.extend(counted.map(|(name, most)| (format!("{EXERCISE}{name}"), Some(*most))));
    fields.extend(
        rules
            .has_late_penalty
            .then(|| (DAYS_LATE.into(), Some(MAX_DAYS))),
    );
    fields.push((SET_ASIDE.into(), None));
    fields
}

/// The value to store for what a marker typed.
pub fn value(rules: &Rules, field: &str, typed: &str, reason: &str) -> Result<String> {
    ensure!(
        field != DAYS_LATE || rules.has_late_penalty,
        "that would change nothing, since this lesson has no late penalty. A scheme sets one in [late]"
    );
    let name = label(rules, field);
    let known = fields(rules);
    let (_, most) = known
        .iter()
        .find(|(own, _)| own == field)
        .with_context(|| {
            let names: Vec<_> = known.iter().map(|(field, _)| label(rules, field)).collect();
            format!(
                "{name} is no part of this lesson's mark. It has: {}",
                names.join(", ")
            )
        })?;
    let value = match most {
        None => "yes".into(),
        Some(most) => {
            let figure = number(typed.trim()).filter(|figure| (0.0..=*most).contains(figure));
            let figure = figure.with_context(|| {
                format!("{name} must be a number from 0 to {most}, to two places at most")
            })?;
            ensure!(
                field != DAYS_LATE || figure.fract() == 0.0,
                "give whole days"
            );
            figure.abs().to_string()
        }
    };
    require_reason(reason).map(|()| value)
}

pub fn require_reason(reason: &str) -> Result<()> {
    ensure!(
        (1..=MAX_REASON_CHARS).contains(&reason.trim().chars().count()),
        "an override needs a reason, of up to {MAX_REASON_CHARS} characters"
    );
    Ok(())
}

/// An override, with whose it is and why.
pub fn describe(rules: &Rules, given: &Change) -> String {
    let what = label(rules, &given.field);
    let who = given.author();
    format!("“{what}: {}” ({who}: {})", given.text(), given.reason)
}

/// The override that would leave one of `field` with no effect.
pub fn outranking<'a>(history: &'a History, field: &str, work: &str) -> Option<&'a Change> {
    let above = [SET_ASIDE, EXCUSED, MARK]
        .into_iter()
        .take_while(|own| *own != field);
    above.flat_map(|own| history.values(own, work)).next()
}

pub fn label(rules: &Rules, field: &str) -> String {
    if let Some(id) = field.strip_prefix(SCORE) {
        let dimension = rules.rubric.position(id);
        return dimension
            .map_or(id, |at| &rules.rubric.dimensions[at].name)
            .into();
    } else if let Some(name) = field.strip_prefix(EXERCISE) {
        return format!("Points for {name}");
    }
    match field {
        COMMENT => "Comment",
        MARK => "The mark",
        EXCUSED => "Excused",
        DAYS_LATE => "Days late",
        SET_ASIDE => "Set aside",
        _ if field.starts_with(SAVED_COMMENT) => "Saved comment",
        other => other,
    }
    .into()
}

/// What a change did, for a history.
pub fn effect(change: &Change, history: &History) -> String {
    let is_undone = |other: &&Change| change.undoes.as_ref() == Some(&other.id);
    match (history.0.iter().find(is_undone), &change.value) {
        (Some(undone), _) if undone.undoes.is_some() => "brought back".into(),
        (Some(undone), _) => format!("undid “{}”", effect(undone, history)),
        (None, Some(value)) => value.clone(),
        (None, None) => "removed".into(),
    }
}
