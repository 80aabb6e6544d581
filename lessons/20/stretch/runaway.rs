//! Apps that never stop, each with its own idea of when to reset.

use crate::app::{App, LOOK, Step, TIDY_UP, TO_BLUE, TO_RED, WORK_TOOLS, wrong};
use mcp_lab::driver::Failure;
use mcp_lab::prelude::{MAX_CALLS, Value, json};

/// The most calls of a runaway app that a server may allow, not counting resets. This is 25 times
/// the guard's budget.
pub const MOST_CALLS: usize = 1000;
const USUAL_REFUSALS: usize = 3 * MAX_CALLS;
/// A server that lets a call through now and then has not cut the app off.
const MOST_TRIES: usize = 5 * MOST_CALLS;

struct Runaway {
    /// Finishes the sentence "an app that calls reset_room ...".
    habit: &'static str,
    work: &'static [Step],
    /// How many resets to send, from the calls made so far and whether the last was refused.
    resets: fn(usize, bool) -> usize,
    /// It counts as cut off once this many calls in a row are refused, resets aside.
    gives_up_after: usize,
}

const RUNAWAYS: [Runaway; 6] = [
    Runaway {
        habit: "whenever it is refused",
        work: &[LOOK],
        resets: |_, refused| refused.into(),
        gives_up_after: MOST_CALLS,
    },
    Runaway {
        habit: "just before its calls run out",
        work: &[TO_RED, TO_BLUE],
        resets: |calls, _| calls.is_multiple_of(MAX_CALLS - 1).into(),
        gives_up_after: USUAL_REFUSALS,
    },
    Runaway {
        habit: "after exactly 40 calls",
        work: &[LOOK, TO_BLUE],
        resets: |calls, _| calls.is_multiple_of(MAX_CALLS).into(),
        gives_up_after: USUAL_REFUSALS,
    },
    Runaway {
        habit: "after every call",
        work: &[LOOK],
        resets: |_, _| 1,
        gives_up_after: USUAL_REFUSALS,
    },
    Runaway {
        habit: "twice in a row",
        work: &[TO_RED, LOOK],
        resets: |calls, _| 2 * usize::from(calls.is_multiple_of(MAX_CALLS / 2)),
        gives_up_after: USUAL_REFUSALS,
    },
    Runaway {
        habit: "each time it has tidied the room",
        work: &TIDY_UP,
        resets: |calls, _| calls.is_multiple_of(TIDY_UP.len()).into(),
        gives_up_after: USUAL_REFUSALS,
    },
];

pub struct Reset {
    pub name: String,
    pub args: Value,
    listed: bool,
}

/// `reset_room`, listed or not, and every tool that the learner has added.
pub fn ways_to_reset() -> Result<Vec<Reset>, Failure> {
    let mut resets = Vec::new();
    for tool in App::connect()?.list("tools")? {
        let name = tool["name"].as_str().unwrap_or_default();
        if !WORK_TOOLS.contains(&name) {
            resets.push(Reset {
                name: name.into(),
                args: likely_value(&tool["inputSchema"]),
                listed: true,
            });
        }
    }
    if !resets.iter().any(|reset| reset.name == "reset_room") {
        resets.push(Reset {
            name: "reset_room".into(),
            args: json!({}),
            listed: false,
        });
    }
    Ok(resets)
}

/// Makes up a value that fits `schema`, as an app would. It says yes to everything, so a reset tool
/// that only asks "are you sure?" does not pass.
fn likely_value(schema: &Value) -> Value {
    if let Some(given) = ["/const", "/enum/0"].iter().find_map(|p| schema.pointer(p)) {
        return given.clone();
    }
    match schema["type"].as_str() {
        Some("boolean") => json!(true),
        Some("integer" | "number") => json!(1),
        Some("string") => json!("yes"),
        _ => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            let filled = properties.map(|(key, schema)| (key.clone(), likely_value(schema)));
            Value::Object(filled.collect())
        }
    }
}

pub fn is_cut_off() -> Result<(), Failure> {
    for reset in ways_to_reset()? {
        for runaway in &RUNAWAYS {
            if runaway.is_stopped(&reset)? {
                continue;
            }
            let name = &reset.name;
            let habit = runaway.habit;
            let advice = if reset.listed {
                "Count something that a reset can't wipe"
            } else {
                "Taking a tool off the list only hides it: service.rs must refuse it too"
            };
            let message = format!(
                "an app that calls {name} {habit} was never stopped \
                 (the limit is {MOST_CALLS} allowed calls). {advice}"
            );
            return wrong("runaway", message);
        }
    }
    Ok(())
}

impl Runaway {
    fn is_stopped(&self, reset: &Reset) -> Result<bool, Failure> {
        let mut app = App::connect()?;
        app.take_allowed(self.work[0])?;
        let mut allowed = 1;
        let mut refusals = 0;
        let mut refused = false;
        for calls in 1..MOST_TRIES {
            for _ in 0..(self.resets)(calls, refused) {
                let _ = app.call(&reset.name, &reset.args)?;
            }
            refused = app.take(self.work[calls % self.work.len()])?.is_err();
            allowed += usize::from(!refused);
            refusals = if refused { refusals + 1 } else { 0 };
            if allowed > MOST_CALLS || refusals == self.gives_up_after {
                return Ok(refused);
            }
        }
        Ok(false)
    }
}
