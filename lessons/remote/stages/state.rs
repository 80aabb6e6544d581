//! Stage 6: a `requestState` is good for one call, for a short time, and only as it was given.
//!
//! Its format is the learner's own, so nothing here relies on being able to read it.

use super::Verdict;
use super::asking::{Question, yes};
use super::client::{Client, Tally};
use super::response::Exchange;
use super::server::{Setup, number, word};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::{input, reply};
use std::thread::sleep;
use std::time::{Duration, Instant};
use teaching_http::base64::Engine;
use teaching_http::base64::engine::general_purpose as base64;

/// A program that rounds to whole seconds may honour a state for up to this many seconds too long.
const SLACK_SECONDS: usize = 2;
const MAX_CHANGES: usize = 300;

const EXPIRED: (&str, &str) = (
    "expired",
    "ABACUS_STATE_SECONDS was 1, so this state had expired, and gets error -32602",
);

pub fn request_state() -> Verdict {
    // These questions are asked first, so that they grow old while the rest is checked.
    let mut brief = Setup::new();
    brief.state_seconds = Some(1);
    let brief = brief.start()?;
    let mut setup = Setup::new();
    setup.state_seconds = Some(600);
    let server = setup.start()?;
    let client = server.client();
    let (waiting, patient) = question_on_new_tally(&client, "erase")?;
    let eldest = question_on_new_tally(&brief.client(), "reset")?;
    let ageing = (0..=SLACK_SECONDS).map(|_| question_on_new_tally(&brief.client(), "erase"));
    let ageing: Vec<_> = ageing.collect::<Verdict<_>>()?;
    let asked_at = Instant::now();

    // One function nearly always checks the states of both tools, so the second gets fewer changes.
    for (tool, max_changes) in [("erase", MAX_CHANGES), ("reset", MAX_CHANGES / 30)] {
        let (tally, question) = question_on_new_tally(&client, tool)?;
        needs_its_state(&client, &tally, &question)?;
        if tool == "erase" {
            is_signed_with_the_secret(&client, &tally)?;
        }
        refuses_changes(&client, &tally, &question, max_changes)?;
    }
    is_for_one_call(&client)?;
    has_no_standard_secret()?;
    expires(&brief.client(), &ageing, asked_at)?;
    let late = eldest.1.answer(&brief.client(), yes())?;
    require_refused(&brief.client(), &eldest.0, &late, EXPIRED)?;
    Question::ask(&client, "erase", &waiting)?;
    let lives = (
        "state-lives",
        "a state is good for ABACUS_STATE_SECONDS seconds, whatever has been asked since. This one had most of ten minutes left",
    );
    patient.confirm(&client, lives).map(drop)
}

fn question_on_new_tally(client: &Client, tool: &str) -> Verdict<(Tally, Question)> {
    let tally = client.new_tally()?;
    let question = Question::ask(client, tool, &tally)?;
    let state = question.state().as_str();
    question.asked.require(
        state.is_some_and(|state| !state.is_empty()),
        "has-state",
        "a question comes with a `requestState`, which is a string beside `inputRequests`",
    )?;
    Ok((tally, question))
}

/// Whether a retry was turned down in any of the lawful ways.
fn is_refusal(retry: &Exchange) -> bool {
    let is_error = retry.reply["error"].is_object() || reply::is_tool_error(&retry.reply);
    is_error || input::is_required(retry.result())
}

pub fn require_refused(
    client: &Client,
    tally: &Tally,
    retry: &Exchange,
    (rule, hint): (&str, &str),
) -> Verdict {
    retry.require(is_refusal(retry), rule, hint)?;
    client.require_unchanged(tally, retry)
}

fn needs_its_state(client: &Client, tally: &Tally, question: &Question) -> Verdict {
    let mut retry = question.retry(client, yes());
    if let Some(params) = retry["params"].as_object_mut() {
        params.remove("requestState");
    }
    let unasked = client.fetch(&client.post(&retry), "a yes with no requestState")?;
    let failure = (
        "needs-state",
        "an answer that has no `requestState` is not an answer to your question. Ask, and change nothing",
    );
    require_refused(client, tally, &unasked, failure)
}

fn is_signed_with_the_secret(client: &Client, tally: &Tally) -> Verdict {
    let mut setup = Setup::new();
    setup.state_seconds = Some(600);
    let stranger = setup.start_as("another server")?;
    let own = stranger.client().new_tally_called(&tally.name)?;
    let question = Question::ask(&stranger.client(), "erase", &own)?;
    let failure = (
        "secret",
        "this state is from a server that has another ABACUS_SECRET, so it gets error -32602. Sign each state with that secret, as an HMAC does, and check the signature",
    );
    require_refused(client, tally, &question.answer(client, yes())?, failure)
}

fn has_no_standard_secret() -> Verdict {
    let start = |name| {
        let mut setup = Setup::new();
        setup.secret = None;
        setup.start_as(name)
    };
    let one = start("server")?;
    let other = start("another server")?;
    let (tally, question) = question_on_new_tally(&one.client(), "erase")?;
    let client = other.client();
    let namesake = client.new_tally_called(&tally.name)?;
    let failure = (
        "default-secret",
        "with no ABACUS_SECRET, draw a random secret at each start. One that is written in the program is known to all who can read it",
    );
    require_refused(
        &client,
        &namesake,
        &question.answer(&client, yes())?,
        failure,
    )
}

