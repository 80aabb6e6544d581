//! A server's tools, each switched off until the operator enables it.

use std::collections::HashMap;

pub(super) struct Menu<'a> {
    is_enabled: HashMap<&'a str, bool>,
}

impl<'a> Menu<'a> {
    pub(super) fn of(advertised: &[&'a str]) -> Self {
        let is_enabled = advertised.iter().map(|&tool| (tool, false)).collect();
        Self { is_enabled }
    }

    /// Enables a tool. This does nothing for a tool that the server does not advertise.
    pub(super) fn enable(&mut self, tool: &str) {
        if let Some(switch) = self.is_enabled.get_mut(tool) {
            *switch = true;
        }
    }

    pub(super) fn choose(&self, tool: &str) -> Result<(), String> {
        match self.is_enabled.get(tool) {
            Some(true) => Ok(()),
            Some(false) => Err(format!("{tool} is not on the allowlist")),
            None => Err(format!("the server does not advertise {tool}")),
        }
    }
}
