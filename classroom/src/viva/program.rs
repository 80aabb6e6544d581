//! Sets the questions for a lesson whose exercise is a whole program, in any language.
//!
//! The messages come from the lesson's `viva.toml`, with other numbers and words for each student.
//! `driver.rs` sends them to the student's program, and reports what came back. A scene with several
//! parties is told in words instead, and its key comes from the lesson's own visible checks.

use super::listing::Listing;
use super::students::Student;
use super::{Drawn, Paper, QUESTIONS, Question};
use crate::pages::prose;
use crate::pages::results::failed_check;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use grader::compile::Program;
use grader::course::Lesson;
use grader::driver::Driver;
use grader::kit::write_atomically;
use grader::text::{checksum, decode, one_line};
use grader::toml_file;
use grader::{Exam, Grader, Kit, Options, Status, Submission};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

const DRIVER: &str = include_str!("driver.rs");
/// Each can be said aloud, and none is a word of any lesson.
const WORDS: [&str; 12] = [
    "otter", "maple", "comet", "pepper", "violin", "harbour", "walnut", "lantern", "meadow",
    "pebble", "saddle", "tulip",
];
/// A program's folder has these kinds of file too, and they are not its code.
const NOT_CODE: [&str; 6] = ["json", "lock", "md", "mod", "toml", "txt"];
const MAX_LINES_IN_KEY: usize = 8;
const MAX_CHARS_IN_KEY: usize = 500;

/// A lesson's `viva.toml`. `docs/viva.md` has its keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    #[serde(rename = "version")]
    _version: u64,
    /// For a server: the request and the notification that open a connection.
    #[serde(default)]
    opening: Vec<String>,
    /// For a client: the arguments that follow the path of its server.
    #[serde(default)]
    arguments: Vec<String>,
    /// For a client: the server's usual reply to each method.
    #[serde(default)]
    replies: BTreeMap<String, String>,
    #[serde(rename = "question")]
    questions: Vec<Template>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    /// The exercise that teaches it.
    stage: String,
    /// The lines that the student's program is sent.
    #[serde(default)]
    send: Vec<String>,
    /// In place of `send`: a question on something that the stage's visible checks try.
    asks: Option<String>,
    /// For a server: whether the `opening` comes first.
    #[serde(default)]
    opened: bool,
    /// For a client: the method whose first request gets `send` as its answer.
    after: Option<String>,
    /// What the lesson asks for.
    rule: String,
    /// If a program is too long for the page, the lines near these texts are shown.
    code: Vec<String>,
}

/// What `driver.rs` saw.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Observation {
    /// What the program printed. For a server, this is what it printed while its input was open.
    printed: String,
    printed_after_close: String,
    /// The messages between a client and its server, from the one that the question is about.
    messages: String,
    /// A sentence that says how it ended, if that is worth saying.
    ending: String,
}

impl Script {
    pub fn read(kit: &Kit, lesson: &Lesson) -> Result<Script> {
        ensure!(
            !lesson.is_stretch,
            "a stretch task has no oral check. Use the class folder of lesson `{}` itself",
            lesson.id
        );
        let file = format!("solutions/{}/viva.toml", lesson.id);
        ensure!(
            kit.root.join(&file).exists(),
            "{} has no questions for an oral check. Write them in {file}, as docs/viva.md shows",
            lesson.title
        );
        let read = || {
            let script: Script = toml_file::read(&kit.root.join(&file))?;
            ensure!(!script.questions.is_empty(), "it has no [[question]]");
            for (template, number) in script.questions.iter().zip(1..) {
                lesson.exercise(&template.stage)?;
                if template.asks.is_some() {
                    ensure!(
                        template.send.is_empty(),
                        "question {number} has both `asks` and `send`. Remove one"
                    );
                    continue;
                }
                ensure!(
                    !lesson.network,
                    "question {number} needs `asks`, since this lesson's program uses the network"
                );
                ensure!(
                    !template.send.is_empty() && !template.send.concat().contains('\n'),
                    "`send` of question {number} must have one or more messages, each on one line"
                );
            }
            Ok(script)
        };
        read().with_context(|| format!("cannot read {file}"))
    }
}

