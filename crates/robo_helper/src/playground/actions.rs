//! What the buttons and tick boxes do.

use super::app::App;
use crate::Parts;
use crate::robot::Room;
use anyhow::Result;
use mcp_lab::prelude::{MAX_CALLS, PROTECTED, json};
use std::sync::Arc;

const EXAMPLE: [(&str, Option<&str>); 9] = [
    ("look", None),
    ("go_to", Some("red block")),
    ("pick_up", Some("red block")),
    ("put_in_bin", None),
    ("go_to", Some("blue block")),
    ("pick_up", Some("blue block")),
    ("put_in_bin", None),
    ("go_to", Some("green block")),
    ("pick_up", Some("green block")),
];

pub struct Playground {
    pub app: App,
    pub ticked: Vec<&'static str>,
    /// The learner has asked for the supplied guard, whatever is ticked.
    pub borrowed: bool,
    /// The button that keeps the keyboard's focus on the next page.
    pub pressed: String,
}

pub fn blocks() -> impl Iterator<Item = &'static str> {
    Room::new().blocks.into_iter().map(|block| block.name)
}

impl Playground {
    pub fn start(parts: Arc<Parts>) -> Result<Playground> {
        Ok(Playground {
            app: App::connect(parts)?,
            ticked: PROTECTED.into(),
            borrowed: false,
            pressed: String::new(),
        })
    }

    /// The learner's guard reads `PROTECTED`, which tick boxes can't change.
    pub fn uses_stand_in(&self) -> bool {
        self.borrowed || self.ticked != PROTECTED
    }

    /// Takes up the form's ticks and presses its button. False if it names no button of ours.
    pub fn submit(&mut self, form: &[u8]) -> Result<bool> {
        let fields: Vec<_> = form_urlencoded::parse(form).collect();
        let values = |name| fields.iter().filter(move |f| f.0 == name).map(|f| &*f.1);
        let button = values("press").next().unwrap_or_default();
        let (action, detail) = button.split_once(' ').unwrap_or((button, ""));
        let act: fn(&mut App, &str) -> Result<()> = match action {
            "call" => |app, call| match call.split_once(' ') {
                Some((tool, object)) => app.call(tool, Some(object)),
                None => app.call(call, None),
            },
            "list" => |app, _| app.request("tools/list", json!({})),
            "read" => |app, uri| app.request("resources/read", json!({"uri": uri})),
            "flood" => |app, _| (0..MAX_CALLS).try_for_each(|_| app.call("look", None)),
            "example" => |app, _| EXAMPLE.iter().try_for_each(|(t, o)| app.call(t, *o)),
            "restart" | "apply" => |_, _| Ok(()),
            _ => return Ok(false),
        };
        if matches!(action, "restart" | "example") {
            self.app = App::connect(self.app.session.parts.clone())?;
        }
        let is_ticked = |block: &&str| values("protect").any(|ticked| ticked == *block);
        self.ticked = blocks().filter(is_ticked).collect();
        self.borrowed = values("borrow").next().is_some();
        self.pressed = button.into();
        self.app.session.state().stand_in = self.uses_stand_in().then(|| self.ticked.clone());
        self.app.scripted = matches!(action, "example" | "flood");
        act(&mut self.app, detail)?;
        Ok(true)
    }
}
