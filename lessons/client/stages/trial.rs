//! Runs the client against each script.

use super::peer::Scene;
use super::relay::Relay;
use super::script::{Ending, Expected, Script};
use super::server::serve;
use super::verdict::verdict;
use super::words::Words;
use mcp_lab::driver::{self, Failure, Program};
use mcp_lab::transport::Transport;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// The contract's 15 s, and one for a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(16);
/// To start the server. On a busy machine, several copies of a client can be slow to load an SDK.
const TIME_TO_START: Duration = Duration::from_secs(30);
const MAX_PRINTED_BYTES: usize = 4 << 20;

pub struct Trial {
    pub scene: Arc<Scene>,
    pub relay: Relay,
    pub client: Program,
    pub printed: Vec<u8>,
    pub status: Option<i32>,
    /// Just before the client was started.
    pub started: Instant,
}

/// Stage 1's servers, which differ in where they list the tool.
pub fn polite_scripts() -> [Script; 2] {
    [Script::ending(Ending::Answers); 2]
}

/// Side by side, so that the waits of a stage overlap. The first script that fails is reported.
pub fn run<const N: usize>(scripts: [Script; N]) -> Result<(), Failure> {
    let folder = driver::folder();
    let places = scripts.into_iter().zip(0..).map(|(script, number)| {
        let scene = Arc::new(Scene {
            script,
            words: Words::draw(script, number),
            log: Default::default(),
        });
        let own = scene.clone();
        let relay = Relay::place(&folder, move |input, output| serve(&own, input, output));
        (scene, relay.expect("cannot set up the scripted server"))
    });
    let places: Vec<_> = places.collect();
    let mut trials = Vec::new();
    for (scene, relay) in places {
        let words = [
            &*relay.program.to_string_lossy(),
            &scene.words.tool,
            &scene.words.arguments.to_string(),
        ]
        .map(String::from);
        let started = Instant::now();
        let client = Program::start(&words.each_ref().map(String::as_str), &[])?;
        trials.push(Trial {
            scene,
            relay,
            client,
            printed: Vec::new(),
            status: None,
            started,
        });
    }
    for index in 0..N {
        while !trials[index].has_ended() {
            trials.iter_mut().for_each(Trial::look);
        }
        if let Err(failure) = verdict(&trials[index]) {
            // The client that is closed last is the one whose stderr is shown.
            let failed = trials.remove(index);
            drop(trials);
            if failed.blames_the_script(&failure) {
                // A client that fails with a polite server too has some other fault, so that is named.
                run(polite_scripts())?;
            }
            return Err(failure);
        }
    }
    Ok(())
}

impl Trial {
    /// Whether the hint takes what is unusual about this server for the cause.
    fn blames_the_script(&self, failure: &Failure) -> bool {
        let script = self.scene.script;
        match script.expected(self.scene.log().is_new_era) {
            _ if polite_scripts().contains(&script) => false,
            Expected::Answer(rule, _) | Expected::NoAnswer(rule, _) => failure.rule == rule,
            Expected::Either => false,
        }
    }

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
        match self.scene.log().first_start {
            Some(start) => start.elapsed() > TIME_LIMIT,
            None => self.started.elapsed() > TIME_TO_START,
        }
    }

    fn has_ended(&self) -> bool {
        self.status.is_some() || self.is_late() || self.scene.log().fault.is_some()
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.scene.log().is_over = true;
    }
}
