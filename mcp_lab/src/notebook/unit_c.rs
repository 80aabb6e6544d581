//! Unit C's cells, which use the tolerant client.
//!
//! A cell starts with a [`Plan`], which says which server to start and how to treat it. Its
//! `connect` method returns a [`Remote`], through which the cell calls the server's tools.

mod decisions;
mod remote;
mod views;

use super::{Lab, build_programs};
use crate::client::{Client, ClientError, Settings};
use decisions::LearnerDecisions;
pub use decisions::Track;
pub use remote::Remote;
use std::path::PathBuf;
use std::time::Duration;

/// The scripted server answers at once or never, so nobody need wait long for it.
const SCRIPTED_DEADLINE: Duration = Duration::from_secs(2);

/// Few enough for a diagram.
const SCRIPTED_MAX_PAGES: usize = 5;

/// The settings of a connection that has not been made yet.
#[must_use = "end a plan with `.connect()`"]
pub struct Plan {
    title: String,
    /// The program and its arguments, or why there is none.
    command: Result<Vec<std::ffi::OsString>, String>,
    /// The file in which a scripted server keeps its log. For any other server, this is only a name
    /// for the evidence.
    log: PathBuf,
    is_scripted: bool,
    settings: Settings,
    decisions: LearnerDecisions,
}

impl Lab {
    /// Plans a connection to the teaching server in these modes, with `word_count` allowed.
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

    /// Plans a connection to any program that speaks MCP on stdio. `command` is the program and its
    /// arguments. It will run in the attempt's folder, and no tool is allowed yet.
    pub fn stranger(&self, command: &[&str]) -> Plan {
        let number = self.next_server_number();
        Plan {
            title: format!("`{}`", command.join(" ")),
            command: if command.is_empty() {
                Err("no program was named. Put one first in the list".into())
            } else {
                Ok(command.iter().map(Into::into).collect())
            },
            log: self
                .folder()
                .join(format!("server-{number:02}-stranger.log")),
            is_scripted: false,
            settings: Settings::allowing(&[]),
            decisions: LearnerDecisions::new(self.functions()),
        }
    }

    /// Has cargo build the kit's `mcp-servers`, and plans a connection to it as [`Lab::stranger`]
    /// does.
    pub fn kit_server(&self, arguments: &[&str]) -> Plan {
        self.companion.ran("lab.kit_server");
        let mut plan = self.stranger(&[&["mcp-servers"], arguments].concat());
        plan.command = plan.command.and_then(|mut command| {
            let [servers] = build_programs(["mcp-servers"])?;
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

    /// Sets the client's modern revisions, with the most wanted first. With none, it sends no
    /// probe.
    pub fn speaking(mut self, versions: &[&str]) -> Plan {
        self.settings.modern_versions = owned(versions);
        self
    }

    /// Runs only these of the learner's Unit C functions, and supplied versions of the others.
    pub fn only_my(mut self, functions: &[&str]) -> Plan {
        self.decisions.keep_only(owned(functions));
        self
    }

    /// Runs `stand_in` in place of `track`, and the supplied versions of the unit's other
    /// functions. This is for a demonstration.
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
            let mut command = crate::os::command(&words[0]);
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
