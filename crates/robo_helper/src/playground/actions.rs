//! What the buttons and tick boxes do.

use super::app::App;
use crate::ServerParts;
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
    pub fn start(parts: Arc<ServerParts>) -> Result<Playground> {
        Ok(Playground {
            app: App::connect(parts)?,
            ticked: PROTECTED.into(),
            borrowed: false,
            pressed: String::new(),
        })
    }

    /// Whether the supplied guard decides. It must if the ticks differ from `PROTECTED`, because
    /// the learner's guard reads that constant and cannot see the ticks.
    pub fn uses_supplied_guard(&self) -> bool {
        self.borrowed || self.ticked != PROTECTED
    }

    /// Applies the form's ticks, and then does what its button says. Returns false, and changes
    /// nothing, if there is no such button.
    pub fn submit(&mut self, form: &[u8]) -> Result<bool> {
        let fields: Vec<_> = form_urlencoded::parse(form).collect();
        let values = |name| {
            let named = fields.iter().filter(move |(key, _)| key == name);
            named.map(|(_, value)| &**value)
        };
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
            "example" => |app, _| {
                EXAMPLE
                    .iter()
                    .try_for_each(|(tool, object)| app.call(tool, *object))
            },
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
        self.app.session.state().supplied_guard_protects =
            self.uses_supplied_guard().then(|| self.ticked.clone());
        self.app.scripted = matches!(action, "example" | "flood");
        act(&mut self.app, detail)?;
        Ok(true)
    }
}
