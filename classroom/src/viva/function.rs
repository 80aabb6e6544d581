//! Sets the questions for a lesson whose exercises are functions.
//!
//! Five minutes are enough for one function. `try_out` picks it, and runs it on each of the small
//! visible cases. `papers` then draws two of those calls and one known mistake for each student.

use super::calls::{Call, Function};
use super::evidence::Evidence;
use super::listing::{Listing, height};
use super::mistakes::{Mistake, WrongResult};
use super::students::Student;
use super::trace::Traced;
use super::{Drawn, Paper, QUESTIONS, Question, page};
use crate::pages::prose;
use anyhow::Result;
use fastrand::Rng;
use grader::compile::{Program, needed_items};
use grader::report::BuildError;
use grader::source::{Item, Kind};
use grader::worker::Worker;
use grader::{Exam, Grader, Status, Submission};
use maud::{Markup, html};
use std::collections::{BTreeSet, HashSet};

/// Each call that hangs takes seconds, so no more calls are tried after this many.
const MAX_TIMEOUTS: usize = 2;
/// How often the questions are drawn again, while another student has the same ones.
const MAX_DRAWS: usize = 30;

pub struct Examiner<'a> {
    grader: &'a Grader,
    exam: &'a Exam<'a>,
    topics: Vec<Topic<'a>>,
}

/// One of the lesson's functions, with all that may be asked about it.
struct Topic<'a> {
    function: Function<'a>,
    /// Its code in the starter.
    starter: String,
    mistakes: Vec<Mistake>,
}

/// What one student's function did.
pub struct Tried {
    /// An index into the examiner's topics.
    topic: usize,
    code: Listing,
    /// Why the function cannot run. If this is set, there are no runs.
    error: Option<BuildError>,
    runs: Vec<Run>,
    notes: Vec<String>,
}

struct Run {
    /// The index of the call among its function's.
    call: usize,
    outcome: String,
    is_right: bool,
    evidence: Evidence,
}

