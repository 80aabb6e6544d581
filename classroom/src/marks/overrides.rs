//! Checks an override before it is stored, and puts a marker's changes into words. The scoring page
//! and `classroom override` both use this, so they accept and refuse the same things.

use crate::lms::cells::number;
use crate::scheme::Rules;
use crate::store::history::{
    COMMENT, Change, DAYS_LATE, EXCUSED, EXERCISE, History, MARK, SAVED_COMMENT, SCORE, SET_ASIDE,
};
use anyhow::{Context, Result, bail, ensure};

const MAX_REASON_CHARS: usize = 2_000;
const MAX_DAYS_LATE: f64 = 1_000.0;

/// Each field that can be overridden in this lesson, with its greatest value if it takes a number.
pub fn fields(rules: &Rules) -> Vec<(String, Option<f64>)> {
    let mut fields = vec![(MARK.into(), Some(rules.out_of)), (EXCUSED.into(), None)];
    for (name, max) in &rules.points {
        if *max > 0.0 && rules.checks_out_of > 0.0 {
            fields.push((format!("{EXERCISE}{name}"), Some(*max)));
        }
    }
    if rules.has_late_penalty {
        fields.push((DAYS_LATE.into(), Some(MAX_DAYS_LATE)));
    }
    fields.push((SET_ASIDE.into(), None));
    fields
}

/// Checks what a marker `typed` for a field, and their reason. Returns the value to store.
pub fn checked_value(rules: &Rules, field: &str, typed: &str, reason: &str) -> Result<String> {
    ensure!(
        field != DAYS_LATE || rules.has_late_penalty,
        "that would change nothing, since this lesson has no late penalty. To have one, add [late] to the scheme"
    );
    if let Some(exercise) = field.strip_prefix(EXERCISE).filter(|_| rules.is_in_scheme) {
        let exercises: Vec<&str> = rules.points.iter().map(|(name, _)| name.as_str()).collect();
        ensure!(
            exercises.contains(&exercise),
            "this lesson has no exercise `{exercise}`. Its exercises are: {}",
            exercises.join(", ")
        );
    }
    let name = label(rules, field);
    let fields = fields(rules);
    let Some((_, max)) = fields.iter().find(|(known, _)| known == field) else {
        let names: Vec<_> = fields
            .iter()
            .map(|(known, _)| label(rules, known))
            .collect();
        bail!(
            "“{name}” is not a part of this lesson's mark. You can override these: {}",
            names.join(", ")
        );
    };
    let value = match *max {
        None => "yes".into(),
        Some(max) => {
            let figure = number(typed.trim()).filter(|figure| (0.0..=max).contains(figure));
            let figure = figure.with_context(|| {
                format!(
                    "“{name}” must be a number from 0 to {max}, with at most two decimal places"
                )
            })?;
            ensure!(
                field != DAYS_LATE || figure.fract() == 0.0,
                "the days late must be a whole number"
            );
            // This turns -0 into 0.
            figure.abs().to_string()
        }
    };
    require_reason(reason)?;
    Ok(value)
}

pub fn require_reason(reason: &str) -> Result<()> {
    ensure!(
        (1..=MAX_REASON_CHARS).contains(&reason.trim().chars().count()),
        "an override needs a reason, of up to {MAX_REASON_CHARS} characters"
    );
    Ok(())
}

/// Finds an override that would leave a new override of `field` with no effect. Setting work aside
/// takes precedence over an excuse, an excuse over a mark, and a mark over everything else.
pub fn stronger_override<'a>(history: &'a History, field: &str, work: &str) -> Option<&'a Change> {
    [SET_ASIDE, EXCUSED, MARK]
        .into_iter()
        .take_while(|stronger| *stronger != field)
        .flat_map(|stronger| history.values(stronger, work))
        .next()
}

/// An override with its author and reason, as in `“The mark: 11” (Kim: a viva)`.
pub fn describe(rules: &Rules, change: &Change) -> String {
    format!(
        "“{}: {}” ({}: {})",
        label(rules, &change.field),
        change.text(),
        change.author(),
        change.reason
    )
}

/// What markers see a field called.
pub fn label(rules: &Rules, field: &str) -> String {
    if let Some(id) = field.strip_prefix(SCORE) {
        return match rules.rubric.position(id) {
            Some(index) => rules.rubric.dimensions[index].name.clone(),
            None => id.into(),
        };
    }
    if let Some(name) = field.strip_prefix(EXERCISE) {
        return format!("Points for {name}");
    }
    let label = match field {
        COMMENT => "Comment",
        MARK => "The mark",
        EXCUSED => "Excused",
        DAYS_LATE => "Days late",
        SET_ASIDE => "Set aside",
        _ if field.starts_with(SAVED_COMMENT) => "Saved comment",
        other => other,
    };
    label.into()
}

/// What a change did, for the history on the scoring page and in `history.csv`.
pub fn effect(change: &Change, history: &History) -> String {
    let mut changes = history.0.iter();
    let undone = changes.find(|other| change.undoes.as_ref() == Some(&other.id));
    match (undone, &change.value) {
        (Some(undone), _) if undone.undoes.is_some() => "brought back".into(),
        (Some(undone), _) => format!("undid “{}”", effect(undone, history)),
        (None, Some(value)) => value.clone(),
        (None, None) => "removed".into(),
    }
}
