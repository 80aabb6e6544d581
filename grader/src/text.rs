//! Small helpers for text that people wrote or will read.

use anyhow::{Context, Result, ensure};
pub use mcp_lab::notebook::sentence;
use serde_json::Value;
use std::path::{MAIN_SEPARATOR, Path};

/// The text of a file, with `\n` at the end of each line even if git or an editor put `\r\n` there.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let text = learner_file::decode(bytes).context("it is not UTF-8 text. Save it as UTF-8")?;
    // Most files have no `\r`, and looking for one byte is much faster than replacing.
    Ok(match bytes.contains(&b'\r') {
        true => text.replace("\r\n", "\n"),
        false => text,
    })
}

/// A path with `/` between its names on every system, as records, ZIPs and links have it.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Makes a learner's text safe for one line of a report: short, and with no control characters.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut line = String::new();
    for character in text.chars().take(max_chars) {
        match character {
            // Only the grader may print a tick, or code could fake a passed check.
            '✓' => line.extend(character.escape_unicode()),
            _ if character.is_control() => line.extend(character.escape_default()),
            _ => line.push(character),
        }
    }
    if text.chars().nth(max_chars).is_some() {
        line.push_str("...");
    }
    line
}

/// Writes the values as a JSON list. Each is printed by `Value`'s own code, because that is
/// optimised even in a learner's build and a generic `serde_json::to_string` is not.
pub fn json_list(items: &[Value]) -> String {
    let items: Vec<_> = items.iter().map(Value::to_string).collect();
    format!("[{}]", items.join(","))
}

/// The candidate that `typed` is most likely a misspelling of.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .map(|name| (strsim::damerau_levenshtein(typed, name), name))
        .filter(|(edits, name)| *edits <= 2 && *edits < typed.len().max(name.len()))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, name)| name)
}

/// The words in `code` that could be names. Strings and comments are included, because a format
/// string can name a constant.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    // `str::split` would be shorter, but it is ten times slower in an unoptimised build.
    let bytes = code.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = at;
        while at < bytes.len() {
            let (is_in_word, width) = match bytes[at] {
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => (true, 1),
                0..=0x7f => (false, 1),
                _ => {
                    let character = code[at..].chars().next()?;
                    (character.is_alphanumeric(), character.len_utf8())
                }
            };
            if !is_in_word && at > start {
                break;
            }
            at += width;
            if !is_in_word {
                start = at;
            }
        }
        (at > start).then(|| &code[start..at])
    })
}

pub fn checksum(bytes: impl AsRef<[u8]>) -> String {
    sha1_smol::Sha1::from(bytes).hexdigest()
}

pub fn require_version(what: &str, found: u64, newest_known: u64) -> Result<()> {
    ensure!(
        (1..=newest_known).contains(&found),
        "{what} has format version {found}, and this kit reads up to {newest_known}. Update the kit"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{decode, words};

    #[test]
    fn a_string_of_several_lines_is_the_same_after_a_checkout_on_windows() {
        let text = decode(b"hint = '''one\r\ntwo'''\r\n").unwrap();
        let table: toml::Table = text.parse().unwrap();
        assert_eq!(table["hint"].as_str(), Some("one\ntwo"));
    }

    #[test]
    fn words_are_runs_of_letters_digits_and_underscores_in_any_script() {
        for code in ["", " ", "a", "fn a_1(é: 名)->✓b✓", "🦀🦀x y\u{a0}z9 "] {
            let pieces = code.split(|c: char| !c.is_alphanumeric() && c != '_');
            let expected: Vec<&str> = pieces.filter(|word| !word.is_empty()).collect();
            assert_eq!(words(code).collect::<Vec<_>>(), expected);
        }
    }
}
