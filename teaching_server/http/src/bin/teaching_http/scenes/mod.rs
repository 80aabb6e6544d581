//! Unit D's scenes.
//!
//! Each scene starts the servers afresh, makes some requests, and reports from the servers' log.
//! `stories` has the scenes that follow one exchange, and `tables` has those that try one function
//! on many inputs. `views` and `diagram` turn the log into what the cell shows.

mod diagram;
mod stories;
mod tables;
mod views;

use mcp_lab::ipc::scene::{Play, Report};

type Scene = fn(&Play) -> Result<Report, String>;

const SCENES: [(&str, Scene); 17] = [
    ("one-call", stories::one_call),
    ("stream", stories::stream),
    ("untidy-stream", stories::untidy_stream),
    ("endless-stream", stories::endless_stream),
    ("web-page", stories::web_page),
    ("two-faced", stories::two_faced),
    ("knocks", tables::knocks),
    ("knock", stories::knock),
    ("replay", stories::replay),
    ("tokens", tables::tokens),
    ("token", stories::token),
    ("sign-in", stories::sign_in),
    ("false-resource", stories::false_resource),
    ("discoveries", tables::discoveries),
    ("mix-up", stories::mix_up),
    ("redirects", tables::redirects),
    ("whole-flow", stories::whole_flow),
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
    scene(asked)
}
