//! Judges a run that has ended: the wire, the output, the exit status and the clean-up together.
//!
//! A busy machine can only make a client slower. So the clock is used to prove that one didn't
//! wait, with each time taken early at its start and late at its end.

use super::peer::Log;
use super::script::{Ending, Expected, Habit, List};
use super::trial::Trial;
use mcp_lab::driver::{Failure, Status};
use mcp_lab::transport::Transport;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// For a server to act on the end of its input or on a signal, and for stderr to reach the grader.
const TIME_TO_SETTLE: Duration = Duration::from_secs(2);
/// The contract's 5 s of silence, less what a coarse timer may take off it.
const LEAST_PATIENCE: Duration = Duration::from_millis(4_900);
/// The same, for the tenth of a second that a server gets to exit by itself.
const LEAST_GRACE: Duration = Duration::from_millis(90);

type Verdict = Result<(), Failure>;

pub fn verdict(trial: &Trial) -> Verdict {
    if trial.status.is_some() {
        comes_true(|| trial.relay.life().running == 0);
    }
    let mut log = trial.scene.log();
    if let Some(fault) = log.fault.take() {
        return Err(fault);
    }
    require_started(trial, &log)?;
    let expected = trial.scene.script.expected(log.is_new_era);
    require_outcome(trial, &log, &expected)
        .and_then(|()| require_patience(trial, &log, &expected))
        .and_then(|()| require_clean_up(trial, &log))
        .and_then(|()| require_reason(trial, &expected))
        .map_err(|failure| failure.shown_by(&log.lines))
}

fn comes_true(holds: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + TIME_TO_SETTLE;
    while !holds() && Instant::now() < deadline {
        sleep(Duration::from_millis(2));
    }
    holds()
}

fn require(holds: bool, rule: &str, hint: &str) -> Verdict {
    holds
        .then_some(())
        .ok_or_else(|| Failure::wrong(rule, hint))
}

fn require_started(trial: &Trial, log: &Log) -> Verdict {
    let crash = trial
        .client
        .crash("the client stopped before it started the server");
    match trial.status {
        _ if crash.status == Status::NotWritten => Err(crash),
        Some(0) if log.first_start.is_none() => Err(Failure::new(
            Status::NotWritten,
            "starts",
            "the client never started SERVER, its first argument",
        )),
        Some(_) if log.first_start.is_none() => Err(crash),
        None if log.first_start.is_none() => Err(Failure::new(
            Status::TimedOut,
            "starts",
            "after 30 s the client had not started SERVER, its first argument",
        )),
        _ => Ok(()),
    }
}

fn require_outcome(trial: &Trial, log: &Log, expected: &Expected) -> Verdict {
    // What was never flushed may still go out when the client gives up and closes the pipe.
    let was_heard = log
        .first_heard
        .is_some_and(|heard| heard - trial.started < LEAST_PATIENCE || log.has_asked_for_list);
    require(
        was_heard || trial.status == Some(0) || trial.scene.script.habit != Habit::Polite,
        "flush",
        "no message reached the server in time. End each one with a newline, and flush the pipe",
    )?;
    match (trial.status, expected) {
        (None, Expected::Answer(rule, hint) | Expected::NoAnswer(rule, hint)) => {
            let hint = format!("still running after 15 s: {hint}");
            Err(Failure::new(Status::TimedOut, rule, hint))
        }
        (None, Expected::Either) => Err(Failure::new(
            Status::TimedOut,
            "time",
            "still running after 15 s",
        )),
        (Some(0), Expected::NoAnswer(rule, hint)) => Err(Failure::wrong(rule, *hint)),
        (Some(0), _) => require_true_answer(trial, log, expected),
        (Some(_), Expected::Answer(rule, hint)) => Err(Failure::wrong(rule, *hint)),
        (Some(_), _) => Ok(()),
    }
}

