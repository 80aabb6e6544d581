//! Scenes: short runs of scripted peers that come back to the learner's functions for each decision.
//!
//! The peers are a program of their own, so that what they need is no weight on this crate.

use super::learner_functions::LearnerFunctions;
use super::panel::{Panel, Piece, Tone, sentence};
use super::{Lab, programs};
use crate::ipc::Peer;
use crate::ipc::scene::{Block, Cell, Decision, Play, Report, Turn};
use crate::rules::NoAnswer;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// For one turn. A scene takes a fraction of a second.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A program that plays scenes. Each starts afresh, and has ended when its cell has.
#[derive(Clone)]
pub struct Scenes {
    program: Result<PathBuf, String>,
    functions: LearnerFunctions,
    folder: PathBuf,
}

impl Lab {
    /// The scenes of one of the kit's programs, which cargo builds first.
    pub fn scenes(&self, program: &str) -> Scenes {
        Scenes {
            program: programs([program]).map(|[path]| path),
            functions: self.functions(),
            folder: self.folder().into(),
        }
    }
}

impl Scenes {
    /// A demonstration: the peers do as they would if nobody had written `function`.
    pub fn without(&self, function: &'static str) -> Scenes {
        let mut scenes = self.clone();
        scenes.functions.replaced.push((function, "switched off"));
        scenes
    }

    /// Plays a scene, and shows what happened.
    pub fn play(&self, scene: &str) -> Panel {
        self.play_with(scene, Value::Null)
    }

    /// Plays a scene that takes an input of the learner's own.
    pub fn play_with(&self, scene: &str, input: Value) -> Panel {
        let play = Play {
            scene: scene.into(),
            input,
            log: self.next_log(scene),
        };
        let mut asked = Vec::new();
        let report = match self.run(&play, &mut asked) {
            Ok(report) => report,
            Err(none) => return Panel::default().verdict(Tone::of(&none), &sentence(&none.detail)),
        };
        let asked: Vec<_> = asked.iter().map(String::as_str).collect();
        let authors = (self.functions.authors(&asked).ok()).filter(|_| !asked.is_empty());
        let all_pass = authors.as_ref().is_some_and(|own| own.failing.is_empty());
        self.record(&play, &report, all_pass);
        let mut panel = report.blocks.iter().fold(Panel::default(), draw);
        for (name, _) in &self.functions.replaced {
            if !asked.contains(name) {
                let idle = format!("`without` changed nothing: this run never asked for `{name}`.");
                panel = panel.verdict(Tone::Waiting, &idle);
            }
        }
        panel.credit(authors.as_ref())
    }

    /// Named so that a marker can tell a demonstration from a run of the learner's own functions.
    fn next_log(&self, scene: &str) -> String {
        let files = self.folder.read_dir().into_iter().flatten().flatten();
        let logs = files.filter(|file| file.path().extension().is_some_and(|end| end == "log"));
        let mut name = format!("scene-{:02}-{scene:.40}", logs.count() + 1);
        for (function, _) in &self.functions.replaced {
            name += &format!("-without-{function:.40}");
        }
        name.retain(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        name + ".log"
    }

    fn record(&self, Play { scene, input, log }: &Play, report: &Report, all_pass: bool) {
        let companion = &self.functions.companion;
        let is_own = self.functions.replaced.is_empty();
        if is_own && input.is_null() {
            companion.ran(&format!("play({scene:?})"));
        } else if is_own {
            let summary = report.blocks.iter().rev().find_map(|block| match block {
                Block::Title(text) | Block::Verdict(_, text) => Some(text),
                _ => None,
            });
            let event = json!({"kind": "trial", "function": scene, "arguments": input, "returned": summary});
            companion.record(event);
        }
        if let Some(call) = &report.called {
            companion.record(json!({
                "kind": "call",
                "log": log,
                "mode": scene,
                "tool": call.name,
                "arguments": call.args,
                "outcome": {"text": "the server ran it"},
                "functions_pass": is_own && all_pass,
            }));
        }
    }

    /// `asked` collects the functions that the scene calls for.
    fn run(&self, play: &Play, asked: &mut Vec<String>) -> Result<Report, NoAnswer> {
        let failed = |detail| NoAnswer {
            unwritten: false,
            detail,
        };
        let stopped = |why| failed(format!("the scene stopped: {why}"));
        let mut command = Command::new(self.program.clone().map_err(failed)?);
        command.arg("--scene").current_dir(&self.folder);
        let mut peer = Peer::start(command, TIMEOUT).map_err(|error| stopped(error.to_string()))?;
        let mut turn = peer.ask(play);
        // The scene runs to its end even so, and clears up after itself.
        let mut first_failure = None;
        loop {
            let (function, arguments) = match turn.map_err(stopped)? {
                Turn::Decide(function, arguments) => (function, arguments),
                Turn::Done(report) => return first_failure.map_or(report.map_err(failed), Err),
            };
            let decision: Decision<Value> = match &first_failure {
                None => self.functions.run(&function, arguments),
                Some(none) => Err(NoAnswer::clone(none)),
            }
            .map_err(|none| first_failure.insert(none).detail.clone());
            if !asked.contains(&function) {
                asked.push(function);
            }
            turn = peer.ask(&decision);
        }
    }
}

fn draw(panel: Panel, block: &Block) -> Panel {
    match block {
        Block::Title(text) => panel.block("font-weight:bold", Piece::prose(text)),
        Block::Say(text) => panel.say(text),
        Block::Verdict(is_good, text) => panel.verdict(Tone::passing(*is_good), text),
        Block::Listing(text) => panel.listing(text),
        Block::Folded(summary, text) => panel.folded(summary, text),
        Block::Drawing(rows) => {
            let toned =
                |(is_marked, row): &(bool, String)| (is_marked.then_some(Tone::Bad), row.clone());
            panel.drawing(&rows.iter().map(toned).collect::<Vec<_>>())
        }
        Block::Table(headings, rows) => {
            let piece = |cell: &Cell| match cell {
                Cell::Mark(is_good) => Piece::mark(Tone::passing(*is_good)),
                Cell::Prose(text) => Piece::prose(text),
                Cell::Code(text) => Piece::code(text),
            };
            let rows = rows.iter().map(|row| row.iter().map(piece).collect());
            let headings: Vec<_> = headings.iter().map(String::as_str).collect();
            panel.table(&headings, rows.collect())
        }
    }
}
