//! A cell's output, built as HTML and as plain text side by side.
//!
//! Text takes the theme's colour and backgrounds are translucent, so one page suits light and
//! dark. Styles are inline, because Jupyter strips style sheets from a notebook it doesn't trust.

use super::{editor, plain};
use crate::ipc::editor::DIAGRAM_IN_WORDS;
pub(super) use crate::ipc::scene::Tone;
use crate::rules::NoAnswer;
use serde_json::Value;
use std::fmt;

const SHORT_LINE: usize = 30;
const RULE: &str = "1px solid rgba(128,128,128,.35)";
const MONOSPACE: &str = "font-family:monospace;font-size:.92em;\
    white-space:pre-wrap;overflow-wrap:anywhere;color:inherit";
/// It is at least 24 pixels high, so that it is easy to hit.
const SUMMARY: &str = "display:list-item;cursor:pointer;line-height:24px";
const UNWRAPPED: &str = "font-family:monospace;font-size:.92em;white-space:pre;color:inherit";

impl Tone {
    pub(super) fn passing(is_right: bool) -> Tone {
        if is_right { Tone::Good } else { Tone::Bad }
    }

    pub(super) fn of(none: &NoAnswer) -> Tone {
        if none.unwritten {
            Tone::Waiting
        } else {
            Tone::Bad
        }
    }

    /// What a screen reader says in place of the mark.
    pub(super) fn in_words(self) -> &'static str {
        match self {
            Tone::Good => "good",
            Tone::Bad => "wrong",
            Tone::Waiting => "waiting",
        }
    }

    fn mark_and_colour(self) -> (&'static str, &'static str) {
        match self {
            Tone::Good => ("✓", "#1a7f37"),
            Tone::Bad => ("✗", "#cf222e"),
            Tone::Waiting => ("…", "#9a6700"),
        }
    }
}

/// A piece of output, both as HTML and as plain text.
#[derive(Clone, Default)]
pub(super) struct Piece {
    html: String,
    plain: String,
}

impl Piece {
    /// A sentence, in which backticks mark code.
    pub fn prose(sentence: &str) -> Piece {
        let parts = sentence.split('`').enumerate();
        let html = parts.map(|(index, part)| match index % 2 {
            1 => format!(
                "<code style=\"{MONOSPACE};background:rgba(128,128,128,.18)\">{}</code>",
                escape(part)
            ),
            _ => escape(part),
        });
        Piece {
            html: html.collect(),
            plain: sentence.into(),
        }
    }

    /// Data, shown exactly as it is.
    pub fn code(data: &str) -> Piece {
        Piece {
            html: format!("<span style=\"{MONOSPACE}\">{}</span>", escape(data)),
            plain: data.into(),
        }
    }

    /// A tick, a cross or an ellipsis, in the tone's colour.
    pub fn mark(tone: Tone) -> Piece {
        let (mark, colour) = tone.mark_and_colour();
        let words = tone.in_words();
        let html = format!(
            "<span role=\"img\" aria-label=\"{words}\" \
             style=\"display:inline-block;width:1.5em;line-height:1.5em;border-radius:.75em;\
             text-align:center;font-weight:bold;color:#fff;background:{colour}\">{mark}</span>"
        );
        Piece {
            html,
            plain: mark.into(),
        }
    }

    /// Wraps the plain text between words. A terminal would break a line in the middle of a word.
    pub fn wrapped(mut self) -> Piece {
        self.plain = plain::wrapped(&self.plain, plain::columns()).join("\n");
        self
    }

    /// Puts `next` after this piece, on the same line.
    pub fn then(self, next: Piece) -> Piece {
        Piece {
            html: format!("{} {}", self.html, next.html),
            plain: format!("{} {}", self.plain, next.plain),
        }
    }

    /// Puts `next` on a new line below this piece.
    pub fn above(self, next: Piece) -> Piece {
        Piece {
            html: format!("{}<br>{}", self.html, next.html),
            plain: format!("{}\n{}", self.plain, next.plain),
        }
    }
}

/// What a cell displays. `println!("{panel}")` gives the plain text.
#[derive(Clone, Default)]
#[must_use = "a panel is displayed when it is the last expression of a cell, with no `;`"]
pub struct Panel(Piece);

impl Panel {
    pub(super) fn titled(title: &str) -> Panel {
        Panel::default().block("font-weight:bold", Piece::prose(title))
    }

    /// Adds a paragraph with this CSS style.
    pub(super) fn block(mut self, style: &str, piece: Piece) -> Panel {
        self.0.html += &format!("<div style=\"margin:.35em 0;{style}\">{}</div>", piece.html);
        self.0.plain += &format!("{}\n", piece.plain);
        self
    }

