//! All the known answers to one exercise, compiled into one program that is kept on disk.
//!
//! Each answer is a module, and is exported under a name of its own. The reference answer keeps the
//! exercise's name. The code is the teacher's, so it runs outside any sandbox.

use super::passage::Passage;
use super::written::Written;
use crate::cases::{self, Case, leave_words_open, mismatch};
use crate::compile::launcher::{Direct, Ports};
use crate::compile::{Compiler, Program, Target, Toolchain, fingerprint, needed_items};
use crate::course::{Exercise, Lesson};
use crate::holdouts::Holdouts;
use crate::kit::write_atomically;
use crate::part::Part;
use crate::records::attempt::listing;
use crate::text::{checksum, json_list, words};
use crate::worker::{SHORT_TIME_LIMIT, TIME_LIMIT, Worker};
use crate::{Exam, Grader, Submission};
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// This code is part of the cache key, so that a change to it builds the programs again.
const SOURCE: &str = include_str!("known.rs");
const INDEX: &str = "index.json";

/// What is kept beside the program.
#[derive(Default, Serialize, Deserialize)]
struct Index {
    executable: PathBuf,
    /// The names under which the program exports the right answers, apart from the reference.
    right: Vec<String>,
    /// Those of `NAME_is_defined` and `NAME_wording` that the lesson's domain has.
    domain: Vec<String>,
    /// They are in the order of the rules that they break, so the plainest comes first.
    mistakes: Vec<Mistake>,
    /// The doc comment of the reference answer.
    contract: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Mistake {
    /// Its name in `mistakes.toml`, which no learner is shown.
    pub name: String,
    function: String,
    /// The hint of the first rule that it breaks.
    pub hint: String,
    /// Whether a written holdout or a worked example shows it, on an input that no visible case has.
    pub is_catchable: bool,
    /// The positions of the written cases that it fails.
    failed_cases: Vec<usize>,
}

pub struct KnownAnswers<'a> {
    pub(super) exercise: &'a Exercise,
    part: &'a Part,
    holdouts: Holdouts,
    index: Index,
    program: Program,
    /// The visible cases and then the written holdouts, each with its rule's hint.
    written_cases: OnceCell<Vec<(Case, String)>>,
}

impl<'a> KnownAnswers<'a> {
    /// A checksum that changes whenever the lesson's examples could get another score.
    pub fn stamp(grader: &Grader, lesson: &Lesson) -> String {
        let id = &lesson.id;
        let mut paths = vec![
            format!("holdouts/{id}"),
            format!("lessons/{id}/checks"),
            lesson.file.clone(),
            Passage::worked_file(lesson),
        ];
        paths.extend(lesson.exercises.iter().map(|own| own.solution.clone()));
        let files = fingerprint(
            paths
                .iter()
                .map(|path| grader.kit.root.join(path))
                .collect(),
        );
        checksum(format!("{} {files} {SOURCE}", grader.toolchain.stamp))
    }

    /// Returns `None` if this copy of the kit has no answers to the exercise. The first time, and
    /// after any of them has changed, this takes a few seconds.
    pub fn open(grader: &Grader, exam: &Exam<'a>, part: &'a Part) -> Result<Option<Self>> {
        let kit = &grader.kit;
        let lesson = exam.lesson;
        let exercise = lesson.exercise(&part.name)?;
        let holdouts = kit.root.join("holdouts");
        let has_answers =
            holdouts.join(&lesson.id).is_dir() && kit.root.join(&exercise.solution).is_file();
        let Some(target) = part.target.as_ref().filter(|_| has_answers) else {
            return Ok(None);
        };
        let toolchain = Toolchain {
            launcher: Arc::new(Direct),
            ..grader.toolchain.clone()
        };
        let name = format!("{}-{}", part.name, KnownAnswers::stamp(grader, lesson));
        let folder = kit.build_folder("known")?.join(name);
        let with_index = |index: Index| {
            let command = vec![folder.join(&index.executable).into()];
            anyhow::Ok(KnownAnswers {
                exercise,
                part,
                holdouts: Holdouts::in_folder(&holdouts, lesson, &part.name),
                program: Program::from_command(kit.scratch()?, &toolchain, command),
                index,
                written_cases: OnceCell::new(),
            })
        };
        let saved = || serde_json::from_slice(&fs::read(folder.join(INDEX)).ok()?).ok();
        if let Some(index) = saved() {
            return with_index(index).map(Some);
        }
        kit.sweep_old("known")?;
        fs::create_dir_all(&folder)?;
        // A class is graded on several threads, and each may be the first to need this.
        let lock = fs::File::create(folder.join("lock"))?;
        lock.lock()?;
        if let Some(index) = saved() {
            return with_index(index).map(Some);
        }
        let mut known = with_index(compile(grader, &toolchain, lesson, target, &folder)?)?;
        let worked = Written::read(exam, &Passage::worked(kit, lesson));
        known.index.mistakes = known.survey_mistakes(&worked)?;
        write_atomically(&folder.join(INDEX), &serde_json::to_vec(&known.index)?)?;
        Ok(Some(known))
    }