impl<'a> Examiner<'a> {
    pub fn new(grader: &'a Grader, exam: &'a Exam<'a>) -> Result<Examiner<'a>> {
        let lesson = exam.lesson;
        let starter = grader.kit.starter(lesson, &lesson.work)?;
        let starter = Submission::from_bytes(&lesson.work, &starter);
        let mut wrong_answers = grader.kit.wrong_answers(lesson)?;
        let mut topics = Vec::new();
        for (part, exercise) in exam.parts.iter().zip(&lesson.exercises) {
            let function = Function::new(part, exercise.plain_words.as_ref());
            let Some(function) = function.filter(|function| !function.calls.is_empty()) else {
                continue;
            };
            let starter = starter.function(&part.name);
            let starter = starter.map_or(String::new(), |item| item.code.clone());
            let own = wrong_answers.extract_if(.., |answer| answer.exercise == part.name);
            let mistakes = own.filter_map(|answer| Mistake::new(answer, &function, &starter));
            topics.push(Topic {
                mistakes: mistakes.collect(),
                function,
                starter,
            });
        }
        Ok(Examiner {
            grader,
            exam,
            topics,
        })
    }

    pub fn try_out(&self, student: &Student, mut submission: Submission) -> Result<Drawn<Tried>> {
        let program = self.grader.compile(self.exam, &submission)?;
        leave_only_what_ran(&mut submission, &program);
        let mut random = Rng::with_seed(student.seed);
        let Some(index) = self.choose_topic(&submission, &program, &mut random) else {
            return Ok(Err("their file has none of the lesson's functions".into()));
        };
        let function = &self.topics[index].function;
        let name = &function.target.name;
        let mut tried = Tried {
            topic: index,
            code: listing(&submission, name),
            error: program.error_in(name).cloned(),
            runs: Vec::new(),
            notes: program.notes.clone(),
        };
        if tried.error.is_none() {
            let items = needed_items(&submission, &[name]);
            let traced = Traced::build(self.grader, self.exam.lesson, function.target, &items)?;
            tried.runs = run_calls(function, &program, traced.as_ref(), &mut random)?;
        }
        Ok(Ok(tried))
    }

    /// Draws a function. It prefers one that the student wrote, that runs, and that fits on a page.
    fn choose_topic(
        &self,
        work: &Submission,
        program: &Program,
        random: &mut Rng,
    ) -> Option<usize> {
        let mut indexes: Vec<usize> = (0..self.topics.len()).collect();
        random.shuffle(&mut indexes);
        let ranked = indexes.into_iter().filter_map(|index| {
            let Topic {
                function, starter, ..
            } = &self.topics[index];
            let name = &function.target.name;
            let code = &work.function(name)?.code;
            let is_untouched = code.split_whitespace().eq(starter.split_whitespace());
            let has_placeholder = code.lines().any(|line| line.trim().starts_with("todo!("));
            let is_long = height(&listing(work, name).all()) > page::USUAL_ROOM_FOR_CODE;
            let is_broken = program.error_in(name).is_some();
            let has_few_calls = function.calls.len() < QUESTIONS;
            let faults = (
                is_untouched,
                has_placeholder,
                is_broken,
                has_few_calls,
                is_long,
            );
            Some((faults, index))
        });
        let best = ranked.min_by_key(|(faults, _)| *faults);
        best.map(|(_, index)| index)
    }

    /// Draws everyone's questions. It goes in the order in which the students were first graded, so
    /// that a latecomer changes nobody else's.
    pub fn papers(
        &self,
        students: &[Student],
        tried: Vec<Result<Drawn<Tried>>>,
    ) -> Result<Vec<Result<Drawn>>> {
        let mut in_order: Vec<_> = students.iter().zip(tried).enumerate().collect();
        in_order.sort_by_key(|(_, (student, _))| student.seat);
        let mut taken = HashSet::new();
        let mut papers = Vec::new();
        for (place, (student, tried)) in in_order {
            let paper = match tried {
                Ok(Ok(tried)) => Ok(Ok(self.unused_paper(student, &tried, &mut taken)?)),
                Ok(Err(why)) => Ok(Err(why)),
                Err(fault) => Err(fault),
            };
            papers.push((place, paper));
        }
        papers.sort_by_key(|(place, _)| *place);
        Ok(papers.into_iter().map(|(_, paper)| paper).collect())
    }

    /// `taken` has the questions of each paper so far.
    fn unused_paper(
        &self,
        student: &Student,
        tried: &Tried,
        taken: &mut HashSet<BTreeSet<String>>,
    ) -> Result<Paper> {
        let mut random = Rng::with_seed(student.seed).fork();
        let mut paper = self.paper(tried, &mut random)?;
        for _ in 1..MAX_DRAWS {
            let text = |question: &Question| question.asks.clone() + &question.input.concat();
            if taken.insert(paper.questions.iter().map(text).collect()) {
                break;
            }
            paper = self.paper(tried, &mut random)?;
        }
        Ok(paper)
    }

    fn paper(&self, tried: &Tried, random: &mut Rng) -> Result<Paper> {
        let topic = &self.topics[tried.topic];
        let function = &topic.function;
        let runs = varied(&tried.runs, random);
        let mut code = tried.code.clone();
        let mut asked = Vec::new();
        let mut questions = Vec::new();
        if let Some(error) = &tried.error {
            let call = random.usize(..function.calls.len());
            asked.push(call);
            questions.extend(questions_on_error(error, &function.calls[call]));
            code.keep(|line| error.place.iter().any(|place| line.is_at(place)));
        }
        asked.extend(runs.iter().take(QUESTIONS - 1).map(|run| run.call));
        let mistake = self.question_on_mistake(topic, tried, &asked, random)?;
        let count = QUESTIONS - usize::from(mistake.is_some());
        for run in runs.iter().take(count) {
            questions.push(question_on_run(function, run, &tried.code));
            let places = run.evidence.deciding_places();
            code.keep(|line| places.iter().any(|place| line.is_at(place)));
        }
        // A wrong result is drawn first, and its place on the sheet must not give it away.
        if tried.error.is_none() {
            random.shuffle(&mut questions);
        }
        questions.extend(mistake);
        Ok(Paper {
            code,
            questions,
            notes: tried.notes.clone(),
        })
    }

    /// Prefers a mistake that none of the `asked` calls shows, since the sheet would then answer it.
    fn question_on_mistake(
        &self,
        topic: &Topic,
        tried: &Tried,
        asked: &[usize],
        random: &mut Rng,
    ) -> Result<Option<Question>> {
        let mut mistakes: Vec<&Mistake> = topic.mistakes.iter().collect();
        random.shuffle(&mut mistakes);
        let mut chosen = None;
        for mistake in mistakes {
            let wrong = mistake.shown_by(self.grader, self.exam.lesson, &topic.function)?;
            let is_new = |result: &&WrongResult| !asked.contains(&result.call);
            if let Some(example) = wrong.iter().find(is_new) {
                chosen = Some((mistake, example));
                if wrong.iter().all(|result| is_new(&result)) {
                    break;
                }
            }
        }
        Ok(chosen.map(|(mistake, example)| {
            let call = &topic.function.calls[example.call];
            let mut key = vec![
                ("One such input", html! { code { (call.as_rust()) } }),
                ("The mistaken version", happening(&example.outcome)),
                ("The lesson asks for", expectation(call)),
            ];
            let own = tried.runs.iter().find(|run| run.call == example.call);
            key.extend(own.map(|run| ("Their code", happening(&run.outcome))));
            Question {
                asks: format!(
                    "Imagine a version of `{}` with one mistake: it {}. Give an input that shows \
                     the mistake. What should a right version return for it?",
                    topic.function.target.name,
                    mistake.description()
                ),
                input: Vec::new(),
                key,
            }
        }))
    }
}

/// A notebook may have a newer copy of a function that does not compile. The older copy then runs,
/// so that is the one to show. The items of a function that cannot run at all are kept.
fn leave_only_what_ran(submission: &mut Submission, program: &Program) {
    let Some(compiled) = &program.compiled_items else {
        return;
    };
    let ran = compiled.iter().map(|index| &submission.items[*index]);
    let names: HashSet<String> = ran.flat_map(|item| item.names.clone()).collect();
    let is_replaced = |item: &Item| item.names.iter().any(|name| names.contains(name));
    let items = std::mem::take(&mut submission.items)
        .into_iter()
        .enumerate();
    let kept = items.filter(|(index, item)| {
        compiled.contains(index) || !is_replaced(item) && item.kind != Kind::Import
    });
    submission.items = kept.map(|(_, item)| item).collect();
}

/// The function and its helpers, in the order in which the student wrote them.
fn listing(submission: &Submission, name: &str) -> Listing {
    let mut items = needed_items(submission, &[name]);
    items.retain(|item| item.kind != Kind::Import);
    items.sort_by_key(|item| (item.cell, item.first_line));
    let mut listing = Listing::default();
    for item in &items {
        listing.add(&item.label, item.first_line, &item.code);
    }
    if let Some(item) = items.iter().rfind(|item| item.defines(name)) {
        let start = item.place_of_function(name);
        listing.keep(|line| line.is_at(&start));
    }
    listing
}

fn run_calls(
    function: &Function,
    program: &Program,
    traced: Option<&Traced>,
    random: &mut Rng,
) -> Result<Vec<Run>> {
    let name = &function.target.name;
    let mut calls: Vec<_> = function.calls.iter().enumerate().collect();
    random.shuffle(&mut calls);
    let mut runs = Vec::new();
    let mut timeouts = 0;
    for (index, call) in calls {
        let arguments = call.case.args_as_json();
        // Each call gets a new process, so that no result depends on the calls before it.
        let outcome = Worker::new(program).call(name, arguments)?;
        let evidence = match (&outcome, traced) {
            (Ok(returned), Some(traced)) => Evidence::Statements(traced.run(arguments, returned)?),
            (Ok(_), None) => Evidence::NONE,
            (Err(stop), _) => {
                timeouts += usize::from(stop.status() == Status::TimedOut);
                // A stop whose line is unknown is given the function's first line.
                let place = stop.place.clone();
                let place = place.filter(|place| Some(place) != program.functions.get(name));
                place.map_or(Evidence::NONE, Evidence::Stopped)
            }
        };
        runs.push(Run {
            call: index,
            outcome: function.describe(call, &outcome),
            is_right: call.is_right(&outcome),
            evidence,
        });
        if timeouts == MAX_TIMEOUTS {
            break;
        }
    }
    Ok(runs)
}

/// Shuffles the runs, so that the first few take different paths. A wrong result comes first, since
/// only somebody who reads the code can give it. The others could be worked out from the lesson.
fn varied<'r>(runs: &'r [Run], random: &mut Rng) -> Vec<&'r Run> {
    let mut runs: Vec<&Run> = runs.iter().collect();
    random.shuffle(&mut runs);
    if let Some(wrong) = runs.iter().position(|run| !run.is_right) {
        runs.swap(0, wrong);
    }
    let mut earlier: Vec<&Evidence> = Vec::new();
    let mut ranked = Vec::new();
    for run in runs {
        let own = &run.evidence;
        let has_old_end = earlier
            .iter()
            .any(|old| old.deciding_places() == own.deciding_places());
        let has_old_path = earlier.iter().any(|old| old.path() == own.path());
        ranked.push(((has_old_end, has_old_path), run));
        earlier.push(own);
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, run)| run).collect()
}

