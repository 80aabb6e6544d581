//! The names, texts and cursors that are drawn for a scripted server.

use super::script::{Ending, List, Script};
use fastrand::Rng;
pub use mcp_lab::driver::hide;
use mcp_lab::prelude::{Value, json};

/// The lesson's page promises that a list which ends has at most this many pages.
pub const PAGES: usize = 20;
/// The page that has no tool on it.
const EMPTY_PAGE: usize = 1;
/// The cursors of some early pages, each of which a client may take for no cursor, or for a number.
const ODD_CURSORS: [(usize, &str); 3] = [(2, ""), (3, "0"), (4, "007")];

/// The values that are drawn at random, so that a client cannot assume them.
pub struct Inputs {
    pub tool: String,
    /// Whether the tool is first (0), in the middle (1) or last (2) on its page.
    pub place: usize,
    pub arguments: Value,
    /// The pieces of the true answer.
    pub texts: Vec<String>,
    /// A text that is put in every message but the answer. A client that prints it has used the
    /// wrong message.
    pub decoy: String,
    cursor_start: String,
}

impl Inputs {
    pub fn draw(script: Script, number: u64) -> Inputs {
        let seed = mcp_lab::driver::seed();
        let mut rng = Rng::with_seed(seed.wrapping_add(number));
        let size = rng.usize(500_000..600_000);
        let amount = rng.u32(..);
        let mut word = || (0..6).map(|_| rng.lowercase()).collect::<String>();
        // It is changed by trimming, by a format string, and by undoing escapes a second time.
        let mut text = || format!(" {} \"é茶🪶\" 5%% \\n {}\n{} ", word(), word(), word());
        let texts = match script.ending {
            Ending::AnswersInParts => {
                let twice = format!("z{}", text());
                vec![twice.clone(), String::new(), format!("a{}", text()), twice]
            }
            Ending::AnswersAtLength => {
                vec![format!("{}{}{}", text(), "茶".repeat(size / 3), text())]
            }
            Ending::AnswersWithSeparators => {
                vec![format!("{}\u{85}a\u{2028}b\u{2029}{}", text(), text())]
            }
            Ending::SaysNoError | Ending::LooksLikeAnError => vec![format!("Error: {}", text())],
            Ending::AnswersWithEmptyText => vec![String::new()],
            Ending::AnswersWithNoPieces => Vec::new(),
            _ => vec![text()],
        };
        let tool = match script.list {
            List::LacksInheritedKey => "constructor".into(),
            _ => format!("find_A{}", word()),
        };
        Inputs {
            texts,
            tool,
            place: (number as usize + 2) % 3,
            arguments: json!({
                word(): format!("{} \"é🪶\" '$HOME'", word()),
                "amount": amount,
                "more": {"list": [true, null, -2.5]},
                "zero": 0, "no": false, "empty": "", "none": null,
            }),
            decoy: format!("decoy-{}", word()),
            cursor_start: format!(" {} +/\"=é", word()),
        }
    }

    /// Returns the other tools on a page. A client that compares names loosely takes each of them
    /// for the wanted tool.
    pub fn near_misses(&self, page: usize) -> Vec<String> {
        let name = &self.tool;
        match page {
            0 => vec![
                format!("{name}_all"),
                format!("un{name}"),
                name.to_uppercase(),
                name[..name.len() - 1].into(),
            ],
            EMPTY_PAGE => Vec::new(),
            _ => vec![format!("{name}_{page}"), format!("un{name}{page}")],
        }
    }

    /// No two pages have the same one, so a client can't end an endless list by looking for a repeat.
    pub fn cursor(&self, page: usize) -> String {
        match ODD_CURSORS.iter().find(|(own, _)| *own == page) {
            Some((_, cursor)) => cursor.to_string(),
            None => format!("{}{page}", self.cursor_start),
        }
    }

    pub fn page_of(&self, cursor: &str) -> Option<usize> {
        match ODD_CURSORS.iter().find(|(_, own)| *own == cursor) {
            Some((page, _)) => Some(*page),
            None => cursor.strip_prefix(&self.cursor_start)?.parse().ok(),
        }
    }
}