pub struct Examiner<'a> {
    grader: &'a Grader,
    exam: &'a Exam<'a>,
    script: Script,
    driver: Driver,
}

impl<'a> Examiner<'a> {
    pub fn new(grader: &'a Grader, exam: &'a Exam<'a>, script: Script) -> Result<Examiner<'a>> {
        let source = grader
            .kit
            .build_folder("viva")?
            .join(checksum(DRIVER) + ".rs");
        // A file that was written again would be compiled again.
        if !source.exists() {
            write_atomically(&source, DRIVER.as_bytes())?;
        }
        Ok(Examiner {
            grader,
            exam,
            script,
            driver: Driver::build(&grader.kit, &grader.toolchain, exam.lesson, &source)?,
        })
    }

    pub fn paper(&self, student: &Student, submission: &Submission) -> Result<Drawn> {
        let mut code = listing(submission);
        if code.lines.is_empty() {
            return Ok(Err("their program has no code that can be shown".into()));
        }
        let program = self.grader.compile(self.exam, submission)?;
        let mut random = Rng::with_seed(student.seed);
        let mut questions = Vec::new();
        if let Some(error) = program.errors.first() {
            questions.push(Question::on_error(error));
            code.keep(|line| error.place.iter().any(|place| line.number == place.line));
        }
        let templates = self.draw(student, &mut random);
        for template in templates.into_iter().take(QUESTIONS - questions.len()) {
            questions.push(self.question(template, &program, &mut random)?);
            code.keep(|line| template.code.iter().any(|text| line.text.contains(text)));
        }
        Ok(Ok(Paper {
            code,
            questions,
            notes: Vec::new(),
        }))
    }

    /// Draws from the stages that the student has passed and the first that they have not, and from
    /// as many different stages as it can. Later stages follow in order, in case those are too few.
    fn draw(&self, student: &Student, random: &mut Rng) -> Vec<&Template> {
        let stages = &self.exam.lesson.exercises;
        let is_passed = |stage: &String| student.passed.contains(stage);
        let reached = stages.iter().take_while(|stage| is_passed(&stage.name));
        let reached = reached.count();
        let mut templates: Vec<&Template> = self.script.questions.iter().collect();
        random.shuffle(&mut templates);
        let mut seen: BTreeMap<&String, usize> = BTreeMap::new();
        let mut ranked = Vec::new();
        for template in templates {
            let stage = stages.iter().position(|stage| stage.name == template.stage);
            let stages_ahead = match is_passed(&template.stage) {
                true => 0,
                false => stage.unwrap_or(0).saturating_sub(reached),
            };
            let repeats = seen.entry(&template.stage).or_default();
            ranked.push(((stages_ahead, *repeats), template));
            *repeats += 1;
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, template)| template).collect()
    }