fn question_on_run(function: &Function, run: &Run, code: &Listing) -> Question {
    let call = &function.calls[run.call];
    let comparison = match run.is_right {
        true => html! { "Their result is right. The rule: " (prose(call.rule)) },
        false => html! { "Their result differs. " (expectation(call)) },
    };
    Question {
        asks: format!(
            "What does your `{}` return for this input, and which line decides?",
            function.target.name
        ),
        input: call.shown.clone(),
        key: vec![
            ("Their code", happening(&run.outcome)),
            ("The line", run.evidence.describe(code)),
            ("The lesson asks for", comparison),
        ],
    }
}

/// Code that cannot run has no results, so the student is asked what they meant it to do.
fn questions_on_error(error: &BuildError, call: &Call) -> [Question; 2] {
    let not_run = html! { "It cannot run, so the key has no result and no line. Follow the student's account in their code." };
    [
        Question::on_error(error),
        Question {
            asks: "Once that is mended, what should it return for this input, and which line \
                   would decide?"
                .into(),
            input: call.shown.clone(),
            key: vec![
                ("Their code", not_run),
                ("The lesson asks for", expectation(call)),
            ],
        },
    ]
}

/// Shows an outcome such as `returns Ok(())`, with the value as code.
fn happening(outcome: &str) -> Markup {
    match outcome.strip_prefix("returns ") {
        Some(value) => html! { "It returns " b { code { (value) } } },
        None => html! { "It " (outcome) },
    }
}

