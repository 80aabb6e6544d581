//! The checks of one exercise, gathered from the lesson's folder and from the holdouts.

use crate::cases::{self, Case, Check};
use crate::compile::{Target, Toolchain};
use crate::course::{Exercise, Lesson, PlainWords};
use crate::driver::Driver;
use crate::kit::Kit;
use anyhow::{Context, Result, ensure};

/// The part of an [`Exam`](crate::Exam) that checks one exercise.
pub struct Part {
    /// The exercise's name.
    pub name: String,
    /// The function to call. It is `None` if the exercise is a whole program.
    pub target: Option<Target>,
    pub(crate) plain_words: Option<PlainWords>,
    pub visible: Checks,
    pub holdouts: Checks,
    /// The inputs of cases that the contract leaves open, for their author to mend.
    pub undefined: Vec<String>,
}

/// An exercise is checked by tables of cases, by a driver, or by both.
#[derive(Default)]
pub struct Checks {
    pub cases: Vec<Check>,
    pub driver: Option<Driver>,
}

impl Part {
    /// Every case: first the visible ones, and then the holdouts.
    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        let checks = self.visible.cases.iter().chain(&self.holdouts.cases);
        checks
            .flat_map(|check| &check.rules)
            .flat_map(|rule| &rule.cases)
    }

    /// The function that an exercise asks for, or `None` if it asks for a whole program.
    pub fn target(kit: &Kit, lesson: &Lesson, exercise: &Exercise) -> Result<Option<Target>> {
        let Some(signature) = &exercise.signature else {
            return Ok(None);
        };
        // The solution is tried first, because it may have a type that the author has just added.
        let reference = std::fs::read(kit.root.join(&exercise.solution));
        let source = reference.or_else(|_| kit.starter(lesson, &lesson.work));
        let target = Target::parse(signature).with_context(|| format!("in {}", lesson.file))?;
        let name = &exercise.name;
        ensure!(
            target.name == *name,
            "in {}: the `signature` of `{name}` must begin `fn {name}(`. An exercise has its function's name",
            lesson.file
        );
        let target = target.with_types_from(&source.unwrap_or_default());
        target
            .require_known_types()
            .with_context(|| format!("in {} or {}", lesson.file, exercise.solution))?;
        Ok(Some(target))
    }

    /// Fails if no visible case matches the exercise's `refusal` setting. If that were misspelt,
    /// generated cases would demand the reference's exact words, or would accept any words.
    pub fn require_refusal_is_seen(
        lesson: &Lesson,
        exercise: &Exercise,
        checks: &[Check],
    ) -> Result<()> {
        let Some(refusal) = &exercise.refusal else {
            return Ok(());
        };
        let rules = checks.iter().flat_map(|check| &check.rules);
        let wordings: Vec<String> = rules
            .flat_map(|rule| &rule.cases)
            .filter_map(|case| Some(case.returns().pointer(&refusal.at)?.to_string()))
            .collect();
        let place = format!("in {}: the `refusal` of `{}`", lesson.file, exercise.name);
        ensure!(
            !wordings.is_empty(),
            "{place} is at \"{}\", and no visible case returns anything there. \
             Check its spelling, or add such a case",
            refusal.at
        );
        for word in &refusal.keeps {
            ensure!(
                wordings.iter().any(|wording| wording.contains(word)),
                "{place} keeps \"{word}\", and no visible case asks for that. \
                 Check its spelling, or add such a case"
            );
        }
        Ok(())
    }

    /// Reads the visible checks. If a `seed` is given, it reads and generates the holdouts too.
    pub(crate) fn gather(
        kit: &Kit,
        toolchain: &Toolchain,
        lesson: &Lesson,
        exercise: &Exercise,
        seed: Option<u64>,
    ) -> Result<Part> {
        let name = &exercise.name;
        let driver = |source: std::path::PathBuf| Driver::build(kit, toolchain, lesson, &source);
        let mut visible = Checks::default();
        let mut holdouts = Checks::default();
        let target = Part::target(kit, lesson, exercise)?;
        let mut undefined = Vec::new();
        visible.driver = exercise
            .driver
            .as_ref()
            .map(|file| driver(kit.root.join(file)))
            .transpose()?;
        if target.is_some() {
            visible.cases = cases::read(&kit.checks_file(lesson, name))?;
        }
        if let Some(seed) = seed {
            let files = kit.holdouts(lesson, name)?;
            holdouts.driver = files.driver.map(driver).transpose()?;
            if let Some(target) = &target {
                ensure!(
                    files.cases.is_some(),
                    "`{name}` has no holdouts. Write holdouts/{}/{name}/cases.toml",
                    lesson.id
                );
                holdouts.cases = files
                    .cases
                    .as_deref()
                    .map(cases::read)
                    .transpose()?
                    .unwrap_or_default();
                let generator = cases::CaseGenerator {
                    kit,
                    toolchain,
                    exercise,
                    target,
                    seed,
                    seeded: files.seeded,
                    domain: files.domain,
                };
                undefined = generator.add_to(&visible.cases, &mut holdouts.cases)?;
            }
        }
        cases::require_cases(name, &visible.cases)?;
        cases::require_cases(name, &holdouts.cases)?;
        let plain_words = exercise.plain_words.clone();
        Ok(Part {
            name: name.clone(),
            target,
            plain_words,
            visible,
            holdouts,
            undefined,
        })
    }
}
