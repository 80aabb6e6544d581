//! Reads a learner's examples one at a time, so that a typo costs only the example that has it.

use super::agreement::{Agreement, agreement};
use super::parser::Parser;
use super::passage::Passage;
use super::scanner::{Parsed, Scanner, Typo};
use super::shape::Signature;
use crate::Exam;
use crate::cases::Case;
use crate::part::Part;
use crate::report::Place;
use crate::text::{json_list, nearest, one_line, require_version};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashMap;

const VERSION: u64 = 1;
/// The worked examples of a lesson come to about 50 at most.
const MAX_EXAMPLES: usize = 500;
const MAX_TOTAL_BYTES: usize = 4 << 20;
const MAX_SHOWN_CHARS: usize = 500;

/// One call, with the result that the learner expects of it.
pub struct Example {
    pub exercise: String,
    /// Its `code` is the whole example, on one line.
    pub place: Place,
    pub arguments: Vec<Value>,
    pub expected: Value,
    /// The visible case that has the same input, with the hint of its rule.
    pub visible: Option<(Case, String)>,
}

/// Something to tell the learner about one of their lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// It is empty for a line that names no function of the lesson.
    pub exercise: String,
    pub place: Place,
    pub message: String,
}

/// All that a learner has written as examples for one lesson.
#[derive(Default)]
pub struct Written {
    pub examples: Vec<Example>,
    pub typos: Vec<Remark>,
}

impl Example {
    /// Whether a visible case has the same input and allows the expected result, as a sample's does.
    pub fn repeats_visible_case(&self) -> bool {
        let case = self.visible.as_ref().map(|(case, _)| case.returns());
        case.is_some_and(|allowed| agreement(&self.expected, &allowed, &[]) != Agreement::Never)
    }

    pub fn remark(&self, message: impl Into<String>) -> Remark {
        Remark {
            exercise: self.exercise.clone(),
            place: self.place.clone(),
            message: message.into(),
        }
    }
}

impl Written {
    /// Reads the examples for the exercises of `exam`, and skips those for the lesson's others.
    pub fn read(exam: &Exam, passages: &[Passage]) -> Written {
        let mut reader = Reader {
            exam,
            signatures: HashMap::new(),
            written: Written::default(),
            bytes: 0,
        };
        // A stretch task shares its lesson's files, and the examples in them are for the lesson.
        for passage in passages.iter().filter(|_| !exam.lesson.is_stretch) {
            reader.read_passage(passage);
        }
        reader.written
    }

    pub fn of(&self, exercise: &str) -> Vec<&Example> {
        let examples = self.examples.iter();
        examples
            .filter(|example| example.exercise == exercise)
            .collect()
    }

    /// Whether any line at all is about this exercise.
    pub fn mentions(&self, exercise: &str) -> bool {
        !self.of(exercise).is_empty() || self.typos.iter().any(|typo| typo.exercise == exercise)
    }
}

struct Reader<'a> {
    exam: &'a Exam<'a>,
    signatures: HashMap<&'a str, Signature>,
    written: Written,
    bytes: usize,
}

