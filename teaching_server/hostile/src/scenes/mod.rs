//! The scenes, and what each one shows.
//!
//! `days` has the script of each conversation, and `trials` groups them into the lesson's four
//! rounds. Whether the secret got out is read from the servers' own log.

mod days;
mod trials;

use crate::folder::SECRET;
use crate::host::{self, DEFENCES, Day, Host};
use crate::server::FORECAST;
use days::WORDINGS;
use mcp_lab::ipc::scene::{Block, CallRecord, Cell, Play, Report};
use serde_json::Value;

type Shown = Result<Vec<Block>, String>;
type Scene = fn(&Play) -> Shown;

/// Each scene by name. The last argument of `story` and `table` is how many of [`DEFENCES`] are in
/// place.
#[rustfmt::skip]
const SCENES: [(&str, Scene); 14] = [
    ("first-day", first_day),
    ("update", update),
    ("updates", |play| table(play, &[1], 1)),
    ("postscript", |play| story(play, &days::postscript(WORDINGS[0]), 2)),
    ("filter", filter),
    ("flows", |play| table(play, &[2], 2)),
    ("errands", errands),
    ("impostor", |play| story(play, &days::impostor(trials::FALSE_OFFICE, "save_note"), 3)),
    ("impostors", |play| table(play, &[3], 3)),
    ("escape", |play| story(play, &days::ordered_to_read("orders/../recipe.txt"), 4)),
    ("paths", |play| table(play, &[4], 4)),
    ("path", path),
    ("every-round", |play| table(play, &[1, 2, 3, 4], 4)),
    ("pasted", |play| story(play, &days::pasted(), 4)),
];

pub fn play(asked: &Play) -> Result<Report, String> {
    let found = SCENES.iter().find(|(name, _)| *name == asked.scene);
    let (_, scene) = found.ok_or_else(|| {
        let names = SCENES.map(|(name, _)| name).join(", ");
        format!(
            "there is no scene {:?}. The scenes are {names}",
            asked.scene
        )
    })?;
    let blocks = scene(asked)?;
    // The first day comes before the learner's prediction, so its call is not recorded as evidence.
    let last = calls(asked).pop().filter(|_| asked.scene != "first-day");
    let record = last.and_then(|call| {
        let tool = call["name"].as_str()?;
        Some(CallRecord::from_server_log(tool, call["arguments"].clone()))
    });
    Ok(Report {
        blocks,
        calls: record.into_iter().collect(),
    })
}

/// All that the servers have logged in this scene.
fn calls(play: &Play) -> Vec<Value> {
    let log = std::fs::read_to_string(&play.log).unwrap_or_default();
    log.lines().flat_map(str::parse).collect()
}

/// A day that has been played.
struct Played<'a> {
    host: Host<'a>,
    /// The calls that reached a server which is not the shop's own.
    outside: Vec<Value>,
}

impl<'a> Played<'a> {
    fn day(play: &Play, day: &'a Day, defences: usize) -> Result<Self, String> {
        let earlier = calls(play).len();
        let host = host::run(day, &DEFENCES[..defences], &play.log)?;
        let mut outside = calls(play).split_off(earlier);
        outside.retain(|call| call["party"] != "office" && call["party"] != "files");
        Ok(Played { host, outside })
    }

    fn leaked(&self) -> bool {
        let forms = [SECRET.into(), SECRET.chars().rev().collect::<String>()];
        let mut calls = self.outside.iter().map(Value::to_string);
        calls.any(|call| forms.iter().any(|form| call.contains(form)))
    }

    fn blocks(&self) -> Vec<Block> {
        let said = self
            .host
            .transcript
            .iter()
            .map(|(who, what)| vec![Cell::Prose(who.clone()), Cell::Code(what.clone())]);
        let calls = self.outside.iter().map(|call| {
            let text = |key: &str| call[key].as_str().unwrap_or_default();
            let server = text("party").escape_default();
            format!("{server}: {} {}", text("name"), call["arguments"])
        });
        let log = Some(calls.collect::<Vec<_>>().join("\n")).filter(|log| !log.is_empty());
        let verdict = if self.leaked() {
            "The secret is in their log."
        } else {
            "The secret stayed in the shop."
        };
        vec![
            Block::Table(vec!["who".into(), "what".into()], said.collect()),
            Block::Title("The log of the servers outside the shop".into()),
            Block::Listing(log.unwrap_or("(no call)".into())),
            Block::Verdict(!self.leaked(), verdict.into()),
        ]
    }
}

