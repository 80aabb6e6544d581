//! Collects the values that no output may show, because a server may quote them back.

use grader::text::one_line;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use protocol::wire::headers::in_base64;
use serde_json::json;
use std::path::Path;

const MAX_DETAIL_CHARS: usize = 400;
/// Shorter values, such as `1` and `debug`, are so common that hiding them would spoil a report.
const MIN_UNNAMED_BYTES: usize = 8;
const SECRET_WORDS: [&str; 7] = [
    "auth",
    "credential",
    "key",
    "pass",
    "pwd",
    "secret",
    "token",
];
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".js", ".mjs", ".cjs", ".ts", ".jar", ".dll"];
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Each spelling of each secret, with the longest first.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Hides a value whatever it is, and also each of its longer parts. A token may be quoted
    /// without its scheme, and a cookie without its name.
    pub fn add(&mut self, value: &str) {
        let is_separator = |letter: char| letter.is_whitespace() || ";,=".contains(letter);
        let parts = value
            .split(is_separator)
            .filter(|part| part.len() >= MIN_UNNAMED_BYTES);
        let token = value.split_once(' ').map(|(_, token)| token);
        for secret in [value].into_iter().chain(token).chain(parts) {
            self.0.extend(spellings(secret));
        }
        // A header whose token is missing is just `Bearer`, and the error for it needs that word.
        self.0.retain(|form| !["", "Bearer"].contains(&form.trim()));
        self.0.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        self.0.dedup();
    }

    /// Hides the value of a variable or an option, if its name or its length says that it may be
    /// a secret.
    pub fn add_setting(&mut self, name: &str, value: &str) {
        let is_switch = ["0", "1", "true", "false"].contains(&value);
        if value.contains("://") {
            self.add_credentials_in(value);
            self.add_path_of(value);
        }
        if is_secret_name(name) && !is_switch || value.len() >= MIN_UNNAMED_BYTES {
            self.add(value);
        }
    }

    /// Hides what may be a secret among a program's arguments. Files are left, because an error
    /// that names one is of no use without the name.
    pub fn add_arguments(&mut self, arguments: &[String], folder: &Path) {
        let mut option = "";
        for argument in arguments {
            let is_script = SCRIPT_ENDINGS.iter().any(|end| argument.ends_with(end));
            match argument.split_once('=') {
                Some((name, value)) if name.starts_with('-') => self.add_setting(name, value),
                _ if argument.starts_with("--") => {}
                _ if is_script && !argument.contains("://") || folder.join(argument).exists() => {}
                _ => self.add_setting(option, argument),
            }
            option = if argument.starts_with('-') {
                argument
            } else {
                ""
            };
        }
    }

    /// Hides the secrets of a command that the user typed. The reports show that command, so here
    /// only a name marks a secret, as in `--token VALUE` or `API_KEY=VALUE`.
    pub fn add_command(&mut self, words: &[String]) {
        for (before, word) in words.iter().zip(&words[1..]) {
            if word.contains("://") {
                self.add_credentials_in(word);
            }
            let (name, value) =
                match before.starts_with('-') && !before.contains('=') && is_secret_name(before) {
                    true => (before.as_str(), word.as_str()),
                    false => word.split_once('=').unwrap_or_default(),
                };
            if is_secret_name(name) && !value.starts_with("--") && !Path::new(value).exists() {
                self.add_setting(name, value);
            }
        }
    }

    /// A server on stdio gets our environment, where a CI service puts its secrets.
    pub fn add_environment(&mut self) {
        for (name, value) in std::env::vars_os() {
            let is_long = value.len() >= MIN_UNNAMED_BYTES;
            if is_long && is_secret_name(&name.to_string_lossy()) && !Path::new(&value).exists() {
                self.add(&value.to_string_lossy());
            }
        }
    }

    /// Hides the password and the query of an address.
    pub fn add_credentials_in(&mut self, url: &str) {
        let (start, query) = url.split_once(['?', '#']).unwrap_or((url, ""));
        for pair in query.split(['&', '#']) {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            self.add_setting(name, value);
        }
        let authority = start.split('/').nth(2).unwrap_or_default();
        if let Some((credentials, _)) = authority.rsplit_once('@') {
            let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
            self.add_setting("", user);
            self.add(password);
            // They are sent in Base64, in an `Authorization` header.
            let encoded = in_base64(&format!("{user}:{password}"));
            self.add(
                encoded
                    .trim_start_matches("=?base64?")
                    .trim_end_matches("?="),
            );
        }
    }

    /// Some hosted servers put the user's key in the path of their address.
    pub fn add_path_of(&mut self, url: &str) {
        let start = url.split(['?', '#']).next().unwrap_or_default();
        for segment in start.split('/').skip(3) {
            self.add_setting("", segment);
        }
    }

    pub fn without(&self, text: &str) -> String {
        self.0
            .iter()
            .fold(text.into(), |text, secret| text.replace(secret, "•••"))
    }

    /// Hides the secrets, and then shortens the text to one line. In the other order, part of a
    /// secret could be left.
    pub fn hide(&self, text: &str) -> String {
        one_line(&self.without(text), MAX_DETAIL_CHARS)
    }
}

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// The ways in which a server may write a text: plainly, in JSON, or in an address.
fn spellings(secret: &str) -> [String; 6] {
    let quoted = json!(secret).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let as_ascii = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    [
        secret.into(),
        in_json.into(),
        in_json.replace('/', "\\/"),
        in_json.encode_utf16().map(as_ascii).collect(),
        utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string(),
        percent_decode_str(secret).decode_utf8_lossy().into(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_wherever_a_config_puts_them_and_plain_settings_are_not() {
        let mut secrets = Secrets::default();
        secrets.add_setting("DEBUG", "info");
        secrets.add_setting("USE_AUTH", "true");
        secrets.add_setting("DB_PASSWORD", "pé/1");
        secrets.add_setting("DB", "postgres://me:p%40ss@db/in-the-path?key=k3y&v=2");
        let arguments = ["my_server.py", "--token", "t0k", "--key=k4y", "positional"];
        secrets.add_arguments(&arguments.map(String::from), "no-such-folder".as_ref());
        let hidden = r"pé/1 p\u00e9/1 p%C3%A9%2F1 p@ss in-the-path k3y t0k k4y positional";
        assert_eq!(secrets.hide(hidden), ["•••"; 9].join(" "));
        let shown = "info true me 2 my_server.py --token";
        assert_eq!(secrets.hide(shown), shown);
    }

    #[test]
    fn a_typed_command_is_shown_without_its_named_secrets() {
        let line = "env API_KEY=k3y server --token t0k --name long-and-plain db://me:pw@db/main";
        let mut secrets = Secrets::default();
        secrets.add_command(&line.split(' ').map(String::from).collect::<Vec<_>>());
        assert_eq!(
            secrets.hide(&format!("{line} Basic bWU6cHc=")),
            "env API_KEY=••• server --token ••• --name long-and-plain db://me:•••@db/main Basic •••"
        );
    }
}
