//! The reason why a student has no mark yet, and what a person should do about it.

use std::path::Path;

/// Each text is one or more full sentences.
#[derive(Clone, PartialEq)]
pub struct NoMark {
    /// This never quotes a file's name, so the scoring page can show it while names are hidden.
    pub cause: String,
    /// More about the cause, which may quote a file's name. Only the to-do list shows it.
    detail: Option<String>,
    pub next_step: String,
    /// Whether the next step is taken on the scoring page.
    needs_scoring_page: bool,
}

impl NoMark {
    pub(super) fn new(cause: impl Into<String>, next_step: impl Into<String>) -> NoMark {
        NoMark {
            cause: cause.into(),
            detail: None,
            next_step: next_step.into(),
            needs_scoring_page: false,
        }
    }

    pub(super) fn with_detail(mut self, detail: String) -> NoMark {
        self.detail = Some(detail);
        self
    }

    pub(super) fn on_scoring_page(mut self) -> NoMark {
        self.needs_scoring_page = true;
        self
    }

    /// The whole message, for a list of things to do. `folder` holds the lesson's class.
    pub fn to_do_line(&self, folder: &Path) -> String {
        let mut sentences = vec![self.cause.clone()];
        sentences.extend(self.detail.clone());
        if self.needs_scoring_page {
            sentences.push(format!("Run `classroom score {}`.", folder.display()));
        }
        sentences.push(self.next_step.clone());
        sentences.join(" ")
    }
}
