//! Splits text into the terms that are indexed and searched for. SQLite's own tokenizers would
//! make a whole Chinese sentence one term, or else find no word shorter than three characters.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Separator,
    /// Part of a word that has spaces around it.
    Spaced,
    /// Part of a script in which spaces don't mark off words.
    Unspaced,
    Emoji,
}

/// Splits `text` into terms. In a script that has spaces, each word is a term. In other scripts,
/// each pair of neighbouring characters is one, and so is each character that may be a whole word.
pub fn terms(text: &str) -> Vec<String> {
    let characters = folded(text);
    let mut terms = Vec::new();
    for run in characters.chunk_by(|a, b| class(*a) == class(*b)) {
        match class(run[0]) {
            Class::Separator => {}
            Class::Spaced => terms.push(run.iter().collect()),
            Class::Emoji => terms.extend(run.iter().map(char::to_string)),
            Class::Unspaced => {
                for pair in run.windows(2) {
                    terms.push(pair.iter().collect());
                }
                let alone = run.iter().filter(|c| run.len() == 1 || may_be_a_word(**c));
                terms.extend(alone.map(char::to_string));
            }
        }
    }
    terms
}

/// An FTS5 expression for any of the query's terms. Each is quoted and none holds a quotation
/// mark, so nothing that a user types is taken for an operator.
pub fn any_of(query: &str) -> Option<String> {
    let mut quoted: Vec<String> = terms(query).iter().map(|t| format!("\"{t}\"")).collect();
    quoted.sort();
    quoted.dedup();
    (!quoted.is_empty()).then(|| quoted.join(" OR "))
}

/// Returns `text` in lower case, with full-width forms made normal, and without the marks that
/// people often leave out when they type.
fn folded(text: &str) -> Vec<char> {
    let mut plain = String::new();
    for character in text.nfkd().flat_map(char::to_lowercase) {
        match character {
            // Drop accents, Hebrew points and Arabic vowels. Marks in Indic scripts and Thai are
            // kept, because they are part of the spelling.
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5c1}'..='\u{5c2}' => {}
            '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' => {}
            // The soft hyphen, joiners and variation selectors, which nobody can see.
            '\u{ad}' | '\u{200c}'..='\u{200d}' | '\u{fe00}'..='\u{fe0f}' => {}
            'ß' => plain += "ss",
            'æ' => plain += "ae",
            'œ' => plain += "oe",
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            other => plain.push(other),
        }
    }
    plain.nfc().collect()
}

fn class(character: char) -> Class {
    match character {
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' => Class::Emoji,
        _ if !character.is_alphanumeric() && !is_combining_mark(character) => Class::Separator,
        // Thai, Lao, Myanmar, Khmer and kana.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
            Class::Unspaced
        }
        '\u{3005}' | '\u{3040}'..='\u{30ff}' => Class::Unspaced,
        _ if may_be_a_word(character) => Class::Unspaced,
        _ => Class::Spaced,
    }
}

/// Whether this one character may be a whole word, as a Han ideograph may. Hangul syllables count
/// too, because Korean joins particles to its words, so spaces alone would not find them.
fn may_be_a_word(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{20000}'..='\u{3ffff}')
}