    pub fn mistakes(&self) -> &[Mistake] {
        &self.index.mistakes
    }

    pub(super) fn contract(&self) -> &str {
        &self.index.contract
    }

    pub fn start(&self) -> Running<'_> {
        let mut worker = Worker::new(&self.program);
        // Nobody is shown where a known answer crashed, so no line need be looked for.
        worker.has_seen_hidden = true;
        Running {
            known: self,
            worker,
        }
    }

    fn written_cases(&self) -> Result<&[(Case, String)]> {
        if let Some(cases) = self.written_cases.get() {
            return Ok(cases);
        }
        let holdouts = self
            .holdouts
            .cases
            .as_deref()
            .map(cases::read)
            .transpose()?;
        let checks = self
            .part
            .visible
            .cases
            .iter()
            .chain(holdouts.iter().flatten());
        let rules = checks.flat_map(|check| &check.rules);
        let cases = rules.flat_map(|rule| {
            rule.cases
                .iter()
                .map(|case| (case.clone(), rule.hint.clone()))
        });
        Ok(self.written_cases.get_or_init(|| cases.collect()))
    }

    /// Finds out which rule each mistake breaks, and whether an example can catch it.
    fn survey_mistakes(&self, worked: &Written) -> Result<Vec<Mistake>> {
        let cases = self.written_cases()?;
        let visible = self
            .part
            .visible
            .cases
            .iter()
            .flat_map(|check| &check.rules);
        let visible: Vec<_> = visible
            .flat_map(|rule| &rule.cases)
            .map(Case::args)
            .collect();
        let mut running = self.start();
        let mut new_inputs = Vec::new();
        for example in worked.of(&self.part.name) {
            if example.visible.is_none()
                && let Some(right) = running.right_results(&example.arguments, None)?
            {
                new_inputs.push(Case::new(&example.arguments, &right.allowed));
            }
        }
        let mut mistakes = self.index.mistakes.clone();
        for mistake in &mut mistakes {
            for (position, (case, _)) in cases.iter().enumerate() {
                if running.fails(mistake, case.args_as_json(), &case.returns())? {
                    mistake.failed_cases.push(position);
                    mistake.is_catchable |= !visible.contains(&case.args());
                }
            }
            let first = mistake.failed_cases.first();
            mistake.hint = first
                .map(|&position| cases[position].1.clone())
                .unwrap_or_default();
            for case in &new_inputs {
                if !mistake.is_catchable
                    && running.fails(mistake, case.args_as_json(), &case.returns())?
                {
                    mistake.is_catchable = true;
                    if mistake.hint.is_empty() {
                        mistake.hint =
                            nearest_rule(cases.iter(), case.args_as_json(), &case.returns());
                    }
                }
            }
        }
        mistakes.sort_by_key(|mistake| mistake.failed_cases.first().copied().unwrap_or(usize::MAX));
        Ok(mistakes)
    }
}

/// What the right answers do with one input.
pub struct RightResults {
    /// What the contract allows: the reference's result, with its own words left open.
    pub allowed: Value,
    /// The result of each right answer. The reference's comes first.
    pub each: Vec<Value>,
}

/// The program of the known answers, ready for calls.
pub struct Running<'a> {
    known: &'a KnownAnswers<'a>,
    worker: Worker<'a>,
}

