//! The cases that judge a function exercise, in the format that `docs/case-files.md` describes.
//!
//! A *case* is one call with its expected result. A *rule* is a group of cases with one hint, and a
//! *check* is a group of rules that makes one line of a report. This file reads them from TOML.
//! `generated` adds the holdouts that nobody wrote out, `matcher` compares a result with the
//! expected one, `fit` compares a case with the signature, and `example` shows a failing case to the
//! learner. Nothing here runs a learner's code: the judge does that.

mod as_rust;
mod example;
mod fit;
mod generated;
mod json_tree;
mod matcher;
mod near_miss;
mod seeded;
mod shorthand;
mod shrink;

pub(crate) use as_rust::{call_as_rust, generic, value_as_rust};
pub use example::example;
pub use generated::CaseGenerator;
pub(crate) use generated::leave_words_open;
pub use matcher::{Matcher, mismatch};
pub use near_miss::UNKNOWN_RULE;
pub(crate) use shorthand::numbered;
pub use shrink::{shrink, size};

use crate::compile::Target;
use crate::report::{CheckResult, Status};
use crate::text::{decode, json_list, require_version};
use anyhow::{Context, Result, anyhow, ensure};
use fit::Types;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    version: u64,
    #[serde(rename = "check")]
    checks: Vec<Check>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    /// Where it is written, for a message about a mistake in it. Empty for the near misses.
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub hint: String,
    /// For a holdout's rule: the visible rule that shows it, if that has another id.
    pub shown_by: Option<String>,
    #[serde(default)]
    pub cases: Vec<Case>,
}

/// One call and its expected result. Both are kept as one line of JSON text, because a lesson has
/// thousands of cases, which as `Value`s would take tens of megabytes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(deserialize_with = "expanded_args")]
    args: String,
    #[serde(deserialize_with = "expanded_result")]
    returns: String,
}

impl Check {
    /// Says where a case is written, for the start of a message. `index` counts from 0.
    pub fn place(&self, rule: &Rule, index: usize) -> String {
        let file = self.file.display();
        format!("{file}: case {} of rule `{}`", index + 1, rule.id)
    }

    /// The message for a case whose arguments the function can't take.
    pub fn misfit(&self, rule: &Rule, index: usize, target: &Target) -> String {
        let advice = argument_fault(target, &rule.cases[index].args());
        let general = "Give its `args` one item of the right type for each parameter";
        self.misfit_with(rule, index, target, advice.as_deref().unwrap_or(general))
    }

    fn misfit_with(&self, rule: &Rule, index: usize, target: &Target, advice: &str) -> String {
        format!(
            "{} does not fit `{}`. {advice}. docs/case-files.md has the JSON of each type",
            self.place(rule, index),
            target.signature
        )
    }

    /// Refuses a case whose `returns` is not of the function's type, which would fail a right answer.
    pub fn require_result(&self, rule: &Rule, index: usize, target: &Target) -> Result<()> {
        let returns = rule.cases[index].returns();
        let fit = Types::of(target, true).require(&target.return_type, &returns);
        fit.map_err(|advice| {
            let advice = format!("Its `returns` is not of the function's type. {advice}");
            anyhow!(self.misfit_with(rule, index, target, &advice))
        })
    }
}

/// Says what is wrong with the number of the arguments, or with the first one of a wrong type.
fn argument_fault(target: &Target, arguments: &[Value]) -> Option<String> {
    let needed = target.parameter_types.len();
    if arguments.len() != needed {
        return Some(format!(
            "Its `args` needs one item for each parameter, which makes {needed}, and it has {}",
            arguments.len()
        ));
    }
    let types = Types::of(target, false);
    let mut typed = target.parameter_types.iter().zip(arguments).zip(1..);
    typed.find_map(|((kind, value), number)| {
        let advice = types.require(kind, value).err()?;
        Some(format!("Item {number} of its `args` is wrong. {advice}"))
    })
}

impl Rule {
    /// What a learner is told of a failure, given the `earlier` results of the same exercise. A near
    /// miss is made from a written case, so it may fail only because that case does.
    pub fn hint_after<'a>(&self, mut earlier: impl Iterator<Item = &'a CheckResult>) -> &str {
        if self.id == UNKNOWN_RULE && earlier.any(|result| result.status != Status::Passed) {
            "this check can't tell which rule is broken. Mend this function's other failures first"
        } else {
            &self.hint
        }
    }
}

impl Case {
    pub fn new(args: &[Value], returns: &Value) -> Case {
        Case {
            args: json_list(args),
            returns: returns.to_string(),
        }
    }

    pub fn args_as_json(&self) -> &str {
        &self.args
    }

    pub fn args(&self) -> Vec<Value> {
        serde_json::from_str(&self.args).expect("it was written from a list")
    }