    /// Adds a sentence.
    pub(super) fn say(self, sentence: &str) -> Panel {
        self.block("", Piece::prose(sentence).wrapped())
    }

    /// Adds a sentence in smaller and fainter text.
    pub(super) fn aside(self, sentence: &str) -> Panel {
        self.block(
            "font-size:.9em;opacity:.8",
            Piece::prose(sentence).wrapped(),
        )
    }

    /// Adds an aside that is shown only in a notebook, since it means nothing in an editor.
    pub(super) fn about_the_kernel(self, sentence: &str) -> Panel {
        if editor::is_in_use() {
            self
        } else {
            self.aside(sentence)
        }
    }

    /// Adds a sentence after the tone's mark.
    pub(super) fn verdict(self, tone: Tone, sentence: &str) -> Panel {
        self.block("", Piece::mark(tone).then(Piece::prose(sentence)).wrapped())
    }

    /// Adds a link that downloads the file at `path`, which is relative to the notebook's folder.
    /// The plain text gets no link.
    pub(super) fn download(mut self, path: &str) -> Panel {
        let encode = |byte: u8| match byte {
            b'/' | b'.' | b'-' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let address: String = path.bytes().map(encode).collect();
        let name = escape(path.rsplit('/').next().unwrap_or(path));
        self.0.html += &format!(
            "<a download=\"{name}\" href=\"{address}\" style=\"display:inline-block;margin:.2em 0;\
             padding:.35em .9em;border-radius:.4em;color:#fff;background:#0b5cad\">Download {name}</a>"
        );
        self
    }

    /// Adds text that is shown exactly as it is, on a shaded background.
    pub(super) fn listing(self, data: &str) -> Panel {
        self.block(
            "padding:.5em;background:rgba(128,128,128,.12)",
            Piece::code(data.trim_end()),
        )
    }

    /// Adds the lines of a picture that is made of characters. A line with a tone is highlighted.
    /// The lines cannot wrap, and would be unreadable if they shrank, so in a narrow panel they
    /// scroll sideways together. The picture takes the focus, so that the arrow keys can scroll it.
    pub(super) fn drawing(mut self, rows: &[(Option<Tone>, String)]) -> Panel {
        self.0.html += "<div role=\"img\" aria-label=\"A diagram. It is given in words below.\" \
                        tabindex=\"0\" style=\"overflow-x:auto\">";
        for (tone, row) in rows {
            let background = match tone {
                Some(Tone::Bad) => "rgba(255,60,60,.22)",
                Some(_) => "rgba(230,170,0,.2)",
                None => "transparent",
            };
            // A highlighted line is bold too, for those who can't see the colour.
            let weight = if tone.is_some() { "bold" } else { "normal" };
            // In a notebook that it does not trust, Jupyter drops `width:max-content`, and a font
            // that is given by a CSS variable. These styles survive there.
            let style = format!(
                "margin:0;line-height:1.5;display:table;font-family:monospace;\
                 font-size:.95em;font-weight:{weight};background:{background}"
            );
            let html = format!("<span style=\"{UNWRAPPED}\">{}</span>", escape(row));
            let plain = row.clone();
            self = self.block(&style, Piece { html, plain });
        }
        self.0.html += "</div>";
        self
    }

    /// Adds the text form of the drawing above, folded away. The plain text has the drawing alone.
    pub(super) fn drawing_in_words(mut self, sentences: &[String]) -> Panel {
        let item = |sentence: &String| format!("<li>{}</li>", escape(sentence));
        self.0.html += &format!(
            "<details><summary style=\"{SUMMARY}\">{DIAGRAM_IN_WORDS}</summary><ol>{}</ol></details>",
            sentences.iter().map(item).collect::<String>()
        );
        if editor::is_in_use() {
            self.0.plain += &editor::folded(DIAGRAM_IN_WORDS, &sentences.join("\n"));
            self.0.plain.push('\n');
        }
        self
    }

    /// Adds a listing that opens when its summary is clicked. In a notebook's plain text it is
    /// open.
    pub(super) fn folded(self, summary: &str, data: &str) -> Panel {
        let summary = Piece::code(summary);
        let listing = Panel::default().listing(data).0;
        let html = format!(
            "<details><summary style=\"{SUMMARY}\">{}</summary>{}</details>",
            summary.html, listing.html
        );
        let plain = if editor::is_in_use() {
            editor::folded(&summary.plain, &listing.plain)
        } else {
            format!("{}\n{}", summary.plain, listing.plain)
        };
        self.block("margin:0", Piece { html, plain })
    }

    /// Adds a table. Each row must have as many cells as there are headings.
    pub(super) fn table(self, headings: &[&str], rows: Vec<Vec<Piece>>) -> Panel {
        // `cqw` is a hundredth of the panel's width.
        let cell_style = format!(
            "text-align:left;vertical-align:top;padding:.35em .7em;padding-inline:min(.7em,1cqw);\
             max-width:none;overflow-wrap:anywhere;border-bottom:{RULE}"
        );
        // A short cell stays on one line while it is within its share of the panel. Otherwise one
        // long message would squeeze every other column.
        let unbroken = format!(
            "width:max-content;max-width:{}cqw",
            85 / headings.len().max(1)
        );
        let cell_html = |tag: &str, cell: &Piece| {
            let mut lines = cell.plain.lines();
            let is_short = lines.all(|line| line.chars().count() <= SHORT_LINE);
            let style = if is_short { &unbroken } else { "" };
            let html = &cell.html;
            // A screen reader would announce an empty heading before each cell of its column.
            let tag = if html.is_empty() { "td" } else { tag };
            format!("<{tag} style=\"{cell_style}\"><div style=\"{style}\">{html}</div></{tag}>")
        };
        let row_html = |tag: &str, row: &[Piece]| {
            let cells: String = row.iter().map(|cell| cell_html(tag, cell)).collect();
            format!("<tr style=\"background:transparent\">{cells}</tr>")
        };
        let headings: Vec<Piece> = headings
            .iter()
            .map(|heading| Piece::prose(heading))
            .collect();
        let html = format!(
            "<table style=\"border-collapse:collapse;table-layout:auto;margin:0;font-size:inherit;color:inherit\">\
             <thead>{}</thead><tbody>{}</tbody></table>",
            row_html("th", &headings),
            rows.iter()
                .map(|row| row_html("td", row))
                .collect::<String>()
        );
        let rows = [&headings].into_iter().chain(&rows);
        let rows: Vec<_> = rows
            .map(|row| row.iter().map(|cell| &*cell.plain).collect())
            .collect();
        self.block(
            "overflow-x:auto",
            Piece {
                html,
                plain: plain::table(&rows, plain::columns()),
            },
        )
    }

    /// The panel as HTML, with every text in it escaped.
    pub fn html(&self) -> String {
        // The classes keep Jupyter from reading a `$` in the data as the start of a formula.
        format!(
            "<div class=\"tex2jax_ignore mathjax_ignore\" style=\"border-left:3px solid \
             rgba(128,128,128,.5);padding:.1em .9em;line-height:1.45;\
             container-type:inline-size;overflow-wrap:anywhere\">{}</div>",
            self.0.html
        )
    }

    /// The kernel calls this on a cell's last expression.
    pub fn evcxr_display(&self) {
        // Indented, so that no line of data can be taken for the kernel's end marker.
        let plain: String = self
            .0
            .plain
            .lines()
            .map(|line| format!(" {line}\n"))
            .collect();
        println!(
            "EVCXR_BEGIN_CONTENT text/html\n{}\nEVCXR_END_CONTENT",
            self.html()
        );
        println!("EVCXR_BEGIN_CONTENT text/plain\n{plain}EVCXR_END_CONTENT");
    }
}

impl fmt::Display for Panel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.plain)
    }
}