impl Running<'_> {
    /// Returns `None` if the function crashed, or can't take the arguments.
    fn call(&mut self, function: &str, arguments: &str) -> Result<Option<Value>> {
        self.worker.set_time_limit(TIME_LIMIT);
        let outcome = self.worker.call_if_it_fits(function, arguments)?;
        Ok(outcome.and_then(Result::ok))
    }

    fn ask_domain(&mut self, ending: &str, arguments: &str) -> Result<Option<Value>> {
        let function = format!("{}_{ending}", self.known.exercise.name);
        if !self.known.index.domain.contains(&function) {
            return Ok(None);
        }
        Ok(Some(self.call(&function, arguments)?.unwrap_or_default()))
    }

    /// Returns `None` if the contract leaves this input open. That is so if the domain leaves it out,
    /// and also if the right answers differ on it. `visible` is the visible case with this input.
    pub fn right_results(
        &mut self,
        arguments: &[Value],
        visible: Option<&Case>,
    ) -> Result<Option<RightResults>> {
        let KnownAnswers {
            exercise, index, ..
        } = self.known;
        let arguments = json_list(arguments);
        if self
            .ask_domain("is_defined", &arguments)?
            .is_some_and(|is_defined| is_defined != true)
        {
            return Ok(None);
        }
        let mut each = Vec::new();
        for function in [&exercise.name].into_iter().chain(&index.right) {
            match self.call(function, &arguments)? {
                Some(returned) => each.push(returned),
                None => return Ok(None),
            }
        }
        let mut allowed = each[0].clone();
        match (&exercise.refusal, visible) {
            (Some(refusal), _) => leave_words_open(refusal, &mut allowed, || {
                self.ask_domain("wording", &arguments)
            })?,
            // With no `refusal`, only a visible case can say that some words are open.
            (None, Some(case)) if each.iter().any(|returned| *returned != allowed) => {
                allowed = case.returns()
            }
            (None, _) => {}
        }
        let do_agree = each
            .iter()
            .all(|returned| mismatch(&allowed, returned).is_none());
        Ok(do_agree.then_some(RightResults { allowed, each }))
    }

    /// Whether the wrong answer crashes on the arguments, or returns anything but `expected`.
    pub fn fails(&mut self, mistake: &Mistake, arguments: &str, expected: &Value) -> Result<bool> {
        self.worker.set_time_limit(SHORT_TIME_LIMIT);
        let returned = self.worker.call(&mistake.function, arguments)?;
        Ok(returned.map_or(true, |returned| mismatch(expected, &returned).is_some()))
    }

    /// The hint of the rule that an invalid example most likely breaks. If a wrong answer does what
    /// the example expects, the learner may share its mistake, so the cases that it fails come first.
    /// Of several such answers, the one that fails the fewest says the most.
    pub(super) fn rule_broken_by(
        &mut self,
        arguments: &[Value],
        expected: &Value,
        allowed: &Value,
    ) -> Result<String> {
        let cases = self.known.written_cases()?;
        let arguments = json_list(arguments);
        let mut mistakes: Vec<&Mistake> = self.known.mistakes().iter().collect();
        mistakes.retain(|mistake| !mistake.failed_cases.is_empty());
        mistakes.sort_by_key(|mistake| mistake.failed_cases.len());
        for mistake in mistakes {
            if !self.fails(mistake, &arguments, expected)? {
                let failed = mistake
                    .failed_cases
                    .iter()
                    .filter_map(|&position| cases.get(position));
                return Ok(nearest_rule(failed, &arguments, allowed));
            }
        }
        Ok(nearest_rule(cases.iter(), &arguments, allowed))
    }
}

/// The hint of the case that is most like this call. A case with the same kind of result comes
/// first, and then the one whose input has the largest share of words in common.
fn nearest_rule<'c>(
    cases: impl Iterator<Item = &'c (Case, String)>,
    arguments: &str,
    allowed: &Value,
) -> String {
    let ours: BTreeSet<&str> = words(arguments).collect();
    let distance = |(case, _): &&(Case, String)| {
        let theirs: BTreeSet<&str> = words(case.args_as_json()).collect();
        let unshared = ours.symmetric_difference(&theirs).count();
        let returns = case.returns();
        (
            variants(&returns) != variants(allowed),
            1000 * unshared / (ours.len() + theirs.len()).max(1),
        )
    };
    cases
        .min_by_key(distance)
        .map(|(_, hint)| hint.clone())
        .unwrap_or_default()
}

