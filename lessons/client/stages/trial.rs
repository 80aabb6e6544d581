//! Runs the client against each script, and judges the wire, the output and the exit status together.

use super::peer::Scene;
use super::relay::Relay;
use super::script::{Ending, Expected, Habit, Script, Words};
use super::server::serve;
use mcp_lab::driver::{self, Failure, Program, Status};
use mcp_lab::transport::Transport;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// The contract's 15 s, and one for a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(16);
/// For a server to act on the end of its input, or on a signal.
const TIME_TO_DIE: Duration = Duration::from_secs(2);
const MAX_PRINTED_BYTES: usize = 4 << 20;

struct Trial {
    scene: Arc<Scene>,
    relay: Relay,
    client: Program,
    printed: Vec<u8>,
    status: Option<i32>,
    started: Instant,
}

/// Side by side, so that the waits of a stage overlap. The first script that fails is reported.
pub fn run<const N: usize>(scripts: [Script; N]) -> Result<(), Failure> {
    let folder = driver::folder();
    let places = Vec::from_iter(scripts.into_iter().zip(0..).map(|(script, number)| {
        let scene = Arc::new(Scene {
            script,
            words: Words::draw(script, number),
            log: Default::default(),
        });
        let own = scene.clone();
        let relay = Relay::place(&folder, move |input, output| serve(&own, input, output));
        (scene, relay.expect("cannot set up the scripted server"))
    }));
    let mut trials = Vec::new();
    for (scene, relay) in places {
        let words = [
            &*relay.program.to_string_lossy(),
            &scene.words.tool,
            &scene.words.arguments.to_string(),
        ]
        .map(String::from);
        let client = Program::start(&words.each_ref().map(String::as_str), &[])?;
        trials.push(Trial {
            scene,
            relay,
            client,
            printed: Vec::new(),
            status: None,
            started: Instant::now(),
        });
    }
    for index in 0..N {
        while !trials[index].has_ended() {
            trials.iter_mut().for_each(Trial::look);
        }
        if let Err(failure) = trials[index].verdict() {
            // The client that is closed last is the one whose stderr is shown.
            let failed = trials.remove(index);
            drop((trials, failed));
            return Err(failure);
        }
    }
    Ok(())
}

impl Trial {
    fn look(&mut self) {
        if self.status.is_none() {
            self.status = self.client.exit_status();
            // Once it has ended, all that it printed is in the pipe.
            let wait = Duration::from_millis(if self.status.is_some() { 50 } else { 2 });
            while self.printed.len() < MAX_PRINTED_BYTES {
                match self.client.read(Instant::now() + wait) {
                    Ok(bytes) if !self.is_late() => self.printed.extend(bytes),
                    _ => break,
                }
            }
            sleep(Duration::from_millis(1));
        }
    }

    /// The clock starts again with the server, since a busy machine can take seconds to start a client.
    fn is_late(&self) -> bool {
        self.scene
            .log()
            .first_start
            .unwrap_or(self.started)
            .elapsed()
            > TIME_LIMIT
    }

    fn has_ended(&self) -> bool {
        self.status.is_some() || self.is_late() || self.scene.log().fault.is_some()
    }

    fn verdict(&self) -> Result<(), Failure> {
        let deadline = Instant::now() + TIME_TO_DIE;
        while self.status.is_some() && self.relay.is_running() && Instant::now() < deadline {
            sleep(Duration::from_millis(2));
        }
        let (Scene { script, words, .. }, mut log) = (&*self.scene, self.scene.log());
        if let Some(fault) = log.fault.take() {
            return Err(fault);
        }
        let fail =
            |status, rule, hint: &str| Err(Failure::new(status, rule, hint).shown_by(&log.lines));
        let expected = script.expected(log.is_new_era);
        let printed = String::from_utf8_lossy(&self.printed).replace("\r\n", "\n");
        let crash = self
            .client
            .crash("the client stopped before it started the server");
        match (self.status, &expected) {
            _ if crash.status == Status::NotWritten => return Err(crash),
            (Some(0), _) if log.first_start.is_none() => {
                return fail(
                    Status::NotWritten,
                    "starts",
                    "the client never started SERVER, its first argument",
                );
            }
            (Some(_), _) if log.first_start.is_none() => return Err(crash),
            (None | Some(1..), _) if !log.has_heard && script.habit == Habit::Polite => {
                return fail(
                    Status::Wrong,
                    "flush",
                    "no message ever reached the server. End each one with a newline, and flush the pipe",
                );
            }
            (None, Expected::Answer(rule, hint) | Expected::NoAnswer(rule, hint)) => {
                return fail(
                    Status::TimedOut,
                    rule,
                    &format!("still running after 15 s: {hint}"),
                );
            }
            (None, Expected::Either) => {
                return fail(Status::TimedOut, "time", "still running after 15 s");
            }
            (Some(0), Expected::NoAnswer(rule, hint)) => return fail(Status::Wrong, rule, hint),
            (Some(0), _) if printed.contains(&words.decoy) => {
                let hint = "the output has text from a message that is not the reply to your call. Go by the id";
                return fail(Status::Wrong, "decoy", hint);
            }
            (Some(0), Expected::Answer(rule, hint)) if log.calls == 0 => {
                return fail(Status::Wrong, rule, hint);
            }
            (Some(0), _) if !has_in_order(&printed, &words.texts) => {
                let as_it_is = (
                    "text",
                    "print the result's text to stdout, whole and as it is: with no quotes around it, and no escapes in it",
                );
                let (rule, hint) = match expected {
                    Expected::Answer(rule, hint)
                        if script.ending == Ending::AnswersInParts
                            || script.habit != Habit::Polite =>
                    {
                        (rule, hint)
                    }
                    _ => as_it_is,
                };
                return fail(Status::Wrong, rule, hint);
            }
            (Some(1.. | ..0), Expected::Answer(rule, hint)) => {
                return fail(Status::Wrong, rule, hint);
            }
            _ => {}
        }
        let gave_up_early = matches!(expected, Expected::NoAnswer(..))
            && script.habit != Habit::NeverSpeaks
            && (!log.has_asked_for_list || log.has_listed_tool && log.calls == 0);
        if gave_up_early {
            return fail(
                Status::Wrong,
                "too-soon",
                "the client gave up before the server had done anything wrong",
            );
        } else if self.relay.is_running() {
            return fail(
                Status::Wrong,
                "child",
                "the client has gone, and its server is still running. On every way out, close its stdin, wait a moment, and kill it",
            );
        }
        Ok(())
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.scene.log().is_over = true;
    }
}

fn has_in_order(printed: &str, texts: &[String]) -> bool {
    texts
        .iter()
        .try_fold(printed, |rest, text| {
            Some(rest.split_once(text.as_str())?.1)
        })
        .is_some()
}
