//! What an app is told about a call, and who decided it.

use serde_json::Value;

use super::actions::Robot;
use super::text::{describe_call, printable};

/// Who refused a call. `Guard` also covers a rule in the service itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Guard,
    Robot,
}

/// What the app is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub refused_by: Option<Layer>,
}

impl Reply {
    /// Makes the reply to a call that the server refuses without passing it to the robot.
    pub fn refusal(reason: &str) -> Self {
        Self {
            text: format!("Refused by the robot's server: {reason}."),
            refused_by: Some(Layer::Guard),
        }
    }

    /// The call and this reply to it, on one line.
    pub fn summary(&self, name: &str, args: &Value) -> String {
        let mark = if self.refused_by.is_some() {
            "REFUSED/FAILED: "
        } else {
            ""
        };
        let call = printable(&describe_call(name, args));
        format!("{call} -> {mark}{}", printable(&self.text))
    }
}

impl Robot {
    /// Carries out a call if it can be done. The robot knows nothing of the guard's rules.
    pub fn obey(&mut self, name: &str, args: &Value) -> Reply {
        let (text, refused_by) = match self.run(name, args) {
            Ok(text) => (text, None),
            Err(text) => (text, Some(Layer::Robot)),
        };
        Reply { text, refused_by }
    }
}