fn expectation(call: &Call) -> Markup {
    html! { "A right version returns " code { (call.expected) } ". The rule: " (prose(call.rule)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use grader::{Kit, Options};

    #[test]
    #[ignore = "slow"]
    fn every_function_has_calls_and_no_usable_mistake_gives_away_code_or_a_hidden_case() {
        let grader = Grader::new(Kit::at(Kit::built_from()).unwrap()).unwrap();
        let lessons = grader.kit.course.lessons.iter();
        for lesson in lessons.filter(|lesson| lesson.package().is_none()) {
            let exam = grader.exam(lesson, &Options::default()).unwrap();
            let topics = Examiner::new(&grader, &exam).unwrap().topics;
            assert_eq!(topics.len(), lesson.exercises.len(), "{}", lesson.id);
            if lesson.id == "policy" {
                let is_permit = |topic: &&Topic| topic.function.target.name == "permit";
                let permit = topics.iter().find(is_permit).unwrap();
                let is_prefix = |one: &&Mistake| one.description().contains("start of a name");
                let prefix = permit.mistakes.iter().find(is_prefix).unwrap();
                let wrong = prefix.shown_by(&grader, lesson, &permit.function).unwrap();
                let first = permit.function.calls[wrong[0].call].as_rust();
                assert!(first.contains("get_tickets"), "{first}");
            }
            if lesson.id != "20" {
                continue;
            }
            let guard = &topics[0];
            let examples = |words: &str| {
                let mistake = guard
                    .mistakes
                    .iter()
                    .find(|one| one.description().contains(words))?;
                let wrong = mistake.shown_by(&grader, lesson, &guard.function).unwrap();
                Some(
                    wrong
                        .iter()
                        .map(|result| guard.function.calls[result.call].as_rust())
                        .collect::<Vec<_>>(),
                )
            };
            assert_eq!(examples("counts with `>`"), None);
            assert_eq!(examples("`to_string`"), None);
            // Only a hidden case shows this one.
            assert_eq!(examples("restarts the count"), Some(Vec::new()));
            assert_eq!(
                examples("counts the present call too").unwrap()[0],
                r#"guard("go_to", &json!({"object":"red block"}), &[{"args":{},"name":"look"}; 39])"#
            );
        }
    }
}