impl fmt::Debug for Panel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The text of a JSON string, or an empty text for any other value.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

/// Gives a clause a capital letter and a full stop. The kit's error messages have neither, because
/// they are written to follow a colon.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let first: String = letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .collect();
    let stop = if clause.ends_with(['.', '?', '!']) {
        ""
    } else {
        "."
    };
    format!("{first}{}{stop}", letters.as_str())
}

/// Escapes any text, so that a browser shows it and does not read it as HTML.
pub fn escape(text: &str) -> String {
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    escaped.replace('"', "&quot;").replace('\n', "&#10;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_learners_text_stays_text() {
        let hostile = "<img src=x onerror=\"go()\">`<b>`\nEVCXR_END_CONTENT";
        let panel = Panel::titled(hostile)
            .listing(hostile)
            .table(&["h"], vec![vec![Piece::code(hostile)]]);
        let html = panel.html();
        assert!(!html.contains("<img") && !html.contains("<b>") && !html.contains('\n'));
        assert_eq!(
            html.matches("&lt;img src=x onerror=&quot;go()&quot;&gt;")
                .count(),
            3
        );
    }

    #[test]
    fn the_lines_of_a_drawing_cannot_wrap() {
        let html = Panel::default().drawing(&[(None, "a b".into())]).html();
        assert!(html.contains("white-space:pre;") && !html.contains("pre-wrap"));
    }

    #[test]
    fn the_plain_table_lines_up() {
        let two_lines = Piece::prose("one").above(Piece::code("two"));
        let panel =
            Panel::default().table(&["", "what"], vec![vec![Piece::mark(Tone::Bad), two_lines]]);
        assert_eq!(panel.to_string(), "   what\n✗  one\n   two\n");
    }
}