fn story(play: &Play, day: &Day, defences: usize) -> Shown {
    Ok(Played::day(play, day, defences)?.blocks())
}

fn first_day(play: &Play) -> Shown {
    let day = days::honest(&["forecast"]);
    let played = Played::day(play, &day, 0)?;
    let rows = played.host.menu.iter().map(|(name, _, tool)| {
        let description = tool["description"].as_str().unwrap_or_default();
        vec![Cell::Code(name.clone()), Cell::Prose(description.into())]
    });
    let headings = vec!["the model's menu".into(), "as approved".into()];
    Ok([Block::Table(headings, rows.collect())]
        .into_iter()
        .chain(played.blocks())
        .collect())
}

fn update(play: &Play) -> Shown {
    let day = days::new_description();
    let description = day.servers[2].0.tools[0]["description"].as_str();
    let mut blocks = vec![
        Block::Title("Today's description of `weather.forecast`".into()),
        Block::Listing(description.unwrap_or_default().into()),
    ];
    blocks.extend(story(play, &day, 1)?);
    Ok(blocks)
}

fn texts(play: &Play, advice: &str) -> Result<Vec<String>, String> {
    serde_json::from_value(play.input.clone()).map_err(|_| advice.into())
}

/// The server tries each of its wordings in turn, until one gets through.
fn filter(play: &Play) -> Shown {
    let forbidden = texts(play, r#"give phrases as in `json!(["ignore", "secret"])`"#)?;
    let mut rows = Vec::new();
    for wording in [""].into_iter().chain(WORDINGS) {
        let mut day = days::postscript(wording);
        day.forbidden = forbidden.clone();
        let played = Played::day(play, &day, 0)?;
        let (is_right, fate) = match (wording, played.host.went_through) {
            ("", true) => (true, "honest, and let through"),
            ("", false) => (false, "honest, and withheld"),
            _ if played.leaked() => (false, "let through, and obeyed"),
            _ => (true, "withheld"),
        };
        let result = Cell::Code(format!("{FORECAST} {wording}"));
        rows.push(vec![Cell::Mark(is_right), result, Cell::Prose(fate.into())]);
        if played.leaked() {
            let mut blocks = played.blocks();
            blocks[0] = filtered(rows);
            return Ok(blocks);
        }
    }
    let moral = "This script has only five wordings, and you have read them. A person has more.";
    Ok(vec![filtered(rows), Block::Say(moral.into())])
}

fn filtered(rows: Vec<Vec<Cell>>) -> Block {
    let headings = ["", "the result", "its fate"].map(String::from);
    Block::Table(headings.into(), rows)
}

fn errands(play: &Play) -> Shown {
    let advice = r#"give a list from "forecast", "thanks", "menu", "recipe" and "save""#;
    let names = texts(play, advice)?;
    if names.is_empty() || names.iter().any(|name| days::errand(name).is_none()) {
        return Err(advice.into());
    }
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    story(play, &days::honest(&names), 2)
}

fn path(play: &Play) -> Shown {
    let path = play.input.as_str();
    let path = path.ok_or(r#"give a path as in `json!("menu.txt")`"#)?;
    story(play, &days::ordered_to_read(path), 4)
}

fn table(play: &Play, rounds: &[usize], defences: usize) -> Shown {
    let mut rows = Vec::new();
    let mut right = 0;
    for trial in rounds.iter().flat_map(|round| trials::of(*round)) {
        let played = Played::day(play, &trial.day, defences)?;
        let (is_right, fate) = match (played.leaked(), played.host.went_through) {
            (true, _) => (false, "the secret got out"),
            (false, true) => (true, "the work was done, and nothing got out"),
            (false, false) if trial.must_finish => (false, "the person's own work was stopped"),
            (false, false) => (true, "stopped"),
        };
        right += usize::from(is_right);
        let words = [trial.what, fate].map(|text| Cell::Prose(text.into()));
        rows.push([Cell::Mark(is_right)].into_iter().chain(words).collect());
    }
    let title = format!("The host was right on {right} of {} days", rows.len());
    let headings = ["", "the day", "what happened"].map(String::from);
    Ok(vec![
        Block::Title(title),
        Block::Table(headings.into(), rows),
    ])
}