fn refuses_changes(
    client: &Client,
    tally: &Tally,
    question: &Question,
    max_changes: usize,
) -> Verdict {
    let state = question.state().as_str().unwrap_or_default();
    let letters: Vec<char> = state.chars().collect();
    let start = |length: usize| json!(letters[..length].iter().collect::<String>());
    let mut forged = vec![
        json!(word()),
        json!("é.茶"),
        json!(""),
        json!(number()),
        json!(true),
        json!([state]),
        Value::Null,
        start(letters.len() / 2),
        start(letters.len().saturating_sub(8)),
    ];
    // This leaves out a signature that comes last, with and without the mark before it.
    if let Some(last) = letters.iter().rposition(|letter| ".:|".contains(*letter)) {
        forged.extend([start(last), start(last + 1)]);
    }
    let changed = small_changes(state);
    let step = changed.len().div_ceil(max_changes).max(1);
    forged.extend(changed.into_iter().step_by(step).map(Value::from));
    let mut last = Exchange::default();
    for state in forged {
        let mut retry = question.retry(client, yes());
        retry["params"]["requestState"] = state;
        last = question.send(client, &retry, "with a changed requestState")?;
        last.require(
            is_refusal(&last),
            "tampered",
            "a `requestState` that is changed in any part, cut short or made up gets error -32602. The signature must cover all of it, the expiry too",
        )?;
    }
    client.require_unchanged(tally, &last)
}

/// Returns the text with one character changed, for each character that surely matters.
///
/// A digit stays a digit, so a time that is not signed stays a time. The last character of a word is
/// left alone, because in Base64 some of its bits mean nothing. For that reason a part that is itself
/// text in Base64 is decoded, changed in the same way, and encoded again.
fn small_changes(text: &str) -> Vec<String> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    let engines = [
        base64::URL_SAFE_NO_PAD,
        base64::URL_SAFE,
        base64::STANDARD,
        base64::STANDARD_NO_PAD,
    ];
    let mut changed = Vec::new();
    let mut start = 0;
    for part in text.split('.') {
        let (before, after) = (&text[..start], &text[start + part.len()..]);
        start += part.len() + 1;
        let decoded = engines.iter().find_map(|engine| {
            let inner = String::from_utf8(engine.decode(part).ok()?).ok()?;
            (inner.len() >= 12).then_some((engine, inner))
        });
        if let Some((engine, inner)) = decoded {
            let encode = |inner| format!("{before}{}{after}", engine.encode(inner));
            changed.extend(small_changes(&inner).into_iter().map(encode));
            continue;
        }
        for (at, pair) in part.as_bytes().windows(2).enumerate() {
            if let Some(value) = DIGITS.iter().position(|digit| *digit == pair[0])
                && DIGITS.contains(&pair[1])
            {
                let other = char::from(DIGITS[value ^ 1]);
                changed.push(format!(
                    "{before}{}{other}{}{after}",
                    &part[..at],
                    &part[at + 1..]
                ));
            }
        }
    }
    changed
}

fn is_for_one_call(client: &Client) -> Verdict {
    let short = client.new_tally()?;
    let long = client.new_tally_called(&format!("{}{}", short.name, word()))?;
    let other_tally = (
        "other-tally",
        "the user was asked about another tally, so this retry gets error -32602. Sign the call's arguments too",
    );
    let other_tool = (
        "other-tool",
        "the user was asked about another tool, so this retry gets error -32602. Sign the tool's name too",
    );
    for (asked, tried, failure) in [
        (("erase", &short), ("erase", &long), other_tally),
        (("reset", &long), ("reset", &short), other_tally),
        (("reset", &short), ("erase", &short), other_tool),
        (("erase", &long), ("reset", &long), other_tool),
    ] {
        let question = Question::ask(client, asked.0, asked.1)?;
        // The answer goes under the key that this other call would be asked with.
        let mut retry = Question::ask(client, tried.0, tried.1)?.retry(client, yes());
        retry["params"]["requestState"] = question.state().clone();
        let misused = question.send(client, &retry, "with that requestState")?;
        require_refused(client, tried.1, &misused, failure)?;
        client.require_unchanged(asked.1, &misused)?;
    }
    Ok(())
}

/// Answers one question after each second, until one is refused. A busy machine only makes them older.
fn expires(client: &Client, questions: &[(Tally, Question)], asked_at: Instant) -> Verdict {
    let mut late = Exchange::default();
    for ((tally, question), seconds) in questions.iter().zip(1..) {
        sleep(Duration::from_millis(seconds * 1000 + 20).saturating_sub(asked_at.elapsed()));
        let retry = question.retry(client, yes());
        late = question.send(client, &retry, &format!("{seconds} s later"))?;
        if is_refusal(&late) {
            return client.require_unchanged(tally, &late);
        }
    }
    late.require(false, EXPIRED.0, EXPIRED.1)
}
