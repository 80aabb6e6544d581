//! Unit C's cells: a [`Plan`] for a connection, and the [`Remote`] server at its other end.

mod decisions;
mod remote;
mod views;

use super::{Lab, programs};
use crate::client::{Client, ClientError, Settings};
use decisions::LearnerDecisions;
pub use decisions::Track;
pub use remote::Remote;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// The scripted server answers at once or never, so nobody need wait long for it.
const SCRIPTED_DEADLINE: Duration = Duration::from_secs(2);

/// Few enough for a diagram.
const SCRIPTED_MAX_PAGES: usize = 5;

/// A connection that has not been made yet.
#[must_use = "end a plan with `.connect()`"]
pub struct Plan {
    title: String,
    /// The program and its arguments, or why there is none.
    command: Result<Vec<std::ffi::OsString>, String>,
    /// Where a scripted server keeps its log. For any other, only a name for the record.
    log: PathBuf,
    is_scripted: bool,
    settings: Settings,
    decisions: LearnerDecisions,
}

impl Lab {
    /// The teaching server in these modes, with `word_count` allowed.
    pub fn scripted(&self, modes: &str) -> Plan {
        let (command, log) = self.server_with_log(modes);
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        Plan {
            title: format!("the scripted server, in mode `{modes}`"),
            command: Ok(words.map(Into::into).collect()),
            log,
            is_scripted: true,
            settings: Settings {
                needs_approval: vec!["place_purchase".into()],
                probe_deadline: SCRIPTED_DEADLINE,
                deadline: SCRIPTED_DEADLINE,
                max_pages: SCRIPTED_MAX_PAGES,
                ..Settings::allowing(&["word_count"])
            },
            decisions: LearnerDecisions::new(self.functions()),
        }
    }

    /// Any program that speaks MCP on stdio, then its arguments. It runs in the attempt's folder,
    /// and no tool is allowed yet.
    pub fn stranger(&self, command: &[&str]) -> Plan {
        let number = self.next_server_number();
        Plan {
            title: format!("`{}`", command.join(" ")),
            command: match command.is_empty() {
                true => Err("no program was named. Put one first in the list".into()),
                false => Ok(command.iter().map(Into::into).collect()),
            },
            log: self
                .folder()
                .join(format!("server-{number:02}-stranger.log")),
            is_scripted: false,
            settings: Settings::allowing(&[]),
            decisions: LearnerDecisions::new(self.functions()),
        }
    }

    /// The kit's `mcp-servers` with these arguments, as a [`Lab::stranger`]. Cargo builds it first.
    pub fn kit_server(&self, arguments: &[&str]) -> Plan {
        self.companion.ran("lab.kit_server");
        let mut plan = self.stranger(&[&["mcp-servers"], arguments].concat());
        plan.command = plan.command.and_then(|mut command| {
            let [servers] = programs(["mcp-servers"])?;
            command[0] = servers.into();
            Ok(command)
        });
        plan
    }
}

impl Plan {
    /// Replaces the operator's list of tools.
    pub fn allow(mut self, tools: &[&str]) -> Plan {
        self.settings.allowed = owned(tools);
        self
    }

    /// Replaces the list of tools whose every call needs a person's approval.
    pub fn ask_before(mut self, tools: &[&str]) -> Plan {
        self.settings.needs_approval = owned(tools);
        self
    }

    /// The client's modern revisions, most wanted first. With none, it sends no probe.
    pub fn speaking(mut self, versions: &[&str]) -> Plan {
        self.settings.modern_versions = owned(versions);
        self
    }

    /// Runs only these of the learner's Unit C functions, and supplied versions of the others.
    pub fn only_my(mut self, functions: &[&str]) -> Plan {
        self.decisions.keep_only(owned(functions));
        self
    }

    /// A demonstration: `track` is this stand-in, and the unit's other functions are supplied.
    pub fn tracked_by(mut self, stand_in: Track) -> Plan {
        self.decisions.stand_in = Some(stand_in);
        self.only_my(&[])
    }

    /// Starts the server, chooses the era, and fetches the tools.
    pub fn connect(self) -> Remote {
        let client = self.launch();
        Remote::open(self, client)
    }

    fn launch(&self) -> Result<Client, ClientError> {
        self.decisions
            .authors(&self.settings)
            .map_err(ClientError::Unusable)?;
        let words = self.command.clone().map_err(ClientError::Unusable)?;
        let folder = self.log.with_file_name("");
        let command = move || {
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).current_dir(&folder);
            command
        };
        let rules = self.decisions.functions.clone();
        let decisions = self.decisions.clone();
        Client::launch(
            command,
            Box::new(rules),
            Box::new(decisions),
            self.settings.clone(),
        )
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}