    fn question(
        &self,
        template: &Template,
        program: &Program,
        random: &mut Rng,
    ) -> Result<Question> {
        let values = [
            ("$n", random.u8(2..100).to_string()),
            ("$a", random.u8(11..30).to_string()),
            ("$b", random.u8(2..10).to_string()),
            ("$word", WORDS[random.usize(..WORDS.len())].into()),
        ];
        let fill = |text: &String| {
            let replace = |text: String, (name, value): &(&str, String)| text.replace(name, value);
            values.iter().fold(text.clone(), replace)
        };
        let send: Vec<String> = template.send.iter().map(fill).collect();
        let (asks, order) = match (&template.asks, &template.after) {
            (Some(asks), _) => (fill(asks), None),
            (None, Some(method)) => {
                let arguments: Vec<String> = self.script.arguments.iter().map(fill).collect();
                let replies = self.script.replies.iter();
                let replies: BTreeMap<_, _> = replies.map(|(key, own)| (key, fill(own))).collect();
                let asks = format!(
                    "Your client is run with `SERVER {}`. After its first `{method}`, whose id is \
                     ID, it reads this. What does it send or print, and how does it end?",
                    arguments.join(" ")
                );
                let order = json!({"send": send, "after": method, "arguments": arguments, "replies": replies});
                (asks, Some(order))
            }
            (None, None) if template.opened => (
                "An app has opened the connection with `initialize`. What does your server reply \
                 to this? Show where your code decides."
                    .into(),
                Some(json!({"send": send, "opening": self.script.opening})),
            ),
            (None, None) => (
                "Your server has just started. What does it reply to this? Show where your code \
                 decides."
                    .into(),
                Some(json!({"send": send})),
            ),
        };
        let theirs = match order {
            _ if !program.errors.is_empty() => {
                html! { "It cannot run, so the key has no reply. Ask what they meant it to do." }
            }
            Some(order) => self.observe(program, &order.to_string())?,
            None => self.check(program, &template.stage)?,
        };
        let rule = html! { (prose(&fill(&template.rule))) };
        Ok(Question {
            asks,
            input: send,
            key: vec![("Their program", theirs), ("The lesson asks for", rule)],
        })
    }

    fn check(&self, program: &Program, stage: &str) -> Result<Markup> {
        let options = Options {
            only: vec![stage.into()],
            ..Options::default()
        };
        let report = self
            .grader
            .exam(self.exam.lesson, &options)?
            .judge(program, "")?;
        Ok(html! {
            @if report.complete() {
                "It passes the visible checks of " code { (stage) } ", which try a case like this. So it does as the lesson asks."
            } @else {
                "The visible checks of " code { (stage) } " try a case like this, among others. It fails these:"
                table { @for check in report.checks.iter().filter(|check| check.status != Status::Passed) { (failed_check(check)) } }
            }
        })
    }

    fn observe(&self, program: &Program, order: &str) -> Result<Markup> {
        let Some(remarks) = self.driver.observe(program, order)? else {
            return Ok(
                html! { "It went over the limit on time or on disk space, and was stopped." },
            );
        };
        let seen: Observation = serde_json::from_str(&remarks.concat())?;
        Ok(html! {
            @if !seen.messages.is_empty() { "It reads (←) and sends (→) these messages:" (output(&seen.messages)) }
            @if !seen.printed.trim().is_empty() { "It prints:" (output(&seen.printed)) }
            @else if seen.printed_after_close.trim().is_empty() { "It prints nothing. " }
            @if !seen.printed_after_close.trim().is_empty() { "Only when its input is closed, it prints:" (output(&seen.printed_after_close)) }
            (one_line(&seen.ending, MAX_CHARS_IN_KEY))
        })
    }
}

fn output(text: &str) -> Markup {
    let count = text.lines().count();
    html! {
        pre {
            @for line in text.lines().take(MAX_LINES_IN_KEY) { (one_line(line, MAX_CHARS_IN_KEY)) "\n" }
            @if count > MAX_LINES_IN_KEY { "and more lines" }
        }
    }
}

/// The code of the program's files, beginning with its main file.
fn listing(submission: &Submission) -> Listing {
    let mut listing = Listing::default();
    let Some(folder) = &submission.folder else {
        return listing;
    };
    let is_code = |path: &PathBuf| {
        let ending = path.extension().unwrap_or_default();
        !NOT_CODE.iter().any(|other| ending == *other)
    };
    let mut files: Vec<_> = folder
        .files
        .iter()
        .filter(|(path, _)| is_code(path))
        .collect();
    files.sort_by_key(|(path, _)| *path != folder.main);
    for (path, bytes) in files {
        if let Ok(code) = decode(bytes) {
            listing.add(&one_line(&path.to_string_lossy(), 100), 1, &code);
        }
    }
    listing
}
