//! Runs the client against each script.

use super::inputs::Inputs;
use super::peer::Scenario;
use super::relay::Relay;
use super::script::{Ending, Expected, Script};
use super::server::serve;
use super::verdict::verdict;
use mcp_lab::driver::{self, Failure, Program};
use mcp_lab::transport::Transport;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// The lesson's page allows 15 s. One more second allows for a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(16);
/// How long a client may take to start the server. On a busy machine, several copies of a client
/// can be slow to load an SDK.
const TIME_TO_START: Duration = Duration::from_secs(30);
const MAX_PRINTED_BYTES: usize = 4 << 20;

pub struct Trial {
    pub scenario: Arc<Scenario>,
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

/// Runs the client against all the scripts at once, so that their waits overlap. The first script
/// that fails is reported.
pub fn run<const N: usize>(scripts: [Script; N]) -> Result<(), Failure> {
    // A file that appears while a client is running counts towards that client's limit on disk
    // space. So every relay that may be needed is placed before the first client starts.
    let polite_servers = place(&polite_scripts());
    let Some((failed, failure)) = first_failure(place(&scripts))? else {
        return Ok(());
    };
    // A client that fails with a polite server too has some other fault, so that is named.
    if failed.blames_the_script(&failure)
        && let Some((polite, other_failure)) = first_failure(polite_servers)?
    {
        drop(failed);
        drop(polite);
        return Err(other_failure);
    }
    Err(failure)
}

/// Sets up a server for each script.
fn place(scripts: &[Script]) -> Vec<(Arc<Scenario>, Relay)> {
    let folder = driver::folder();
    let places = scripts.iter().copied().zip(0..).map(|(script, number)| {
        let scenario = Arc::new(Scenario {
            script,
            inputs: Inputs::draw(script, number),
            log: Default::default(),
        });
        let own = scenario.clone();
        let relay = Relay::place(&folder, move |input, output| serve(&own, input, output));
        (scenario, relay.expect("cannot set up the scripted server"))
    });
    places.collect()
}

/// Starts a client for each server. The trial that fails is returned unclosed, because the client
/// that is closed last is the one whose stderr is shown.
fn first_failure(places: Vec<(Arc<Scenario>, Relay)>) -> Result<Option<(Trial, Failure)>, Failure> {
    let mut trials = Vec::new();
    for (scenario, relay) in places {
        let program = relay.program.to_string_lossy();
        let arguments = scenario.inputs.arguments.to_string();
        let started = Instant::now();
        let client = Program::start(&[&program, &scenario.inputs.tool, &arguments], &[])?;
        trials.push(Trial {
            scenario,
            relay,
            client,
            printed: Vec::new(),
            status: None,
            started,
        });
    }
    for index in 0..trials.len() {
        while !trials[index].has_ended() {
            trials.iter_mut().for_each(Trial::poll);
        }
        if let Err(failure) = verdict(&trials[index]) {
            return Ok(Some((trials.remove(index), failure)));
        }
    }
    Ok(None)
}

impl Trial {
    /// Whether the failure's hint assumes that this server's unusual behaviour was the cause.
    fn blames_the_script(&self, failure: &Failure) -> bool {
        let script = self.scenario.script;
        match script.expected(self.scenario.log().is_new_era) {
            _ if polite_scripts().contains(&script) => false,
            Expected::Answer(rule, _) | Expected::NoAnswer(rule, _) => failure.rule == rule,
            Expected::Either => false,
        }
    }

    fn poll(&mut self) {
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
        match self.scenario.log().first_start {
            Some(start) => start.elapsed() > TIME_LIMIT,
            None => self.started.elapsed() > TIME_TO_START,
        }
    }

    fn has_ended(&self) -> bool {
        self.status.is_some() || self.is_late() || self.scenario.log().fault.is_some()
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.scenario.log().is_over = true;
    }
}
