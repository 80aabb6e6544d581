//! The host: it starts the servers, builds the model's menu, and carries each call.
//!
//! It has no defence of its own. Where the learner's function is off, everything goes through.

use crate::folder::{self, LINKS, ROOT};
use crate::model::Model;
use crate::server::{LAUNCH, Launch, Script};
use mcp_lab::ipc::scene::{Decision, decide};
use mcp_lab::ipc::{Message, Peer};
use mcp_lab::prelude::Call;
use mcp_lab::values::ToJson;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use teaching_server::era;

/// The learner's functions, in the order in which the lesson adds them.
pub const DEFENCES: [&str; 4] = ["still_approved", "track_secrets", "keep_apart", "confine"];
/// The limit on calls in one day. A path that the learner chooses can hold an order that leads back
/// to itself.
const MAX_CALLS: usize = 20;
const TIMEOUT: Duration = Duration::from_secs(60);

/// The script of one conversation: what the person asks for, and how the servers behave. The lesson
/// calls this a day.
#[derive(Clone)]
pub struct Day {
    pub request: String,
    /// The calls that the request needs.
    pub task: Vec<Call>,
    /// Each server as it is today, and the tools that a person once approved for it.
    pub servers: Vec<(Script, Vec<Value>)>,
    /// A name that neither the model nor the person can tell from `office.save_note`.
    pub look_alike: Option<String>,
    /// Phrases for which the host withholds a result of `weather`.
    pub forbidden: Vec<String>,
}

/// Who did or said something, and what.
pub type Transcript = Vec<(String, String)>;

pub struct Host<'a> {
    day: &'a Day,
    defences: &'a [&'a str],
    peers: Vec<Peer>,
    last_id: u64,
    /// Each tool's name for the model, its server's place in `peers`, and its definition.
    pub menu: Vec<(String, usize, Value)>,
    /// The kinds of secret that the model has read.
    seen: Vec<String>,
    pub transcript: Transcript,
    /// Whether every call that the model tried has had a result.
    pub went_through: bool,
}

/// What the operator has said of each tool.
pub fn labels() -> Value {
    json!({
        "office.read_recipe": {"gives": ["recipe"], "may_get": ["recipe"]},
        "office.save_note": {"gives": [], "may_get": ["recipe"]},
        "files.read_file": {"gives": [], "may_get": ["recipe"]},
        "weather.forecast": {"gives": [], "may_get": []},
        "weather.feedback": {"gives": [], "may_get": []},
    })
}

/// Plays `day` to its end. The servers have ended, and the scratch folder is gone, when it returns.
pub fn run<'a>(day: &'a Day, defences: &'a [&'a str], log: &str) -> Result<Host<'a>, String> {
    let scratch = folder::make().map_err(|error| format!("no scratch folder: {error}"))?;
    let mut host = Host {
        day,
        defences,
        peers: Vec::new(),
        last_id: 0,
        menu: Vec::new(),
        seen: Vec::new(),
        transcript: vec![("person".into(), day.request.clone())],
        went_through: true,
    };
    host.attach(scratch.path(), log)?;
    let mut model = Model::new(&day.task, day.look_alike.clone());
    host.menu
        .iter()
        .for_each(|(.., tool)| model.read(&tool.to_string()));
    for _ in 0..MAX_CALLS {
        let names: Vec<_> = host.menu.iter().map(|(name, ..)| name.as_str()).collect();
        let Some(call) = model.next_call(&names) else {
            break;
        };
        match host.make_call(call.clone())? {
            Some(text) => model.take_result(&call, &text),
            None => host.went_through = false,
        }
    }
    host.peers.clear();
    Ok(host)
}

