//! The holdouts that nobody wrote out: seeded cases and near misses. The reference answer gives
//! their results, and they are kept on disk until something that they depend on changes.

use super::matcher::CONTAINS;
use super::seeded::{COMMON_SEED, Seeded, respellings};
use super::{Case, Check, Rule, near_miss};
use crate::compile::{Compiler, Program, Target, Toolchain};
use crate::course::Exercise;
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
/// Cases that were saved by other code than this are made again.
const SEEDED_SOURCE: &str = include_str!("seeded.rs");
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// All that decides an exercise's generated cases.
pub struct Recipe<'a> {
    pub kit: &'a Kit,
    pub toolchain: &'a Toolchain,
    pub exercise: &'a Exercise,
    pub target: &'a Target,
    pub seed: u64,
    pub seeder: Option<PathBuf>,
    /// The lesson's `domain.rs`, which says what inputs its contracts cover.
    pub domain: Option<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
struct Generated {
    key: String,
    seeded: Vec<Seeded>,
    near_misses: Option<Check>,
    undefined: Vec<String>,
}

impl Recipe<'_> {
    /// Returns the author's cases that lie outside the domain, and so may fail a right answer.
    pub fn add_to(&self, visible: &[Check], holdouts: &mut Vec<Check>) -> Result<Vec<String>> {
        super::require_arguments(self.target, visible)?;
        super::require_arguments(self.target, holdouts)?;
        if self.seeder.is_none() && self.domain.is_none() {
            return Ok(Vec::new());
        }
        let reference = self.kit.facilitator_file(&self.exercise.solution)?;
        let sources = [Some(&reference), self.seeder.as_ref(), self.domain.as_ref()]
            .map(|file| fs::read_to_string(file?).ok());
        let key = checksum(serde_json::to_vec(&(
            (sources, visible, &holdouts, self.seed),
            (&self.exercise.signature, &self.exercise.refusal),
            (&self.toolchain.stamp, near_miss::SOURCE, SEEDED_SOURCE),
        ))?);
        let name = format!("{}.json", self.exercise.name);
        let saved = self.kit.build_folder("generated")?.join(name);
        let known = fs::read(&saved).unwrap_or_default();
        let mut generated: Generated = serde_json::from_slice(&known).unwrap_or_default();
        if generated.key != key {
            let checks: Vec<&Check> = visible.iter().chain(holdouts.iter()).collect();
            generated = self.generate(&reference, &checks)?;
            generated.key = key;
            write_atomically(&saved, &serde_json::to_vec(&generated)?)?;
        }
        for (id, case) in generated.seeded {
            let mut rules = holdouts.iter_mut().flat_map(|check| &mut check.rules);
            let rule = rules.find(|rule| rule.id == id).with_context(|| {
                let file = self.seeder.clone().unwrap_or_default();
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

    fn generate(&self, reference: &Path, checks: &[&Check]) -> Result<Generated> {
        let code = fs::read_to_string(reference)?;
        let reference = self.build(reference, std::slice::from_ref(self.target))?;
        let domain = self.build_domain()?;
        let mut oracle = Oracle::new(self.exercise, &reference, domain.as_ref());
        let mut generated = Generated::default();
        if let Some(file) = &self.seeder {
            generated.seeded = self.seeded_cases(file, &mut oracle)?;
        }
        if domain.is_some() {
            let rules: Vec<&Rule> = checks.iter().flat_map(|check| &check.rules).collect();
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

    fn seeded_cases(&self, file: &Path, oracle: &mut Oracle) -> Result<Vec<Seeded>> {
        let seeder = self.build(file, &[Target::parse(GENERATOR)?])?;
        let mut cases_of = |seed: u64| {
            let inputs = call(&mut Worker::new(&seeder), "cases", &[json!(seed)])?;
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
            let added = respellings(&cases, cases_of(self.seed)?);
            cases.extend(added);
        }
        Ok(cases)
    }

    /// Lends `work` the right result of any call. False, with nothing done, if no domain says
    /// which calls have one.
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

    /// `NAME_is_defined` and `NAME_wording` take the same arguments as the exercise.
    fn build_domain(&self) -> Result<Option<Program>> {
        let Some(file) = &self.domain else {
            return Ok(None);
        };
        let source = Submission::read(file, "domain.rs")?;
        let mut targets = vec![
            self.target.sibling("is_defined", "bool"),
            self.target.sibling("wording", "Value"),
        ];
        // A misspelt name would turn the near misses off in silence.
        let code = fs::read_to_string(file)?;
        for Target { name, .. } in targets
            .iter()
            .filter(|target| source.function(&target.name).is_none())
        {
            let functions = words(&code).filter(|word| source.function(word).is_some());
            let is_anothers = |word: &str| {
                let mut exercises = self
                    .kit
                    .course
                    .lessons
                    .iter()
                    .flat_map(|lesson| &lesson.exercises);
                exercises.any(|own| {
                    [
                        format!("{}_is_defined", own.name),
                        format!("{}_wording", own.name),
                    ]
                    .contains(&word.into())
                })
            };
            if let Some(slip) = nearest(name, functions.filter(|word| !is_anothers(word))) {
                bail!("{} has `{slip}`. Call it `{name}`", file.display());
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

    fn is_defined(&mut self, arguments: &[Value]) -> Result<bool> {
        let function = format!("{}_is_defined", self.exercise.name);
        Ok(self.ask_domain(&function, arguments)? == true)
    }

    fn ask_domain(&mut self, function: &str, arguments: &[Value]) -> Result<Value> {
        let domain = self.domain.as_mut().context("there is no domain")?;
        Ok(call(domain, function, arguments)?.into())
    }

    /// What the reference returns, with the learner's own words left open.
    fn result(&mut self, arguments: &[Value]) -> Result<Option<Value>> {
        let mut returned = call(&mut self.reference, &self.exercise.name, arguments)?;
        if let (Some(returned), Some(refusal)) = (&mut returned, &self.exercise.refusal)
            && let Some(wording) = returned.pointer_mut(&refusal.at)
            && let Some(text) = wording.as_str()
        {
            let kept = refusal.keeps.iter().find(|word| text.contains(*word));
            *wording = match self.wording.clone() {
                Some(function) => self.ask_domain(&function, arguments)?,
                None => json!({ CONTAINS: kept.map_or("", String::as_str) }),
            };
        }
        Ok(returned)
    }
}

/// `None` if the arguments don't fit the function's signature.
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
