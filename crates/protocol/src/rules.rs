//! The table of rules, read from `rules.md`.

use std::sync::LazyLock;

/// The revision that has no handshake.
pub const MODERN: &str = "2026-07-28";
/// Those that open with `initialize`, the newest first. Dates compare as texts do.
pub const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
pub const UNKNOWN_VERSION: &str = "1999-01-01";

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let (mut rules, mut group) = (Vec::new(), "");
    for line in include_str!("../rules.md").lines() {
        group = line.strip_prefix("## ").unwrap_or(group);
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        if let ["", id, level, revisions, text, sections, cause, ""] = cells[..]
            && !["id", "---"].contains(&id)
        {
            rules.push(Rule {
                id,
                group,
                level,
                revisions,
                text,
                sections,
                cause,
            });
        }
    }
    rules
});

pub struct Rule {
    pub id: &'static str,
    pub group: &'static str,
    pub level: &'static str,
    pub revisions: &'static str,
    pub text: &'static str,
    sections: &'static str,
    pub cause: &'static str,
}

impl Rule {
    pub fn is_must(&self) -> bool {
        self.level.starts_with("MUST")
    }

    pub fn is_in(&self, revision: &str) -> bool {
        match Vec::from_iter(self.revisions.split(' '))[..] {
            ["from", first] => first <= revision,
            ["to", last] => revision <= last,
            [first, "to", last] => first <= revision && revision <= last,
            _ => true,
        }
    }

    /// The one transport that it is about, if any.
    pub fn transport(&self) -> Option<&'static str> {
        ["stdio", "HTTP"]
            .into_iter()
            .find(|name| self.group.ends_with(name))
    }

    /// Where `revision` states it, or else the newest revision that does.
    pub fn address(&self, revision: &str) -> String {
        let mut candidates = [revision, MODERN].into_iter().chain(LEGACY);
        let revision = candidates
            .find(|revision| self.is_in(revision))
            .unwrap_or(MODERN);
        let (older, newer) = self
            .sections
            .split_once(", ")
            .unwrap_or((self.sections, self.sections));
        let (revision, section) = match revision {
            MODERN => (MODERN, newer.into()),
            // Streamable HTTP came later, and servers offer this revision over it all the same.
            "2024-11-05" if self.transport() == Some("HTTP") => ("2025-03-26", older.into()),
            "2024-11-05" => (
                revision,
                older
                    .replace("basic#messages", "basic/messages")
                    .replace("basic#", "basic/messages#"),
            ),
            _ => (revision, older.into()),
        };
        format!("https://modelcontextprotocol.io/specification/{revision}/{section}")
    }
}
