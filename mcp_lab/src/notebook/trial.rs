//! One run of a learner's function on an input of their own.

use super::Lab;
use super::panel::{Panel, Tone};
use crate::rules::NoAnswer;
use serde_json::{Value, json};

impl Lab {
    /// Shows what the function returns, and records the case as evidence. `arguments` is a list.
    pub fn trial(&self, function: &str, arguments: Value) -> Panel {
        let heading = format!("`{function}`, given `{arguments}`");
        self.trial_shown_as(&heading, function, arguments, |returned| {
            format!("{returned:#}")
        })
    }

    pub(super) fn trial_shown_as(
        &self,
        heading: &str,
        function: &str,
        arguments: Value,
        show: impl Fn(&Value) -> String,
    ) -> Panel {
        let panel = Panel::titled(heading);
        match self.run_own(function, arguments.clone()) {
            Ok(returned) => {
                let event = json!({"kind": "trial", "function": function, "arguments": arguments, "returned": returned});
                self.companion.record(event);
                panel.listing(&show(&returned))
            }
            Err(none) => panel.verdict(Tone::of(&none), &none.detail),
        }
    }

    pub(super) fn run_own(&self, function: &str, arguments: Value) -> Result<Value, NoAnswer> {
        self.companion
            .call(function, arguments)?
            .ok_or_else(|| NoAnswer {
                unwritten: false,
                detail: format!("`{function}` belongs to another unit."),
            })
    }
}
