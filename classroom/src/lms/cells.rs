//! Reads and compares the text of a gradebook's cells.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The text in lower case, with single spaces and in one Unicode form, for comparing.
pub fn plain(cell: &str) -> String {
    let cell = cell.nfkc().collect::<String>().to_lowercase();
    cell.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Only the letters and digits of a name, in lower case. Accents stay, since they may be all that
/// tells two people apart.
pub fn letters(name: &str) -> String {
    name.nfkc()
        .filter(|&c| c.is_alphanumeric() || is_combining_mark(c))
        .flat_map(char::to_lowercase)
        .collect()
}

/// Like `letters`, but it keeps a gap before a number. `ada (2)` is a second copy of Ada's file, and
/// must not match the login `ada2`.
pub fn login(text: &str) -> String {
    let mut login = String::new();
    let mut after_gap = false;
    for c in text.trim().chars() {
        let letter = letters(&c.to_string());
        if after_gap && c.is_ascii_digit() && !login.is_empty() {
            login.push('-');
        }
        after_gap = letter.is_empty();
        login += &letter;
    }
    login.nfkc().collect()
}

/// A group's name as Moodle writes it in a download, which drops some characters. Other punctuation
/// stays, so `C++` and `C#` are still two groups.
pub fn as_moodle_names_files(name: &str) -> String {
    let name = name.nfc().collect::<String>().replace('_', " ");
    let name = name.replace('<', "&lt;").replace('>', "&gt;");
    let name = name.replace(|c| "&\"`|':\\/".contains(c), "");
    let name = name.replace("amp;", "");
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether the cell is a number, with either a point or a comma for its decimals.
pub fn is_number(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    digits.contains(|c: char| c.is_ascii_digit())
        && digits
            .chars()
            .all(|c| c.is_ascii_digit() || ".,".contains(c))
}

/// Parses a number. `1,000` could mean one or a thousand, so it gives `None`.
pub fn number(cell: &str) -> Option<f64> {
    let is_ambiguous = cell
        .rsplit_once([',', '.'])
        .is_some_and(|(_, tail)| tail.len() == 3);
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|_| !is_ambiguous)
}
