//! Scores the examples for one function: which are valid, and how many known mistakes those catch.

use super::agreement::{Agreement, agreement};
use super::known::{KnownAnswers, RightResults, Running};
use super::written::{Example, Remark};
use crate::cases::mismatch;
use crate::report::Place;
use crate::text::json_list;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const OPEN_INPUT: &str = "the contract does not say what happens for this input. Look for what it \
    lets you assume, and keep to that";
const OPEN_WORDS: &str = "a right answer may use other words. Write `any text` in their place, or \
    `any text with \"WORD\"` if the contract asks for a word";
const NUMBER_FORM: &str = "in JSON, a number with `.0` is not `==` to the same number without it. \
    Which form should the result have?";

/// A class stores this as JSON, so fields are only ever added. It holds nothing hidden: only the
/// learner's own lines, counts, and the hints of rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Score {
    /// How many examples every right answer agrees with. This includes any copies.
    pub valid: usize,
    /// Each message is the hint of the rule to reread.
    pub invalid: Vec<Remark>,
    /// The examples that test what the contract leaves open.
    pub open: Vec<Remark>,
    pub caught: usize,
    /// How many known mistakes an example can catch.
    pub known: usize,
    /// The hint of each rule that a mistake which is left breaks, with the plainest first.
    pub rules_left: Vec<String>,
}

enum Verdict {
    /// It has the results that the contract allows.
    Valid(Value),
    Invalid(String),
    Open(&'static str),
}

impl KnownAnswers<'_> {
    pub fn score(&self, examples: &[&Example]) -> Result<Score> {
        let mut running = self.start();
        let mut score = Score::default();
        let mut counted = Vec::new();
        for example in examples {
            match self.verdict(&mut running, example)? {
                Verdict::Valid(allowed) => {
                    score.valid += 1;
                    if example.visible.is_none() {
                        counted.push((json_list(&example.arguments), &example.expected, allowed));
                    }
                }
                Verdict::Invalid(hint) => score.invalid.push(example.remark(hint)),
                Verdict::Open(why) => score.open.push(example.remark(why)),
            }
        }
        'mistakes: for mistake in self
            .mistakes()
            .iter()
            .filter(|mistake| mistake.is_catchable)
        {
            score.known += 1;
            for (arguments, expected, allowed) in &counted {
                // An example may ask for the contract's own words, but other words are no mistake.
                if running.fails(mistake, arguments, expected)?
                    && running.fails(mistake, arguments, allowed)?
                {
                    score.caught += 1;
                    continue 'mistakes;
                }
            }
            if !score.rules_left.contains(&mistake.hint) {
                score.rules_left.push(mistake.hint.clone());
            }
        }
        Ok(score)
    }

    fn verdict(&self, running: &mut Running, example: &Example) -> Result<Verdict> {
        let Example {
            arguments,
            expected,
            visible,
            ..
        } = example;
        let right = running.right_results(arguments, visible.as_ref().map(|(case, _)| case))?;
        let Some(RightResults { allowed, each }) = right else {
            return Ok(Verdict::Open(OPEN_INPUT));
        };
        let keeps = self
            .exercise
            .refusal
            .as_ref()
            .map_or(&[][..], |refusal| &refusal.keeps);
        let agreeing = each
            .iter()
            .filter(|returned| mismatch(expected, returned).is_none())
            .count();
        Ok(match agreement(expected, &allowed, keeps) {
            Agreement::Always if agreeing == each.len() => Verdict::Valid(allowed),
            Agreement::Never
                if agreement(&as_fractions(expected), &as_fractions(&allowed), keeps)
                    != Agreement::Never =>
            {
                Verdict::Invalid(NUMBER_FORM.into())
            }
            Agreement::Never if agreeing == 0 => Verdict::Invalid(match visible {
                Some((case, hint))
                    if agreement(expected, &case.returns(), keeps) == Agreement::Never =>
                {
                    hint.clone()
                }
                _ => running.rule_broken_by(arguments, expected, &allowed)?,
            }),
            _ if mismatch(expected, &each[0]).is_none() && self.contract_quotes(&each[0]) => {
                Verdict::Valid(allowed)
            }
            _ => Verdict::Open(OPEN_WORDS),
        })
    }

    /// A contract may give the words of a refusal, although the checks accept others too. A learner
    /// who expects those very words, or some of them, has read it rightly.
    fn contract_quotes(&self, result: &Value) -> bool {
        let refusal = self.exercise.refusal.as_ref();
        let words = refusal.and_then(|refusal| result.pointer(&refusal.at)?.as_str());
        words.is_some_and(|words| self.contract().contains(&format!("\"{words}\"")))
    }
}

/// Writes each whole number with `.0`, unless it is so large that this could change it.
fn as_fractions(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(as_fractions).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key.clone(), as_fractions(field)))
            .collect(),
        _ => match value.as_i64().and_then(|whole| i32::try_from(whole).ok()) {
            Some(whole) => f64::from(whole).into(),
            None => value.clone(),
        },
    }
}

impl Score {
    /// Whether the example at `place` is invalid, or tests what is left open.
    pub fn rejects(&self, place: &Place) -> bool {
        let mut remarks = self.invalid.iter().chain(&self.open);
        remarks.any(|remark| remark.place == *place)
    }

    /// Whether every example is valid, and no mistake is left.
    pub fn is_complete(&self) -> bool {
        self.invalid.is_empty() && self.open.is_empty() && self.caught == self.known
    }
}
