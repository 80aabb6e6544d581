//! Picks the visible cases of a function that are small enough to work out aloud.

use grader::cases::{Case, example, mismatch};
use grader::compile::Target;
use grader::course::PlainWords;
use grader::part::Part;
use grader::worker::Outcome;
use serde_json::Value;

/// A case is small if its call and its result have no more characters than this together.
const SMALL_CHARS: usize = 230;
/// A call with a longer number than this is not small.
const MAX_DIGITS: usize = 10;
/// If a function has fewer small cases than this, its smallest others are used too.
const MIN_CASES: usize = 8;
/// The grader cuts a longer value short, and nobody could answer for a call that is cut.
const MAX_CALL_CHARS: usize = 480;
/// A list of at least this many equal items is written as `[item; count]`.
const MIN_REPEATS: usize = 4;

/// One function of the lesson, with the calls that may be asked about.
pub struct Function<'a> {
    pub target: &'a Target,
    pub calls: Vec<Call<'a>>,
}

pub struct Call<'a> {
    pub case: &'a Case,
    /// The hint of the rule that the case is an example of.
    pub rule: &'a str,
    /// The call as Rust. In a lesson for beginners, the same in plain words comes first.
    pub shown: Vec<String>,
    pub expected: String,
}

impl<'a> Function<'a> {
    pub fn new(part: &'a Part, words: Option<&PlainWords>) -> Option<Function<'a>> {
        let target = part.target.as_ref()?;
        let mut calls: Vec<Call> = Vec::new();
        for rule in part.visible.cases.iter().flat_map(|check| &check.rules) {
            for case in &rule.cases {
                // A later rule that has the same input asks for more, such as certain words.
                calls.retain(|call| call.case.args_as_json() != case.args_as_json());
                let example = example(target, words, case, None);
                let in_words = example.in_words.map(|words| words.tried);
                calls.push(Call {
                    case,
                    rule: &rule.hint,
                    shown: in_words
                        .into_iter()
                        .chain([as_rust(target, case)])
                        .collect(),
                    expected: example.expected,
                });
            }
        }
        calls.retain(|call| call.as_rust().len() <= MAX_CALL_CHARS);
        calls.sort_by_key(Call::size);
        let small = calls.partition_point(|call| call.size() <= SMALL_CHARS);
        calls.truncate(small.max(MIN_CASES));
        Some(Function { target, calls })
    }

    /// Says what happened in a call, after the word "It".
    pub fn describe(&self, call: &Call, outcome: &Outcome) -> String {
        match outcome {
            Ok(value) => {
                let example = example(self.target, None, call.case, Some(value));
                format!("returns {}", example.returned.unwrap_or_default())
            }
            Err(stop) => format!("does not return: {}", stop.describe(true)),
        }
    }
}

impl Call<'_> {
    pub fn as_rust(&self) -> &str {
        self.shown.last().map_or("", String::as_str)
    }

    fn size(&self) -> usize {
        let mut numbers = self
            .as_rust()
            .split(|letter: char| !letter.is_ascii_digit());
        let is_hard_to_say = numbers.any(|number| number.len() > MAX_DIGITS);
        self.as_rust().len() + self.expected.len() + SMALL_CHARS * usize::from(is_hard_to_say)
    }

    pub fn is_right(&self, outcome: &Outcome) -> bool {
        let returned = outcome.as_ref();
        returned.is_ok_and(|value| mismatch(&self.case.returns(), value).is_none())
    }
}

/// Writes a call as Rust, in which a list of forty equal items is `[item; 40]`.
fn as_rust(target: &Target, case: &Case) -> String {
    let call =
        |arguments: &[Value]| example(target, None, &Case::new(arguments, &Value::Null), None).call;
    let arguments = case.args();
    let repeated = arguments.iter().enumerate().find_map(|(index, argument)| {
        let items = argument.as_array()?;
        let is_repeated = items.len() >= MIN_REPEATS && items.iter().all(|item| *item == items[0]);
        is_repeated.then_some((index, items))
    });
    let Some((index, items)) = repeated else {
        return call(&arguments);
    };
    let [mut with_one, with_two] = [1, 2].map(|count| {
        let mut shorter = arguments.clone();
        shorter[index] = items[..count].into();
        call(&shorter)
    });
    // The two calls first differ just after the list's first item.
    let mut pairs = with_one.char_indices().zip(with_two.chars());
    let end_of_item = pairs.find_map(|((at, one), other)| (one != other).then_some(at));
    if let Some(at) = end_of_item {
        with_one.insert_str(at, &format!("; {}", items.len()));
    }
    with_one
}