fn require_true_answer(trial: &Trial, log: &Log, expected: &Expected) -> Verdict {
    let script = trial.scene.script;
    let words = &trial.scene.words;
    let printed = String::from_utf8_lossy(&trial.printed).replace("\r\n", "\n");
    require(
        !printed.contains(&words.decoy),
        "decoy",
        "the output has text from a message that is not the reply to your call. That reply comes on the server's stdout, with the call's id and no method",
    )?;
    let Some(extra) = text_around(&printed, &words.texts) else {
        let is_about_this_server = log.calls == 0
            || script.habit != Habit::Polite
            || matches!(
                script.ending,
                Ending::AnswersInParts | Ending::AnswersWithSeparators
            );
        return Err(match expected {
            Expected::Answer(rule, hint) if is_about_this_server => Failure::wrong(rule, *hint),
            _ => Failure::wrong(
                "text",
                "print the result's text to stdout, whole and as it is: with no quotes around it, no escapes in it, and no spaces trimmed from it",
            ),
        });
    };
    require(
        words
            .texts
            .iter()
            .all(|text| text.is_empty() || !extra.contains(text)),
        "twice",
        "the answer is on stdout more than once. Print it once",
    )?;
    require(
        extra.trim().is_empty(),
        "only-text",
        "stdout has something beside the result's text. Print nothing for a piece that is not text, and anything of your own to stderr",
    )
}

/// All else that was printed, if the texts were, in order.
fn text_around(printed: &str, texts: &[String]) -> Option<String> {
    let mut around = String::new();
    let mut rest = printed;
    for text in texts {
        let (before, after) = rest.split_once(text.as_str())?;
        around += before;
        rest = after;
    }
    Some(around + rest)
}

fn require_patience(trial: &Trial, log: &Log, expected: &Expected) -> Verdict {
    let script = trial.scene.script;
    if script.habit == Habit::NeverSpeaks || script.ending == Ending::FallsSilent {
        let waited = trial.relay.life().ended.unwrap_or_else(Instant::now) - trial.started;
        require(
            waited >= LEAST_PATIENCE,
            "slow",
            "the client gave up on a silent server in under 5 s. It may only have been slow, so wait for 5 s",
        )?;
    }
    let may_stop_at_the_start = matches!(
        script.habit,
        Habit::NeverSpeaks | Habit::RefusesHandshake | Habit::DiesAtOnce | Habit::Stalls
    );
    let gave_up_early = matches!(expected, Expected::NoAnswer(..))
        && !may_stop_at_the_start
        && (!log.has_asked_for_list || log.has_listed_tool && log.calls == 0);
    require(
        !gave_up_early,
        "too-soon",
        "the client gave up before the server had done anything wrong",
    )
}

fn require_clean_up(trial: &Trial, log: &Log) -> Verdict {
    let life = trial.relay.life();
    require(
        life.running == 0,
        "child",
        "the client has gone, and its server is still running. On every way out, close its stdin, wait a moment, and kill it",
    )?;
    if trial.scene.script.habit != Habit::SavesItsWork {
        return Ok(());
    }
    let grace = life
        .ended
        .zip(log.last_spoke)
        .map(|(ended, spoke)| ended - spoke);
    require(
        grace >= Some(LEAST_GRACE),
        "grace",
        "the server was ended while it was saving its work. Close its stdin, and give it at least a tenth of a second to exit before any signal",
    )?;
    require(
        life.input_has_ended,
        "close-first",
        "the server was ended with its stdin still open, so it never knew to save its work. Close that first, and then wait",
    )
}

/// Stage 2 asks for a reason, from a client whose server did nothing else to it.
fn require_reason(trial: &Trial, expected: &Expected) -> Verdict {
    let script = trial.scene.script;
    let is_of_stage_2 = matches!(script.habit, Habit::Polite | Habit::RefusesHandshake)
        && matches!(script.list, List::OnePage | List::LacksTool | List::Refused)
        && matches!(
            script.ending,
            Ending::Answers | Ending::ToolFails | Ending::RefusesCall
        );
    if !is_of_stage_2 || !matches!(expected, Expected::NoAnswer(..)) {
        return Ok(());
    }
    require(
        comes_true(|| !trial.client.stderr().trim().is_empty()),
        "say-why",
        "when there is no answer, say why on stderr",
    )
}