/// The names at the outside of a result, such as `Ok` and `Some`.
fn variants(mut result: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    while let Some(fields) = result.as_object().filter(|fields| fields.len() == 1)
        && let Some((name, held)) = fields.iter().next()
        && name.starts_with(char::is_uppercase)
    {
        names.push(name.as_str());
        result = held;
    }
    names
}

/// The source of the program, and the functions that it exports.
struct Modules<'a> {
    target: &'a Target,
    code: String,
    exports: Vec<Target>,
}

impl Modules<'_> {
    /// Adds the function `name` of an answer, with its helpers, and exports it as `export`.
    fn add(&mut self, answer: &Submission, name: &str, export: Target) -> String {
        let mut items = needed_items(answer, &[name]);
        // All the answers must share the exercise's own types, to be called in the same way.
        items.retain(|item| {
            !item
                .names
                .first()
                .is_some_and(|own| item.defines(own) && self.target.defines(own))
        });
        let items: String = items.iter().flat_map(|item| [&item.code, "\n"]).collect();
        let items = learner_file::with_public(&items, &[name]);
        let exported = export.name.clone();
        self.code += &format!(
            "mod {exported}_module {{ use super::*;\n{items}}}\n\
             pub(crate) use {exported}_module::{name} as {exported};\n"
        );
        self.exports.push(export);
        exported
    }

    fn add_answer(&mut self, answer: &Submission) -> String {
        let target = self.target;
        let export = target.sibling(&self.exports.len().to_string(), &target.return_type);
        self.add(answer, &target.name, export)
    }
}

/// Builds the program, and moves it into `folder`. The index's mistakes are not yet surveyed.
fn compile(
    grader: &Grader,
    toolchain: &Toolchain,
    lesson: &Lesson,
    target: &Target,
    folder: &Path,
) -> Result<Index> {
    let kit = &grader.kit;
    let name = &target.name;
    let read = |path: &Path| Submission::read(path, &path.to_string_lossy());
    let mut modules = Modules {
        target,
        code: format!("use mcp_lab::prelude::*;\n{}", target.definitions()),
        exports: Vec::new(),
    };
    let mut index = Index::default();
    let reference = read(&kit.root.join(&lesson.exercise(name)?.solution))?;
    modules.add(&reference, name, target.clone());
    let function = reference.function(name).map_or("", |item| &item.code);
    index.contract = function
        .lines()
        .filter_map(|line| line.strip_prefix("///"))
        .collect();
    for file in listing(&kit.known_answers(lesson, name, "right")) {
        if file.extension().is_some_and(|ending| ending == "rs") {
            index.right.push(modules.add_answer(&read(&file)?));
        }
    }
    for answer in kit
        .wrong_answers(lesson)?
        .iter()
        .filter(|answer| answer.exercise == *name)
    {
        index.mistakes.push(Mistake {
            name: answer.name.clone(),
            function: modules.add_answer(&answer.submission(grader, lesson)?),
            hint: String::new(),
            is_catchable: false,
            failed_cases: Vec::new(),
        });
    }
    if let Some(file) = Holdouts::in_folder(&kit.root.join("holdouts"), lesson, name).domain {
        let domain = read(&file)?;
        for export in [
            target.sibling("is_defined", "bool"),
            target.sibling("wording", "Value"),
        ] {
            if domain.function(&export.name).is_some() {
                index
                    .domain
                    .push(modules.add(&domain, &export.name.clone(), export));
            }
        }
    }
    let compiler = Compiler {
        toolchain,
        libraries: &["harness", "mcp_lab", "serde_json"],
        whole_file: true,
    };
    let source = Submission::from_bytes("known.rs", modules.code.as_bytes());
    let program = compiler.build(kit.scratch()?, &source, &modules.exports)?;
    if let Some(error) = program.errors.first() {
        bail!(
            "the known answers to `{name}` do not compile together. `cargo test --test known_answers` \
             names any that is broken by itself. The error: {}\n{}",
            error.message,
            error.compiler
        );
    }
    let built = PathBuf::from(program.command(&Ports::NONE)?.get_program());
    index.executable = built.file_name().context("the program has no name")?.into();
    fs::rename(&built, folder.join(&index.executable))?;
    Ok(index)
}
