//! Judges a run that has ended: the wire, the output, the exit status and the clean-up together.
//!
//! A busy machine can only make a client slower. So the clock is used to prove that one didn't
//! wait, with each time taken early at its start and late at its end.

use super::peer::Log;
use super::script::{Behaviour, Ending, Expected, List};
use super::trial::{Trial, polite_scripts};
use mcp_lab::driver::{Failure, Status, require};
use mcp_lab::transport::Transport;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long to wait for a server to act on the end of its input or on a signal, and for stderr to
/// reach the grader.
const TIME_TO_SETTLE: Duration = Duration::from_secs(2);
/// The lesson's page asks for a wait of 5 s. A coarse timer may make that a little shorter.
const MIN_WAIT_FOR_REPLY: Duration = Duration::from_millis(4_900);
/// The page gives a server a tenth of a second to exit by itself. A coarse timer may shorten that
/// too.
const MIN_WAIT_FOR_EXIT: Duration = Duration::from_millis(90);

type Verdict = Result<(), Failure>;

pub fn verdict(trial: &Trial) -> Verdict {
    if trial.status.is_some() {
        wait_until(|| trial.relay.state().running == 0);
    }
    let mut log = trial.scenario.log();
    if let Some(fault) = log.fault.take() {
        return Err(fault);
    }
    require_started(trial, &log)?;
    let expected = trial.scenario.script.expected(log.is_new_era);
    require_outcome(trial, &log, &expected)
        .and_then(|()| require_long_enough_wait(trial, &log, &expected))
        .and_then(|()| require_clean_up(trial, &log))
        .and_then(|()| require_reason(trial, &expected))
        .map_err(|failure| failure.shown_by(&log.lines))
}

fn wait_until(holds: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + TIME_TO_SETTLE;
    while !holds() && Instant::now() < deadline {
        sleep(Duration::from_millis(2));
    }
    holds()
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
        .first_read
        .is_some_and(|heard| heard - trial.started < MIN_WAIT_FOR_REPLY || log.has_asked_for_list);
    require(
        was_heard
            || trial.status == Some(0)
            || trial.scenario.script.behaviour != Behaviour::Polite,
        "flush",
        "no message reached the server in time. End each one with a newline, and flush the pipe",
    )?;
    let printed = String::from_utf8_lossy(&trial.printed).replace("\r\n", "\n");
    let is_only_left_to_exit = polite_scripts().contains(&trial.scenario.script)
        && text_around(&printed, &trial.scenario.inputs.texts).is_some();
    match (trial.status, expected) {
        (None, Expected::Answer(rule, _)) if is_only_left_to_exit => Err(Failure::new(
            Status::TimedOut,
            rule,
            "the text was printed, but the client was still running after 15 s. Close the server's stdin once you have the answer, since the server runs until you do",
        )),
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
    let script = trial.scenario.script;
    let inputs = &trial.scenario.inputs;
    let printed = String::from_utf8_lossy(&trial.printed).replace("\r\n", "\n");
    require(
        !printed.contains(&inputs.decoy),
        "decoy",
        "the output has text from a message that is not the reply to your call. That reply comes on the server's stdout, with the call's id and no method",
    )?;
    let Some(extra) = text_around(&printed, &inputs.texts) else {
        let is_about_this_server = log.calls == 0
            || script.behaviour != Behaviour::Polite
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
        inputs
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

/// If all the texts were printed, in order, returns everything else that was printed.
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

fn require_long_enough_wait(trial: &Trial, log: &Log, expected: &Expected) -> Verdict {
    let script = trial.scenario.script;
    if script.behaviour == Behaviour::NeverSpeaks || script.ending == Ending::FallsSilent {
        let waited = trial.relay.state().ended.unwrap_or_else(Instant::now) - trial.started;
        require(
            waited >= MIN_WAIT_FOR_REPLY,
            "slow",
            "the client gave up on a silent server in under 5 s. It may only have been slow, so wait for 5 s",
        )?;
    }
    let may_stop_at_the_start = matches!(
        script.behaviour,
        Behaviour::NeverSpeaks
            | Behaviour::RefusesHandshake
            | Behaviour::DiesAtOnce
            | Behaviour::Stalls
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
    let state = trial.relay.state();
    require(
        state.running == 0,
        "child",
        "the client has gone, and its server is still running. On every way out, close its stdin, wait a moment, and kill it",
    )?;
    if trial.scenario.script.behaviour != Behaviour::SavesItsWork {
        return Ok(());
    }
    let grace = state
        .ended
        .zip(log.last_write)
        .map(|(ended, spoke)| ended - spoke);
    require(
        grace >= Some(MIN_WAIT_FOR_EXIT),
        "grace",
        "the server was ended while it was saving its work. Close its stdin, and give it at least a tenth of a second to exit before any signal",
    )?;
    require(
        state.input_has_ended,
        "close-first",
        "the server was ended with its stdin still open, so it never knew to save its work. Close that first, and then wait",
    )
}

/// Requires a reason on stderr, as stage 2 asks. This applies only to the scripts of that stage,
/// where the server does nothing else that is unusual.
fn require_reason(trial: &Trial, expected: &Expected) -> Verdict {
    let script = trial.scenario.script;
    let is_of_stage_2 = matches!(
        script.behaviour,
        Behaviour::Polite | Behaviour::RefusesHandshake
    ) && matches!(script.list, List::OnePage | List::LacksTool | List::Refused)
        && matches!(
            script.ending,
            Ending::Answers | Ending::ToolFails | Ending::RefusesCall
        );
    if !is_of_stage_2 || !matches!(expected, Expected::NoAnswer(..)) {
        return Ok(());
    }
    require(
        wait_until(|| !trial.client.stderr().trim().is_empty()),
        "say-why",
        "when there is no answer, say why on stderr",
    )
}
