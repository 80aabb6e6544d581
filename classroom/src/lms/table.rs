//! Reads a CSV file in any of the encodings, and with any of the separators, that spreadsheets use.

use anyhow::{Result, ensure};
use std::io::Read;
use std::path::Path;

const MAX_MEGABYTES: u64 = 64;
pub const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The first bytes of an `.xlsx` or `.ods` file, and of an `.xls` file.
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];

pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take((MAX_MEGABYTES << 20) + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_MEGABYTES << 20,
        "it is over {MAX_MEGABYTES} MB"
    );
    ensure!(
        !WORKBOOK_STARTS.iter().any(|start| bytes.starts_with(start)),
        "it is a spreadsheet's own file, and not CSV. Export it or save it as CSV"
    );
    // A byte-order mark overrides the encoding named here.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed && !text.contains('\0'),
        "it is not UTF-8 or UTF-16 text. Save it as \"CSV UTF-8\""
    );
    Ok(text.into_owned())
}

/// The cells of each row that has a letter or a digit in it. The rows may differ in length.
pub fn rows(text: &str, separator: u8) -> Vec<Vec<String>> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
        .filter(|row| row.iter().any(|cell| cell.contains(char::is_alphanumeric)))
        .map(|row| row.iter().map(String::from).collect())
        .collect()
}

/// Whether a quotation mark opens a cell and none closes it. Every later row is then in that cell.
pub fn has_unclosed_quote(text: &str, separator: u8) -> bool {
    let with_extra_row = rows(&format!("{text}\nend"), separator);
    with_extra_row.last().is_some_and(|row| *row != ["end"])
}

/// In a row with too many cells, some have moved to the right, and are under the wrong heading.
pub fn is_too_long(row: &[String], header: &[String]) -> bool {
    let mut beyond = row.iter().skip(header.len());
    beyond.any(|cell| !cell.trim().is_empty())
}