    /// The expected result as JSON text, unless it may hold a matcher such as `$contains`.
    pub fn exact_result(&self) -> Option<&str> {
        (!self.returns.contains('$')).then_some(&self.returns)
    }

    pub fn returns(&self) -> Value {
        self.returns.parse().expect("it was written from a value")
    }
}

fn expanded<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    let text = String::deserialize(field).map_err(|_| {
        serde::de::Error::custom(
            "put the JSON in single quotes, as in `args = '[1, 1000]'` and `returns = 'true'`",
        )
    })?;
    let not_json = |error| {
        anyhow!(
            "this is not JSON ({error}). Write `None` as null, `Some(3)` as {{\"Some\": 3}}, and \
             a text in double quotes. docs/case-files.md has the JSON of each type"
        )
    };
    let read = || anyhow::Ok(shorthand::expand(text.parse().map_err(not_json)?)?.to_string());
    read().map_err(serde::de::Error::custom)
}

fn expanded_args<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    let list = Some(expanded(field)?).filter(|text| text.starts_with('['));
    list.ok_or_else(|| serde::de::Error::custom("`args` is a list, with an item for each argument"))
}

fn expanded_result<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    let result = expanded(field)?;
    if result.contains("\"$") {
        let value: Value = result.parse().map_err(serde::de::Error::custom)?;
        shorthand::require_known(&value).map_err(serde::de::Error::custom)?;
    }
    Ok(result)
}

/// Reads a file of visible checks or of holdouts.
pub fn read(path: &Path) -> Result<Vec<Check>> {
    let read = || {
        ensure!(
            path.exists(),
            "there is no such file. Write the exercise's cases there, or correct the name of the \
             file that has them"
        );
        let mut file: CaseFile = toml::from_str(&decode(&std::fs::read(path)?)?)?;
        require_version("it", file.version, 1)?;
        ensure!(!file.checks.is_empty(), "it has no check");
        let mut ids = HashSet::new();
        for rule in file.checks.iter().flat_map(|check| &check.rules) {
            let id = &rule.id;
            ensure!(ids.insert(id), "two rules have the id `{id}`. Rename one");
        }
        let mut names = HashSet::new();
        for check in &mut file.checks {
            let name = &check.name;
            ensure!(
                names.insert(name.clone()),
                "two checks are called `{name}`. Rename one"
            );
            check.file = path.into();
        }
        Ok(file.checks)
    };
    read().with_context(|| format!("cannot read the cases in {}", path.display()))
}

/// Refuses a check or a rule without cases, which would pass any answer.
pub fn require_cases(exercise: &str, checks: &[Check]) -> Result<()> {
    for check in checks {
        let file = check.file.display();
        let name = &check.name;
        ensure!(
            !check.rules.is_empty(),
            "{file}: `{exercise}: {name}` needs at least one rule"
        );
        for rule in &check.rules {
            ensure!(
                !rule.cases.is_empty(),
                "{file}: `{exercise}: {name}` needs a case for every rule, and `{}` has none",
                rule.id
            );
        }
    }
    Ok(())
}

/// Refuses a case with the wrong number of arguments. The harness would ignore an extra one.
pub fn require_arguments(target: &Target, checks: &[Check]) -> Result<()> {
    for check in checks {
        for rule in &check.rules {
            for (index, case) in rule.cases.iter().enumerate() {
                let given: Vec<IgnoredAny> = serde_json::from_str(&case.args)?;
                ensure!(
                    given.len() == target.parameter_types.len(),
                    check.misfit(rule, index, target)
                );
            }
        }
    }
    Ok(())
}

/// Refuses a case whose arguments or result are not of the signature's types. This is too slow to
/// do before every verdict, so the judge looks only at a case that fails.
pub fn require_types(target: &Target, checks: &[Check]) -> Result<()> {
    for check in checks {
        for rule in &check.rules {
            for (index, case) in rule.cases.iter().enumerate() {
                let fault = argument_fault(target, &case.args());
                ensure!(fault.is_none(), check.misfit(rule, index, target));
                check.require_result(rule, index, target)?;
            }
        }
    }
    Ok(())
}

