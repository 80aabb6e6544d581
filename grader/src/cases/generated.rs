//! Makes the holdouts that nobody wrote out: the near misses, the cases that `--seed` adds, and
//! those of a `seeded.rs`. The reference answer gives their results. They are kept on disk until
//! something that they depend on changes.

use super::matcher::CONTAINS;
use super::seeded::{COMMON_SEED, Seeded, pick_respellings, respell_rule};
use super::{Case, Check, Rule, mismatch, near_miss};
use crate::compile::{Compiler, Program, Target, Toolchain};
use crate::course::{Exercise, Refusal};
use crate::kit::{Kit, write_atomically};
use crate::source::Submission;
use crate::text::{checksum, json_list, nearest, one_line, words};
use crate::worker::Worker;
use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const GENERATOR: &str = "fn cases(seed: u64) -> Vec<(&'static str, Value)>";
/// This code is part of the cache key, so that a change to it makes the cases again.
const SEEDED_SOURCE: &str = include_str!("seeded.rs");
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Holds all that decides an exercise's generated cases.
pub struct CaseGenerator<'a> {
    pub kit: &'a Kit,
    pub toolchain: &'a Toolchain,
    pub exercise: &'a Exercise,
    pub target: &'a Target,
    pub seed: u64,
    /// The exercise's `seeded.rs`, if its author wrote one.
    pub seeded: Option<PathBuf>,
    /// The lesson's `domain.rs`, which says what inputs its contracts cover.
    pub domain: Option<PathBuf>,
}

/// What is kept on disk for one exercise.
#[derive(Default, Serialize, Deserialize)]
struct Generated {
    /// A checksum of all that the cases were made from.
    key: String,
    seeded: Vec<Seeded>,
    near_misses: Option<Check>,
    undefined: Vec<String>,
}

