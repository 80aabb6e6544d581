//! The table of rules, read from `rules.md`.

use crate::wire::request::{LEGACY, MODERN};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// A version that never existed, to see what a server does with one that it cannot know.
pub const UNKNOWN_VERSION: &str = "1999-01-01";

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let mut rules = Vec::new();
    let mut group = "";
    for line in include_str!("../rules.md").lines() {
        group = line.strip_prefix("## ").unwrap_or(group);
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        if let ["", id, level, revisions, text, sections, cause, signs, ""] = cells[..]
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
                signs,
            });
        }
    }
    rules
});

/// Returns a rule's position in the table. An unknown id is a bug, so it panics.
pub fn index(id: &str) -> usize {
    static INDEXES: LazyLock<BTreeMap<&str, usize>> =
        LazyLock::new(|| RULES.iter().map(|rule| rule.id).zip(0..).collect());
    let found = INDEXES.get(id);
    *found.unwrap_or_else(|| panic!("rules.md has no rule `{id}`"))
}

pub fn find(id: &str) -> &'static Rule {
    &RULES[index(id)]
}

/// How a broken rule showed itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Symptom {
    /// The server sent something, and that was wrong.
    Message,
    Silence,
    Exit,
    /// The rule was broken in a way that has no usual cause.
    Other,
}

pub struct Rule {
    pub id: &'static str,
    pub group: &'static str,
    pub level: &'static str,
    pub revisions: &'static str,
    pub text: &'static str,
    sections: &'static str,
    cause: &'static str,
    /// The last column of the table, which says for which evidence the cause is shown.
    signs: &'static str,
}

impl Rule {
    pub fn is_must(&self) -> bool {
        self.level.starts_with("MUST")
    }

    /// Whether the specification allows what the rule warns of, and only some hosts do not.
    pub fn is_allowed_by_specification(&self) -> bool {
        self.level.starts_with("ALLOWED")
    }

    /// Returns the usual cause, if what was seen points to it.
    pub fn cause(&self, symptom: Symptom, detail: &str) -> Option<&'static str> {
        let is_supported = self.signs.split("; ").any(|sign| match sign {
            "message" => symptom == Symptom::Message,
            "silence" => symptom == Symptom::Silence,
            "exit" => symptom == Symptom::Exit,
            words => symptom == Symptom::Message && detail.contains(words.trim_matches(['“', '”'])),
        });
        is_supported.then_some(self.cause)
    }

    pub fn is_in(&self, revision: &str) -> bool {
        if let Some(first) = self.revisions.strip_prefix("from ") {
            return first <= revision;
        }
        match self.revisions.split_once("to ") {
            Some((first, last)) => first.trim_end() <= revision && revision <= last,
            None => true,
        }
    }

    /// Returns the transport that the rule is about, or `None` if it is about both.
    pub fn transport(&self) -> Option<&'static str> {
        ["stdio", "HTTP"]
            .into_iter()
            .find(|name| self.group.ends_with(name))
    }

    /// Returns the section of the specification that states the rule. It is in `revision` if that
    /// has the rule, and otherwise in the newest revision that does. For a rule that comes from a
    /// host, this returns the address of the report.
    pub fn specification_url(&self, revision: &str) -> String {
        if self.is_allowed_by_specification() {
            return self.sections.into();
        }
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
