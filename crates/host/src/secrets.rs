//! Keeps secrets out of what the host writes down or passes on.

use crate::Launch;
use serde_json::Value;

const REDACTED: &str = "[redacted]";

/// A name is a secret's name if it ends with one of these, ignoring case and punctuation. So
/// `api_key` names a secret, and `max_tokens` does not.
const SECRET_ENDINGS: [&str; 14] = [
    "token",
    "secret",
    "secrets",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authorization",
    "credential",
    "credentials",
    "cookie",
];

/// Redacting a shorter value everywhere would garble ordinary text.
const SHORTEST_SECRET: usize = 8;

fn names_a_secret(name: &str) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let letters = letters.to_lowercase();
    SECRET_ENDINGS
        .iter()
        .any(|ending| letters.ends_with(ending))
}

/// The secret values that a configuration has handed to its servers.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// Remembers the secrets in a server's environment, headers and arguments.
    pub fn learn(&mut self, launch: &Launch) {
        let env = launch.env.iter();
        let named = env
            .filter_map(|(name, value)| Some((name, value.as_ref()?)))
            .chain(&launch.headers)
            .chain(&launch.from_environment)
            .map(|(name, value)| (name.as_str(), value.as_str()));
        let joined = launch
            .args
            .iter()
            .filter_map(|argument| argument.split_once('='));
        let apart = launch
            .args
            .windows(2)
            .filter(|pair| pair[0].starts_with('-'));
        let apart = apart.map(|pair| (pair[0].as_str(), pair[1].as_str()));
        let secret = named
            .chain(joined)
            .chain(apart)
            .filter(|(name, _)| names_a_secret(name));
        let values = secret.map(|(_, value)| value.trim_start_matches("Bearer ").to_string());
        self.0
            .extend(values.filter(|value| value.len() >= SHORTEST_SECRET));
    }

    pub fn redact_text(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.into(), |text, secret| text.replace(secret, REDACTED))
    }

    /// Redacts the known secrets in `value`, and any field at any depth that has a secret's name.
    pub fn redact(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.redact_text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.redact(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| {
                    if names_a_secret(name) {
                        (name, REDACTED.into())
                    } else {
                        (name, self.redact(value))
                    }
                })
                .collect(),
            other => other.clone(),
        }
    }
}