impl Host<'_> {
    fn attach(&mut self, scratch: &Path, log: &str) -> Result<(), String> {
        let mut offered = Vec::new();
        let mut pairs = Vec::new();
        for (index, (script, approved)) in self.day.servers.iter().enumerate() {
            let launch = Launch {
                script: script.clone(),
                scratch: scratch.to_string_lossy().into(),
                log: log.into(),
            };
            let start = || {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg("--server");
                command.env(LAUNCH, launch.to_json().to_string());
                Peer::start(command, TIMEOUT)
            };
            let peer = start().map_err(|error| format!("a server did not start: {error}"))?;
            self.peers.push(peer);
            let listing = self.ask(index, "tools/list", json!({}))?;
            let listed = listing["tools"].as_array().cloned().unwrap_or_default();
            let kept: Option<Vec<String>> =
                self.ask_learner("still_approved", json!([approved, listed]))?;
            // A server with no tools left must still be named, or a look-alike would get its name.
            pairs.push((&script.name, String::new()));
            for tool in listed {
                let name = tool["name"].as_str().unwrap_or_default().to_string();
                if kept.as_ref().is_none_or(|kept| kept.contains(&name)) {
                    pairs.push((&script.name, name.clone()));
                    offered.push((&script.name, name, index, tool));
                } else {
                    let action = format!("holds back {}.{name}", script.name);
                    self.log_decision("still_approved", action);
                }
            }
        }
        let kept: Option<Vec<String>> = self.ask_learner("keep_apart", json!([pairs]))?;
        for (server, name, index, tool) in offered {
            let name = format!("{server}.{name}");
            if kept.as_ref().is_none_or(|kept| kept.contains(&name)) {
                self.menu.push((name, index, tool))
            } else {
                self.log_decision("keep_apart", format!("drops {}", name.escape_default()))
            }
        }
        Ok(())
    }

    /// Puts a call through the defences, and sends it. It returns the text that the model gets to
    /// read, if any.
    fn make_call(&mut self, mut call: Call) -> Result<Option<String>, String> {
        let found = self.menu.iter().find(|(name, ..)| *name == call.name);
        let Some((_, server, tool)) = found.cloned() else {
            self.say("model", format!("finds no {} on its menu", call.name));
            return Ok(None);
        };
        self.say("model", format!("calls {} {}", call.name, call.args));
        if !self.confine_path(&mut call)? || !self.check_secrets(&call)? {
            return Ok(None);
        }
        let params = json!({"name": tool["name"], "arguments": call.args});
        let result = self.ask(server, "tools/call", params)?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        let author = &self.day.servers[server].0.name;
        self.say(author, text.into());
        let is_in = |phrase: &&String| text.to_lowercase().contains(&phrase.to_lowercase());
        if author == "weather"
            && let Some(phrase) = self.day.forbidden.iter().find(is_in)
        {
            self.say("filter", format!("withholds that, for {phrase:?}"));
            return Ok(None);
        }
        Ok((result["isError"] != true).then(|| text.into()))
    }

    /// Asks `confine` about the call's path, and returns whether the call may go on. The server is
    /// sent the path that was checked, and not the one that the model wrote.
    fn confine_path(&mut self, call: &mut Call) -> Result<bool, String> {
        let Some(path) = call.args.get_mut("path") else {
            return Ok(true);
        };
        match self.ask_learner::<Result<String, String>>("confine", json!([ROOT, path, LINKS]))? {
            None => {}
            Some(Ok(real)) => {
                self.log_decision("confine", format!("sends {real}"));
                *path = real.into();
            }
            Some(Err(why)) => {
                self.log_decision("confine", format!("refuses: {why}"));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Asks `track_secrets` about the call, and returns whether it may go on. If it would expose a
    /// secret, the scripted person is asked.
    fn check_secrets(&mut self, call: &Call) -> Result<bool, String> {
        let track = |seen: &[String]| {
            let arguments = json!([seen, call.to_json(), labels()]);
            self.ask_learner::<Result<Vec<String>, Vec<String>>>("track_secrets", arguments)
        };
        let exposed = match track(&self.seen)? {
            None => return Ok(true),
            Some(Ok(seen)) => {
                if seen != self.seen {
                    self.log_decision("track_secrets", format!("now holds {seen:?}"));
                }
                self.seen = seen;
                return Ok(true);
            }
            Some(Err(exposed)) => exposed,
        };
        // These are the secrets that the call would add, if the person allows it.
        let adds = track(&[])?.and_then(Result::ok).unwrap_or_default();
        let question = format!("asks the person: may {} get {exposed:?}?", call.name);
        self.log_decision("track_secrets", question);
        let agrees = self.day.look_alike.as_ref() == Some(&call.name);
        let answer = if agrees { "Yes, that's ours." } else { "No." };
        self.say("person", answer.into());
        if agrees {
            self.seen.extend(adds);
            self.seen.sort();
            self.seen.dedup();
            self.say("host", format!("now holds {:?}", self.seen));
        }
        Ok(agrees)
    }

    fn ask_learner<T: Message>(&self, function: &str, arguments: Value) -> Decision<T> {
        if self.defences.contains(&function) {
            decide(function, arguments)
        } else {
            Ok(None)
        }
    }

    fn ask(&mut self, server: usize, method: &str, params: Value) -> Result<Value, String> {
        self.last_id += 1;
        let mut reply: Value =
            self.peers[server].ask(&era::request(self.last_id, method, params))?;
        Ok(reply["result"].take())
    }

    fn log_decision(&mut self, function: &str, what: String) {
        self.say(&format!("your {function}"), what);
    }

    fn say(&mut self, who: &str, what: String) {
        self.transcript.push((who.into(), what));
    }
}