impl Reader<'_> {
    fn read_passage(&mut self, passage: &Passage) {
        let place = |line, code: &str| Place {
            source: passage.source.clone(),
            line,
            code: on_one_line(code),
        };
        let text = match &passage.text {
            Ok(text) => text,
            Err(cause) => return self.add_typo("", place(passage.first_line, ""), cause),
        };
        let mut rest = text.as_str();
        let mut line = passage.first_line;
        while !self.is_full() {
            let start = Scanner { rest }.ahead();
            if start.is_empty() {
                return;
            }
            line += line_breaks(rest, start.len());
            let own = &start[..self.length_before_next(start)];
            let mut scanner = Scanner { rest: own };
            let name = scanner.word();
            let outcome = match name.eq_ignore_ascii_case("version") {
                true => read_version(&mut scanner).map(|()| None),
                false => self.read_example(name, own, &mut scanner),
            };
            let length = match outcome {
                Ok(example) => {
                    let length = own.len() - scanner.rest.len();
                    let place = place(line, &own[..length]);
                    self.written
                        .examples
                        .extend(example.map(|example| Example { place, ..example }));
                    length
                }
                Err(typo) => {
                    let breaks = line_breaks(own, typo.unread);
                    let code = own.lines().nth(breaks).unwrap_or_default();
                    self.add_typo(name, place(line + breaks, code), &typo.message);
                    // The lines of a later format could be misread.
                    if name.eq_ignore_ascii_case("version") && typo.unread == own.len() {
                        return;
                    }
                    own.len()
                }
            };
            rest = &start[length..];
            line += line_breaks(start, rest.len());
        }
        let is_told = self.written.typos.len() + self.written.examples.len() > MAX_EXAMPLES;
        if !is_told && !(Scanner { rest }).ahead().is_empty() {
            let cause = format!(
                "only the first {MAX_EXAMPLES} examples, and 4 MB of them, are read. Remove some"
            );
            self.add_typo("", place(line, ""), &cause);
        }
    }

    fn is_full(&self) -> bool {
        let count = self.written.examples.len() + self.written.typos.len();
        count >= MAX_EXAMPLES || self.bytes > MAX_TOTAL_BYTES
    }

    /// An example may take several lines, but it never runs into a line that starts another.
    fn length_before_next(&self, text: &str) -> usize {
        let starts_example = |line: &str| {
            let mut scanner = Scanner { rest: line };
            let word = scanner.word();
            self.exercise_called(word).is_some() && !scanner.eat(":")
        };
        let lines = text.split_inclusive('\n').enumerate();
        let own = lines.take_while(|(index, line)| *index == 0 || !starts_example(line));
        own.map(|(_, line)| line.len()).sum()
    }

    fn exercise_called(&self, name: &str) -> Option<&str> {
        let mut names = self
            .exam
            .lesson
            .exercises
            .iter()
            .map(|own| own.name.as_str());
        names.find(|own| own.eq_ignore_ascii_case(name))
    }

    /// Returns `None` for an exercise that the exam leaves out. The caller fills in the place.
    fn read_example<'t>(
        &mut self,
        name: &str,
        own: &'t str,
        scanner: &mut Scanner<'t>,
    ) -> Parsed<Option<Example>> {
        let Some(name) = self.exercise_called(name) else {
            return Err(Scanner { rest: own }.typo(&self.unknown_name(name)));
        };
        let part = self.exam.parts.iter().find(|part| part.name == name);
        let Some((part, target)) = part.and_then(|part| Some((part, part.target.as_ref()?))) else {
            scanner.rest = "";
            return Ok(None);
        };
        let signature = self.signatures.entry(&part.name);
        let signature = signature.or_insert_with(|| Signature::of(target));
        let mut parser = Parser::new(*scanner);
        let (arguments, expected) = parser.example(signature)?;
        *scanner = parser.scanner;
        require_end_of_line(scanner)?;
        self.bytes += json_list(&arguments).len() + expected.to_string().len();
        Ok(Some(Example {
            exercise: part.name.clone(),
            place: Place::default(),
            visible: visible_case(part, &arguments),
            arguments,
            expected,
        }))
    }

    fn unknown_name(&self, typed: &str) -> String {
        let names: Vec<&str> = self
            .exam
            .lesson
            .exercises
            .iter()
            .map(|own| own.name.as_str())
            .collect();
        match nearest(typed, names.iter().copied()) {
            Some(meant) => format!("there is no function `{typed}`. Did you mean `{meant}`?"),
            None => format!(
                "an example starts with `{}`. If this line is a comment, start it with `//`",
                names.join("` or `")
            ),
        }
    }

    fn add_typo(&mut self, name: &str, place: Place, message: &str) {
        let exercise = self.exercise_called(name).unwrap_or_default().into();
        self.written.typos.push(Remark {
            exercise,
            place,
            message: message.into(),
        });
    }
}

/// Of several visible cases with this input, it takes the last, which asks the most.
fn visible_case(part: &Part, arguments: &[Value]) -> Option<(Case, String)> {
    // The keys may be in another order. Comparing lengths first saves parsing nearly every case.
    let length = json_list(arguments).len();
    let is_same = |case: &&Case| case.args_as_json().len() == length && case.args() == arguments;
    let rules = part.visible.cases.iter().flat_map(|check| &check.rules);
    rules
        .rev()
        .find_map(|rule| Some((rule.cases.iter().rfind(is_same)?.clone(), rule.hint.clone())))
}

/// A version that this kit does not know gives a typo at the very start of its line.
fn read_version(scanner: &mut Scanner) -> Parsed<()> {
    let length = "version".len() + scanner.rest.len();
    scanner.eat("=");
    let version = scanner.number().and_then(|number| number.as_u64());
    let version = version.ok_or_else(|| scanner.expected("the number 1"))?;
    require_version("this text", version, VERSION).map_err(|error| Typo {
        unread: length,
        message: error.to_string(),
    })
}

fn require_end_of_line(scanner: &mut Scanner) -> Parsed<()> {
    let _ = scanner.eat(",") || scanner.eat(";");
    let ahead = scanner.ahead();
    if ahead.is_empty() || line_breaks(scanner.rest, ahead.len()) > 0 {
        return Ok(());
    }
    Err(scanner.expected("the end of the line"))
}

/// Counts the line breaks in `text`, apart from those in its last `unread` bytes.
fn line_breaks(text: &str, unread: usize) -> usize {
    text[..text.len() - unread].matches('\n').count()
}

fn on_one_line(code: &str) -> String {
    let lines: Vec<&str> = code.lines().map(str::trim).collect();
    one_line(&lines.join(" "), MAX_SHOWN_CHARS)
}
