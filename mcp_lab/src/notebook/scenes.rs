//! Plays scenes. A *scene* is a short run of clients and servers that stops at each decision and
//! asks the learner's function.
//!
//! The clients and servers are in a program of their own, so the kernel never compiles what they
//! need, such as an HTTP stack or the MCP SDK. `ipc::scene` has the messages to and from that
//! program.

use super::learner_functions::LearnerFunctions;
use super::panel::{Panel, Piece, Tone, sentence};
use super::{Lab, build_programs};
use crate::ipc::Peer;
use crate::ipc::scene::{Block, Cell, Decision, Play, Report, Turn};
use crate::rules::NoAnswer;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// How long the program may take over one turn. A scene takes a fraction of a second, but this is
/// longer than a program waits for its own servers, so that its message about them gets through.
const TIMEOUT: Duration = Duration::from_secs(150);

/// A program that plays scenes. Each scene starts a new process, which has ended when the cell
/// ends.
#[derive(Clone)]
pub struct Scenes {
    program: Result<PathBuf, String>,
    pub(super) functions: LearnerFunctions,
    folder: PathBuf,
}

/// One run of a scene.
pub(super) struct Played {
    /// The program's report, or the reason why there is none.
    pub report: Result<Report, String>,
    /// The learner's functions that the scene asked for.
    asked: Vec<String>,
    /// Those of them that gave no answer, in the order in which they failed.
    failures: Vec<(String, NoAnswer)>,
}

impl Lab {
    /// Has cargo build one of the kit's programs, and returns its scenes.
    pub fn scenes(&self, program: &str) -> Scenes {
        self.scenes_of(build_programs([program]).map(|[path]| path))
    }

    /// The scenes of a program that is built already, or that could not be built for this reason.
    pub(super) fn scenes_of(&self, program: Result<PathBuf, String>) -> Scenes {
        Scenes {
            program,
            functions: self.functions(),
            folder: self.folder().into(),
        }
    }
}

impl Scenes {
    /// Switches one of the learner's functions off, to show what would happen if nobody had written
    /// it. Such a run does not count as evidence.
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
        let played = self.run(&play);
        if let Some((_, none)) = played.failures.first() {
            return Panel::default().verdict(Tone::of(none), &sentence(&none.detail));
        }
        let report = match played.report {
            Ok(report) => report,
            Err(why) => return Panel::default().verdict(Tone::Bad, &sentence(&why)),
        };
        let asked: Vec<_> = played.asked.iter().map(String::as_str).collect();
        let authors = self
            .functions
            .authors(&asked)
            .ok()
            .filter(|_| !asked.is_empty());
        let all_pass = authors.as_ref().is_some_and(|own| own.failing.is_empty());
        self.record(&play, &report, all_pass);
        let mut panel = draw_blocks(&report.blocks);
        for (name, _) in &self.functions.replaced {
            if !asked.contains(name) {
                let idle = format!("`without` changed nothing: this run never asked for `{name}`.");
                panel = panel.verdict(Tone::Waiting, &idle);
            }
        }
        panel.credit(authors.as_ref())
    }

    /// The name of the scene's log. It names any function that is switched off, so that a marker
    /// can tell a demonstration from a run of the learner's own functions.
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
        for call in &report.calls {
            companion.record(json!({
                "kind": "call",
                "log": log,
                "mode": scene,
                "tool": call.tool,
                "arguments": call.arguments,
                "outcome": outcome_json(&call.outcome),
                "functions_pass": is_own && all_pass,
            }));
        }
    }

    /// Starts the program, and runs the learner's functions for it until it sends its report.
    pub(super) fn run(&self, play: &Play) -> Played {
        let mut asked = Vec::new();
        let mut failures: Vec<(String, NoAnswer)> = Vec::new();
        let report = self.converse(play, |function, arguments| {
            if !asked.contains(&function) {
                asked.push(function.clone());
            }
            // A function that has failed is not run again, since it may have an endless loop. The
            // scene still runs to its end, so that it can clear up after itself.
            if let Some((_, none)) = failures.iter().find(|(name, _)| *name == function) {
                return Err(none.detail.clone());
            }
            self.functions.run(&function, arguments).map_err(|none| {
                failures.push((function, none.clone()));
                none.detail
            })
        });
        Played {
            report,
            asked,
            failures,
        }
    }

    /// Exchanges messages with the program. `decide` answers each of its requests for a decision.
    fn converse(
        &self,
        play: &Play,
        mut decide: impl FnMut(String, Value) -> Decision<Value>,
    ) -> Result<Report, String> {
        let stopped = |why| format!("the scene stopped: {why}");
        let mut command = Command::new(self.program.clone()?);
        command.arg("--scene").current_dir(&self.folder);
        let mut peer = Peer::start(command, TIMEOUT).map_err(|error| stopped(error.to_string()))?;
        let mut turn = peer.ask(play);
        loop {
            match turn.map_err(stopped)? {
                Turn::Decide(function, arguments) => turn = peer.ask(&decide(function, arguments)),
                Turn::Done(report) => return report,
            }
        }
    }
}

/// The `outcome` of a `call` event in `events.jsonl`.
pub(super) fn outcome_json(outcome: &Result<String, String>) -> Value {
    match outcome {
        Ok(text) => json!({"text": text}),
        Err(why) => json!({"error": why}),
    }
}

/// A panel that shows the blocks of a scene's report.
pub(super) fn draw_blocks(blocks: &[Block]) -> Panel {
    blocks.iter().fold(Panel::default(), draw)
}

fn draw(panel: Panel, block: &Block) -> Panel {
    match block {
        Block::Title(text) => panel.block("font-weight:bold", Piece::prose(text)),
        Block::Say(text) => panel.say(text),
        Block::Verdict(is_good, text) => panel.verdict(Tone::passing(*is_good), text),
        Block::Listing(text) => panel.listing(text),
        Block::Folded(summary, text) => panel.folded(summary, text),
        Block::Request {
            summary,
            label,
            text,
        } => panel.block("font-weight:bold", Piece::code(summary)).block(
            "margin-left:2em",
            Piece::prose(label).then(Piece::code(text)),
        ),
        Block::Diagram(diagram) => panel.diagram(diagram),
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
