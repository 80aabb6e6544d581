//! `--expect`: reads a file of calls with what each should give, and compares that with the replies.

use anyhow::{Context, Result, bail, ensure};
use grader::cases::{Matcher, mismatch};
use grader::toml_file;
use protocol::wire::reply::{describe, is_tool_error, result_of};
use protocol::{Answer, Call, CallRecord};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::path::Path;

const RESULT_FIELDS: [&str; 4] = ["content", "structuredContent", "isError", "_meta"];
const ERROR_FIELDS: [&str; 3] = ["code", "message", "data"];
/// A result may hold a JSON Schema. Any other key with a `$` is taken for a mistyped matcher.
const SCHEMA_KEYS: [&str; 4] = ["$schema", "$id", "$ref", "$defs"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default, rename = "call")]
    calls: Vec<WrittenCall>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenCall {
    name: Option<String>,
    tool: String,
    arguments: Option<toml::Value>,
    #[serde(default)]
    answers: Vec<WrittenAnswer>,
    #[serde(default)]
    every_revision: bool,
    text: Option<toml::Value>,
    result: Option<toml::Value>,
    error: Option<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAnswer {
    #[serde(default)]
    question: String,
    action: String,
    content: Option<toml::Value>,
}

pub struct Expectation {
    pub name: String,
    pub call: Call,
    reply: ExpectedReply,
}

enum ExpectedReply {
    Result { fields: Value, text: Option<Value> },
    Error(Value),
}

/// What one call showed.
pub enum Outcome {
    Met,
    /// This says how the call differed.
    Unmet(String),
    /// There was no reply to compare. The rules say why.
    NoReply,
}

pub fn read(path: &Path) -> Result<Vec<Expectation>> {
    let file: File = toml_file::read(path)?;
    ensure!(
        !file.calls.is_empty(),
        "it lists no call. Begin each one with the line [[call]]"
    );
    let numbered = file.calls.into_iter().zip(1..);
    numbered
        .map(|(written, number)| {
            let place = format!("in call {number}, of `{}`", written.tool);
            Expectation::new(written).context(place)
        })
        .collect()
}

impl Expectation {
    fn new(written: WrittenCall) -> Result<Expectation> {
        let reply = match (written.text, written.result, written.error) {
            (None, None, None) => bail!(
                "say what it should give, with `text`, `result` or `error`. `result = {{}}` accepts any result that is not an error"
            ),
            (None, None, error @ Some(_)) => {
                ExpectedReply::Error(pattern("error", error, &ERROR_FIELDS)?)
            }
            (text, result, None) => {
                let text = text.map(to_json);
                if let Some(text) = &text {
                    require_known_matchers(text)?;
                    ensure!(
                        text.is_string() || Matcher::parse(text).is_some(),
                        "`text` takes a text in quotes, or a matcher such as {{ \"$contains\" = \"word\" }}"
                    );
                }
                let fields = pattern("result", result, &RESULT_FIELDS)?;
                ExpectedReply::Result { fields, text }
            }
            _ => bail!(
                "a reply with an `error` has no `text` or `result`. For a tool that says it failed, write `result.isError = true`"
            ),
        };
        let arguments = Value::Object(object("arguments", written.arguments)?);
        let answers = written.answers.into_iter().map(answer);
        Ok(Expectation {
            name: written
                .name
                .unwrap_or_else(|| format!("{} {arguments}", written.tool)),
            call: Call {
                tool: written.tool,
                arguments,
                is_once: !written.every_revision,
                answers: answers.collect::<Result<_>>()?,
                is_expected: true,
            },
            reply,
        })
    }

    pub fn compare(&self, record: &CallRecord) -> Outcome {
        let unanswered = record.questions.get(record.answers_used);
        let fault = match (&record.reply, unanswered) {
            (None, Some(question)) => Some(format!(
                "it asked {}, and no answer fits that",
                json!(question)
            )),
            (None, None) => return Outcome::NoReply,
            (Some(reply), _) if record.answers_used < self.call.answers.len() => Some(format!(
                "it asked only {} of the {} questions that have answers, and gave {}",
                record.answers_used,
                self.call.answers.len(),
                describe(reply)
            )),
            (Some(reply), _) => self.reply.difference(reply),
        };
        fault.map_or(Outcome::Met, Outcome::Unmet)
    }
}

impl ExpectedReply {
    fn difference(&self, reply: &Value) -> Option<String> {
        match (self, result_of(reply)) {
            (ExpectedReply::Error(fields), None) => {
                difference_in_fields("error", fields, &reply["error"])
            }
            (ExpectedReply::Error(_), Some(_)) => {
                Some(format!("expected an error, got {}", describe(reply)))
            }
            (ExpectedReply::Result { .. }, None) => {
                Some(format!("expected a result, got {}", describe(reply)))
            }
            (ExpectedReply::Result { fields, text }, Some(result)) => {
                let returned_text = text_of(result);
                if is_tool_error(reply) && fields["isError"] != true {
                    return Some(format!(
                        "expected it to work, got a result with isError: {returned_text}"
                    ));
                }
                let mut result = result.clone();
                // The specification says that a missing `isError` means false.
                if let Some(fields) = result.as_object_mut() {
                    fields.insert("isError".into(), is_tool_error(reply).into());
                }
                difference_in_fields("result", fields, &result)
                    .or_else(|| difference("text", text.as_ref()?, &returned_text))
            }
        }
    }
}

/// The text of a result's content, with a line break between its pieces. It is null if there is none.
fn text_of(result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces.filter_map(|piece| piece["text"].as_str()).collect();
    (!texts.is_empty()).then(|| texts.join("\n")).into()
}

/// At the top, an empty table asks for nothing. Further in, it asks for an empty object.
fn difference_in_fields(place: &str, expected: &Value, returned: &Value) -> Option<String> {
    difference(
        place,
        Some(expected).filter(|fields| **fields != json!({}))?,
        returned,
    )
}

fn difference(place: &str, expected: &Value, returned: &Value) -> Option<String> {
    let returned = named_parts(expected, returned);
    let found = mismatch(expected, &returned)?;
    let step = |step: &Value| {
        step.as_str()
            .map_or(format!("[{step}]"), |key| format!(".{key}"))
    };
    let path: String = found.path.iter().rev().map(step).collect();
    let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::to_string);
    let wanted = match found.expected.and_then(Matcher::parse) {
        Some(matcher) => matcher.in_words(),
        None => show(found.expected),
    };
    Some(format!(
        "{place}{path}: expected {wanted}, got {}",
        show(found.returned)
    ))
}