/// Refuses a written rule of the holdouts of which the learner sees no example.
pub fn require_visible_rules(visible: &[Check], holdouts: &[Check]) -> Result<()> {
    let rules = visible.iter().flat_map(|check| &check.rules);
    let ids: Vec<&str> = rules.map(|rule| rule.id.as_str()).collect();
    for check in holdouts {
        for rule in check.rules.iter().filter(|rule| rule.id != UNKNOWN_RULE) {
            let wanted = rule.shown_by.as_ref().unwrap_or(&rule.id);
            ensure!(
                ids.contains(&wanted.as_str()),
                "{}: there is no visible rule `{wanted}`, so a learner sees no example of the rule \
                 `{}`. Give it the `id` of a visible rule, or name one in it with \
                 `shown_by = \"ID\"`. The visible rules are {}",
                check.file.display(),
                rule.id,
                ids.join(", ")
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_sent_on_one_line_and_its_arguments_are_a_list() {
        let read = |args: &str| toml::from_str::<Case>(&format!("args = {args:?}\nreturns = '1'"));
        let case = read("[\n  [{\"$repeat\": [7, 2]}],\n  \"a\\nb\"\n]").unwrap();
        assert_eq!(case.args_as_json(), r#"[[7,7],"a\nb"]"#);
        let refusal = read("\"alone\"").err().unwrap().to_string();
        assert!(refusal.contains("`args` is a list"), "{refusal}");
    }

    #[test]
    fn a_slip_in_a_case_comes_with_its_remedy() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("wait.toml");
        let target = Target::parse("fn wait(last: Option<u32>, cap: u32) -> Option<u32>").unwrap();
        let missing = format!("{:#}", read(&file).err().unwrap());
        assert!(missing.contains("correct the name"), "{missing}");
        let checks = |rule: &str, args: &str, returns: &str| {
            let cases = format!("cases = [{{ args = {args}, returns = {returns} }}]");
            let head = "version = 1\n[[check]]\nname = 'c'\n[[check.rule]]\nhint = 'h'";
            std::fs::write(&file, format!("{head}\n{rule}\n{cases}"))?;
            read(&file)
        };
        let fine = "'[null, 9]'";
        for (args, returns, remedy) in [
            (fine, "'None'", "Write `None` as null"),
            ("[1, 1000]", "'null'", "in single quotes"),
            ("'[null]'", "'null'", "makes 2, and it has 1"),
            ("'[null, -1]'", "'null'", "Item 2 of its `args`"),
            (fine, "'600'", "case 1 of rule `r` does not fit"),
        ] {
            let outcome = checks("id = 'r'", args, returns);
            let outcome = outcome.and_then(|checks| require_types(&target, &checks));
            let said = format!("{:#}", outcome.unwrap_err());
            assert!(
                said.contains("wait.toml") && said.contains(remedy),
                "{said}"
            );
        }
        let with_rule = |rule| checks(rule, fine, "'null'").unwrap();
        let visible = with_rule("id = 'r'");
        require_visible_rules(&visible, &with_rule("id = 'huge'\nshown_by = 'r'")).unwrap();
        let said = require_visible_rules(&visible, &with_rule("id = 'huge'")).unwrap_err();
        let said = said.to_string();
        assert!(
            said.contains("wait.toml") && said.contains("shown_by"),
            "{said}"
        );
    }

    #[test]
    fn a_value_of_another_type_is_shown_as_it_was_written() {
        let target = Target::parse("fn f()").unwrap();
        for (kind, json) in [
            ("Option<u32>", "600"),
            ("(u32, u32)", "[1]"),
            ("Vec<String>", r#""ab""#),
        ] {
            let shown = as_rust::value_as_rust(&target, kind, &json.parse().unwrap());
            assert_eq!(shown, json);
        }
    }

    #[test]
    fn a_mistake_in_a_case_file_is_named_with_the_file_and_the_place() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("double.toml");
        let target = Target::parse("fn double(number: u64) -> String").unwrap();
        let check = |name: &str, id: &str, args: &str, returns: &str| {
            format!(
                "[[check]]\nname = '{name}'\n[[check.rule]]\nid = '{id}'\nhint = 'h'\n\
                 cases = [{{ args = '[1]', returns = '2' }}, {{ args = '{args}', returns = '{returns}' }}]\n"
            )
        };
        let try_with = |second: String| {
            let first = check("one", "first", "[2]", r#"{"$schema": {"$contains": ""}}"#);
            std::fs::write(&file, format!("\u{feff}version = 1\n{first}{second}"))?;
            require_arguments(&target, &read(&file)?)
        };
        try_with(check("two", "second", "[3]", "6")).unwrap();
        for (second, expected) in [
            (
                check("two", "second", "[3, 4]", "6"),
                "case 2 of rule `second` does not fit",
            ),
            (
                check("two", "first", "[3]", "6"),
                "two rules have the id `first`",
            ),
            (
                check("one", "second", "[3]", "6"),
                "two checks are called `one`",
            ),
            (
                check("two", "second", "[3]", r#"{"$contain": ""}"#),
                "Write `$contains`",
            ),
            (
                check("two", "second", "[3]", r#"{"$names": "k"}"#),
                "line 13",
            ),
        ] {
            let said = format!("{:#}", try_with(second).unwrap_err());
            assert!(
                said.contains("double.toml") && said.contains(expected),
                "{said}"
            );
        }
    }
}