impl CaseGenerator<'_> {
    /// Adds the generated cases to `holdouts`. Returns the inputs of the author's cases that lie
    /// outside the domain, and so may fail a right answer.
    pub fn add_to(&self, visible: &[Check], holdouts: &mut Vec<Check>) -> Result<Vec<String>> {
        super::require_arguments(self.target, visible)?;
        super::require_arguments(self.target, holdouts)?;
        if self.seeded.is_none() && self.domain.is_none() {
            return Ok(Vec::new());
        }
        let reference = self.kit.facilitator_file(&self.exercise.solution)?;
        let sources = [Some(&reference), self.seeded.as_ref(), self.domain.as_ref()]
            .map(|file| fs::read_to_string(file?).ok());
        let key = checksum(serde_json::to_vec(&(
            (sources, visible, &holdouts, self.seed),
            (&self.exercise.signature, &self.exercise.refusal),
            (&self.toolchain.stamp, near_miss::SOURCE, SEEDED_SOURCE),
        ))?);
        let name = format!("{}-{}.json", self.exercise.name, self.seed);
        let saved = self.kit.build_folder("generated")?.join(name);
        let known = fs::read(&saved).unwrap_or_default();
        let mut generated: Generated = serde_json::from_slice(&known).unwrap_or_default();
        if generated.key != key {
            generated = self.generate(&reference, visible, holdouts)?;
            // The search for near misses uses over ten megabytes, which grading does not need.
            crate::os::release_freed_memory();
            generated.key = key;
            write_atomically(&saved, &serde_json::to_vec(&generated)?)?;
        }
        for (id, case) in generated.seeded {
            let mut rules = holdouts.iter_mut().flat_map(|check| &mut check.rules);
            let rule = rules.find(|rule| rule.id == id).with_context(|| {
                let file = self.seeded.clone().unwrap_or_default();
                format!(
                    "{} names a rule `{id}` that cases.toml lacks. Use the `id` of one of its rules",
                    file.display()
                )
            })?;
            rule.cases.push(case);
        }
        holdouts.extend(generated.near_misses);
        Ok(generated.undefined)
    }

    fn generate(
        &self,
        reference: &Path,
        visible: &[Check],
        holdouts: &[Check],
    ) -> Result<Generated> {
        let code = fs::read_to_string(reference)?;
        let reference = self.build(reference, std::slice::from_ref(self.target))?;
        let domain = self.build_domain()?;
        let mut oracle = Oracle::new(self.exercise, &reference, domain.as_ref());
        let mut generated = Generated::default();
        if let Some(file) = &self.seeded {
            generated.seeded = self.seeded_cases(file, &mut oracle)?;
        } else if self.seed != COMMON_SEED && domain.is_some() {
            for rule in holdouts.iter().flat_map(|check| &check.rules) {
                for case in respell_rule(rule, &code, self.seed) {
                    if oracle.confirms(&case)? {
                        generated.seeded.push((rule.id.clone(), case));
                        break;
                    }
                }
            }
        }
        if domain.is_some() {
            let checks = visible.iter().chain(holdouts);
            let rules: Vec<&Rule> = checks.flat_map(|check| &check.rules).collect();
            let written = rules.iter().flat_map(|rule| &rule.cases);
            for case in written.chain(generated.seeded.iter().map(|(_, case)| case)) {
                if !oracle.is_defined(&case.args())? {
                    generated.undefined.push(shown(&case.args()));
                }
            }
            let mut judge = |arguments: &[Value]| oracle.result_if_defined(arguments);
            generated.near_misses = near_miss::check(self.target, &code, &rules, &mut judge)?;
        }
        Ok(generated)
    }

    /// Runs a `seeded.rs`.
    fn seeded_cases(&self, file: &Path, oracle: &mut Oracle) -> Result<Vec<Seeded>> {
        let program = self.build(file, &[Target::parse(GENERATOR)?])?;
        let mut cases_of = |seed: u64| {
            let inputs = call(&mut Worker::new(&program), "cases", &[json!(seed)])?;
            let inputs: Vec<(String, Value)> = serde_json::from_value(inputs.into())?;
            let mut cases = Vec::new();
            for (rule, input) in inputs {
                let misfit = || {
                    format!(
                        "{}: a case of rule `{rule}` does not fit `{}`. Give a list with an item \
                         of the right type for each parameter, and not {}",
                        file.display(),
                        self.target.signature,
                        one_line(&input.to_string(), 500)
                    )
                };
                let parameters = self.target.parameter_types.len();
                let args = input.as_array().filter(|args| args.len() == parameters);
                let args = args.with_context(misfit)?;
                let returns = oracle.result(args)?.with_context(misfit)?;
                cases.push((rule, Case::new(args, &returns)));
            }
            anyhow::Ok(cases)
        };
        let mut cases = cases_of(COMMON_SEED)?;
        if self.seed != COMMON_SEED {
            let added = pick_respellings(&cases, cases_of(self.seed)?);
            cases.extend(added);
        }
        Ok(cases)
    }

    /// Runs `work` with a function that gives the right result of any call. Returns false, without
    /// running it, if the exercise has no domain to say which calls have a right result.
    pub fn with_oracle(
        &self,
        work: &mut dyn FnMut(&mut near_miss::Oracle) -> Result<()>,
    ) -> Result<bool> {
        let Some(domain) = self.build_domain()? else {
            return Ok(false);
        };
        let reference = self.kit.facilitator_file(&self.exercise.solution)?;
        let reference = self.build(&reference, std::slice::from_ref(self.target))?;
        let mut oracle = Oracle::new(self.exercise, &reference, Some(&domain));
        work(&mut |arguments| oracle.result_if_defined(arguments)).map(|()| true)
    }

    /// Compiles `NAME_is_defined` and `NAME_wording`, which take the same arguments as the exercise.
    fn build_domain(&self) -> Result<Option<Program>> {
        let Some(file) = &self.domain else {
            return Ok(None);
        };
        let source = Submission::read(file, "domain.rs")?;
        let mut targets = vec![
            self.target.sibling("is_defined", "bool"),
            self.target.sibling("wording", "Value"),
        ];
        // A misspelt name would turn the near misses off without any message.
        let code = fs::read_to_string(file)?;
        let lessons = self.kit.course.lessons.iter();
        let known_names: Vec<String> = lessons
            .flat_map(|lesson| &lesson.exercises)
            .flat_map(|exercise| {
                ["is_defined", "wording"].map(|end| format!("{}_{end}", exercise.name))
            })
            .collect();
        for Target { name, .. } in &targets {
            let unknown_functions = words(&code)
                .filter(|word| source.function(word).is_some())
                .filter(|word| !known_names.iter().any(|known| known == word));
            if source.function(name).is_none()
                && let Some(misspelt) = nearest(name, unknown_functions)
            {
                bail!("{} has `{misspelt}`. Call it `{name}`", file.display());
            }
        }
        if source.function(&targets[0].name).is_none() {
            return Ok(None);
        }
        targets.retain(|target| source.function(&target.name).is_some());
        self.build(file, &targets).map(Some)
    }

    fn build(&self, file: &Path, targets: &[Target]) -> Result<Program> {
        // A domain is given the exercise's own types, and only what this exercise needs is compiled.
        let is_domain = self.domain.as_deref() == Some(file);
        let compiler = Compiler {
            toolchain: self.toolchain,
            libraries: &["fastrand", "harness", "mcp_lab", "serde_json"],
            whole_file: !is_domain,
        };
        let mut code = fs::read_to_string(file)?;
        if is_domain {
            code += &self.target.definitions();
        }
        let source = Submission::from_bytes(&file.to_string_lossy(), code.as_bytes());
        let program = compiler.build(self.kit.scratch()?, &source, targets)?;
        if let Some(error) = program.errors.first() {
            let file = file.display();
            bail!("{file} has an error: {}\n{}", error.message, error.compiler);
        }
        Ok(program)
    }
}

