//! Reads and compares the text of a gradebook's cells.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Without differences of case, spacing or Unicode form.
pub fn plain(cell: &str) -> String {
    let cell = cell.nfkc().collect::<String>().to_lowercase();
    cell.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Without punctuation or spaces either. Accents stay: without them, two people can have one name.
pub fn letters(name: &str) -> String {
    name.nfkc()
        .filter(|&c| c.is_alphanumeric() || is_combining_mark(c))
        .flat_map(char::to_lowercase)
        .collect()
}

/// As `letters`, but `ada (2)` is a second copy of Ada's, and not the login `ada2`.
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

/// What is left of a group's name in Moodle's download. `C++` and `C#` are still two groups.
pub fn as_moodle_names_files(name: &str) -> String {
    let name = name.nfc().collect::<String>().replace('_', " ");
    let name = name.replace('<', "&lt;").replace('>', "&gt;");
    let name = name.replace(|c| "&\"`|':\\/".contains(c), "");
    let name = name.replace("amp;", "");
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In any country's way of writing one.
pub fn is_number(cell: &str) -> bool {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    digits.contains(|c: char| c.is_ascii_digit())
        && digits
            .chars()
            .all(|c| c.is_ascii_digit() || ".,".contains(c))
}

/// `1,000` could be one or a thousand, so it is neither.
pub fn number(cell: &str) -> Option<f64> {
    let is_ambiguous = cell
        .rsplit_once([',', '.'])
        .is_some_and(|(_, tail)| tail.len() == 3);
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|_| !is_ambiguous)
}