/// Leaves out the fields that `expected` does not name, since a real result has times and ids in it.
fn named_parts(expected: &Value, returned: &Value) -> Value {
    match (expected, returned) {
        (Value::Object(ours), Value::Object(theirs))
            if !ours.is_empty() && Matcher::parse(expected).is_none() =>
        {
            ours.iter()
                .filter_map(|(key, own)| Some((key.clone(), named_parts(own, theirs.get(key)?))))
                .collect()
        }
        (Value::Array(_), Value::Array(theirs)) => theirs
            .iter()
            .enumerate()
            .map(|(index, item)| named_parts(&expected[index], item))
            .collect(),
        // JSON has one kind of number, so 7.0 is 7.
        (Value::Number(ours), Value::Number(theirs))
            if ours.is_f64() != theirs.is_f64() && ours.as_f64() == theirs.as_f64() =>
        {
            expected.clone()
        }
        _ => returned.clone(),
    }
}

fn answer(written: WrittenAnswer) -> Result<Answer> {
    ensure!(
        ["accept", "decline", "cancel"].contains(&written.action.as_str()),
        "an answer's `action` is \"accept\", \"decline\" or \"cancel\""
    );
    let mut response = json!({"action": written.action});
    if written.content.is_some() {
        ensure!(
            written.action == "accept",
            "only an answer that accepts has `content`"
        );
        response["content"] = object("content", written.content)?.into();
    }
    Ok(Answer {
        question: written.question,
        response,
    })
}

/// Reads what a result or an error must have, which can only be some of the `known` fields.
fn pattern(key: &str, written: Option<toml::Value>, known: &[&str]) -> Result<Value> {
    let fields = object(key, written)?;
    if let Some(field) = fields.keys().find(|field| !known.contains(&field.as_str())) {
        bail!(
            "`{key}` has no field `{field}`. Its fields are {}",
            known.join(", ")
        );
    }
    let pattern = Value::Object(fields);
    require_known_matchers(&pattern)?;
    Ok(pattern)
}

fn require_known_matchers(pattern: &Value) -> Result<()> {
    match pattern {
        Value::Array(items) => items.iter().try_for_each(require_known_matchers),
        Value::Object(fields) if fields.len() == 1 && Matcher::parse(pattern).is_some() => Ok(()),
        Value::Object(fields) => fields.iter().try_for_each(|(key, field)| {
            ensure!(
                !key.starts_with('$') || SCHEMA_KEYS.contains(&key.as_str()),
                "`{key}` can't be used so. A matcher is alone in its table, and is `$contains` or `$prose` with a text, or `$names` with a list of texts"
            );
            require_known_matchers(field)
        }),
        _ => Ok(()),
    }
}