/// The reference answer, and the functions that say what its contract covers.
struct Oracle<'a> {
    exercise: &'a Exercise,
    reference: Worker<'a>,
    domain: Option<Worker<'a>>,
    /// The domain's function that says what a refusal must have in it.
    wording: Option<String>,
}

impl<'a> Oracle<'a> {
    fn new(exercise: &'a Exercise, reference: &'a Program, domain: Option<&'a Program>) -> Self {
        Oracle {
            exercise,
            reference: Worker::new(reference),
            domain: domain.map(Worker::new),
            wording: Some(format!("{}_wording", exercise.name))
                .filter(|wording| domain.is_some_and(|d| d.functions.contains_key(wording))),
        }
    }

    fn result_if_defined(&mut self, arguments: &[Value]) -> Result<Option<Value>> {
        match self.is_defined(arguments)? {
            true => self.result(arguments),
            false => Ok(None),
        }
    }

    /// Whether the contract covers the case, and the reference answer passes it.
    fn confirms(&mut self, case: &Case) -> Result<bool> {
        let arguments = case.args();
        if !self.is_defined(&arguments)? {
            return Ok(false);
        }
        let returned = call(&mut self.reference, &self.exercise.name, &arguments)?;
        Ok(returned.is_some_and(|returned| mismatch(&case.returns(), &returned).is_none()))
    }

    fn is_defined(&mut self, arguments: &[Value]) -> Result<bool> {
        let function = format!("{}_is_defined", self.exercise.name);
        Ok(self.ask_domain(&function, arguments)? == true)
    }

    fn ask_domain(&mut self, function: &str, arguments: &[Value]) -> Result<Value> {
        let domain = self.domain.as_mut().context("there is no domain")?;
        Ok(call(domain, function, arguments)?.into())
    }

    /// Returns the reference's result, with a matcher in place of a refusal's exact words.
    fn result(&mut self, arguments: &[Value]) -> Result<Option<Value>> {
        let mut returned = call(&mut self.reference, &self.exercise.name, arguments)?;
        if let (Some(returned), Some(refusal)) = (&mut returned, &self.exercise.refusal) {
            let function = self.wording.clone();
            let ask = |function: String| self.ask_domain(&function, arguments);
            leave_words_open(refusal, returned, || function.map(ask).transpose())?;
        }
        Ok(returned)
    }
}

/// If the reference `returned` a refusal, puts a matcher in place of its exact words. `from_domain`
/// gives that matcher, or `None` if the domain has no `NAME_wording`.
pub fn leave_words_open(
    refusal: &Refusal,
    returned: &mut Value,
    from_domain: impl FnOnce() -> Result<Option<Value>>,
) -> Result<()> {
    if let Some(wording) = returned.pointer_mut(&refusal.at)
        && let Some(text) = wording.as_str()
    {
        let kept = refusal.keeps.iter().find(|word| text.contains(*word));
        let usual = json!({ CONTAINS: kept.map_or("", String::as_str) });
        *wording = from_domain()?.unwrap_or(usual);
    }
    Ok(())
}

/// Returns `None` if the arguments don't fit the function's signature.
fn call(worker: &mut Worker, function: &str, arguments: &[Value]) -> Result<Option<Value>> {
    worker.set_time_limit(TIME_LIMIT);
    let outcome = worker.call_if_it_fits(function, &json_list(arguments))?;
    outcome.transpose().map_err(|stop| {
        let how = stop.describe(true);
        let given = shown(arguments);
        anyhow!("the course's own `{function}` {how}. It was given {given}")
    })
}

fn shown(arguments: &[Value]) -> String {
    one_line(&json_list(arguments), 500)
}
