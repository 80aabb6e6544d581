//! One run of a learner's function on an input of their own.

use super::Lab;
use super::panel::{Panel, Tone};
use crate::rules::NoAnswer;
use serde_json::{Value, json};

impl Lab {
    /// Runs a learner's function on a JSON list of arguments, shows what it returns, and records
    /// that as evidence.
    pub fn trial(&self, function: &str, arguments: Value) -> Panel {
        let heading = format!("`{function}`, given `{arguments}`");
        self.trial_shown_as(&heading, function, arguments, |returned| {
            format!("{returned:#}")
        })
    }

    /// Runs a trial under this heading. `show` turns the returned value into text.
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

    /// Runs a function that the learner writes in this lesson, and records nothing.
    pub(super) fn run_own(&self, function: &str, arguments: Value) -> Result<Value, NoAnswer> {
        self.companion
            .call(function, arguments)?
            .ok_or_else(|| NoAnswer {
                unwritten: false,
                detail: format!("`{function}` is not an exercise of this lesson. Check its name."),
            })
    }
}