/// Reads a table, or a JSON object in quotes. Only the second can hold a null.
fn object(key: &str, written: Option<toml::Value>) -> Result<Map<String, Value>> {
    match written.map(to_json) {
        None => Ok(Map::new()),
        Some(Value::Object(fields)) => Ok(fields),
        Some(other) => serde_json::from_str(other.as_str().unwrap_or_default()).ok().with_context(|| {
            format!("`{key}` takes a table such as {{ name = \"value\" }}, or a JSON object in quotes")
        }),
    }
}

/// JSON has no dates, so a date becomes the text that it was written as.
fn to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(fields) => fields
            .into_iter()
            .map(|(key, field)| (key, to_json(field)))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expectation(lines: &str) -> Result<Expectation> {
        Expectation::new(toml::from_str(&format!("tool = 't'\n{lines}"))?)
    }

    #[test]
    fn a_reply_is_compared_in_the_fields_that_are_named() {
        let works = json!({"result": {
            "content": [{"type": "text", "text": "3.5"}, {"type": "text", "text": "ok"}],
            "structuredContent": {"n": 7.0, "on": "2026-01-02", "rows": [{"a": 1, "b": null}]},
        }});
        let declines =
            json!({"result": {"content": [{"type": "text", "text": "no"}], "isError": true}});
        let refuses = json!({"error": {"code": -32602, "message": "bad b"}});
        for (lines, reply, difference) in [
            ("result = {}", &works, ""),
            ("text = \"3.5\\nok\"\nresult.isError = false", &works, ""),
            (
                "result.structuredContent = { n = 7, on = 2026-01-02, rows = [{ a = 1 }] }",
                &works,
                "",
            ),
            (
                r#"result = '{"structuredContent": {"rows": [{"b": null}]}}'"#,
                &works,
                "",
            ),
            ("text = 'no'\nresult.isError = true", &declines, ""),
            (
                "error = { code = -32602, message = { '$names' = ['b'] } }",
                &refuses,
                "",
            ),
            (
                "text = '3.5'",
                &works,
                r#"text: expected "3.5", got "3.5\nok""#,
            ),
            (
                "result.structuredContent.m = 7",
                &works,
                "result.structuredContent.m: expected 7, got nothing",
            ),
            (
                "result.structuredContent.n = 8",
                &works,
                "expected 8, got 7.0",
            ),
            (
                "result.structuredContent.rows = []",
                &works,
                "rows[0]: expected nothing",
            ),
            (
                "result.structuredContent = {}",
                &works,
                ".n: expected nothing",
            ),
            ("result.isError = true", &works, "expected true, got false"),
            ("text = 'no'", &declines, "expected it to work"),
            (
                "result = {}",
                &refuses,
                "expected a result, got error -32602",
            ),
            ("error = {}", &declines, "expected an error"),
            (
                "error.code = -32601",
                &refuses,
                "expected -32601, got -32602",
            ),
        ] {
            let found = expectation(lines).unwrap().reply.difference(reply);
            assert_eq!(found.is_none(), difference.is_empty(), "{lines}: {found:?}");
            assert!(found.unwrap_or_default().contains(difference), "{lines}");
        }
    }

    #[test]
    fn a_mistyped_expectation_is_an_error() {
        for (lines, complaint) in [
            ("", "say what it should give"),
            ("txet = 'a'", "unknown field `txet`"),
            ("result.is_error = true", "no field `is_error`"),
            ("error.cod = 1", "no field `cod`"),
            ("error = -32602", "takes a table"),
            ("text = 3.5", "takes a text"),
            ("text = { contains = 'a' }", "takes a text"),
            ("text = { '$contain' = 'a' }", "`$contain` can't"),
            ("text = { '$contains' = 'a', '$names' = ['b'] }", "alone"),
            ("text = 'a'\nerror = {}", "result.isError"),
            ("text = 'a'\nanswers = [{ action = 'yes' }]", "\"accept\""),
            (
                "text = 'a'\nanswers = [{ action = 'accept', contents = {} }]",
                "`contents`",
            ),
        ] {
            let error = expectation(lines).err().unwrap().to_string();
            assert!(error.contains(complaint), "{lines}: {error}");
        }
    }
}
