//! Guesses the items in code that does not parse, from its keywords and its indentation.

use super::item::{Item, Kind, MAX_ITEMS};
use super::syntax::parse;
use crate::text::words;
use std::collections::BTreeSet;

const NAMING_KEYWORDS: [&str; 9] = [
    "fn", "struct", "enum", "union", "const", "static", "type", "trait", "mod",
];

pub(super) fn starts_item(word: &str) -> bool {
    NAMING_KEYWORDS.contains(&word) || ["use", "impl", "macro_rules", "extern"].contains(&word)
}

/// The `name` in a line such as `pub fn name(`.
pub(super) fn declared_name(line: &str) -> Option<&str> {
    if is_preamble(line.trim_start()) {
        return None;
    }
    let is_modifier = |word: &&str| ["pub", "crate", "super", "async", "unsafe"].contains(word);
    let mut rest = words(line).skip_while(is_modifier);
    rest.next().filter(|word| NAMING_KEYWORDS.contains(word))?;
    rest.find(|word| !NAMING_KEYWORDS.contains(word) && *word != "mut")
}

/// Every name that follows `fn` outside a comment, wherever it is in its line.
pub(super) fn function_names(code: &str) -> impl Iterator<Item = &str> {
    code.lines().flat_map(|line| {
        let line = line.split("//").next().unwrap_or(line);
        let pairs = words(line).zip(words(line).skip(1));
        pairs.filter_map(|(before, name)| (before == "fn").then_some(name))
    })
}

fn is_preamble(line: &str) -> bool {
    line.starts_with("//") || line.starts_with("#[")
}

fn opens_item(line: &str) -> bool {
    line.starts_with(char::is_alphabetic)
        && words(line)
            .next()
            .is_some_and(|word| word == "pub" || starts_item(word))
}

/// Makes one item of a cell that has a syntax error, since the kernel refuses all of such a cell.
/// Returns `None` if the cell was not meant to define anything.
pub(super) fn broken_cell(whole: Item, faulty_statement: Option<usize>) -> Option<Item> {
    let declared = whole.code.lines().filter_map(declared_name);
    let names: BTreeSet<&str> = declared.chain(function_names(&whole.code)).collect();
    let (before, rest) = whole.code.split_at_checked(faulty_statement.unwrap_or(0))?;
    let is_item = faulty_statement.is_none() || opens_item(rest) || is_preamble(rest);
    (!names.is_empty()).then(|| Item {
        kind: if is_item {
            Kind::BrokenItem
        } else {
            Kind::BrokenStatement
        },
        names: names.into_iter().map(String::from).collect(),
        key: whole.label.clone(),
        code: rest.into(),
        cell: whole.cell,
        label: whole.label.clone(),
        first_line: 1 + before.matches('\n').count(),
        provides: Vec::new(),
    })
}

/// Splits code wherever an item starts at the left margin, so that an error affects only the item
/// that it is in. In a notebook, the pieces of one cell are still refused together.
pub(super) fn split_into_items(broken: &Item, is_notebook: bool) -> Vec<Item> {
    let mut items = Vec::new();
    for (first_line, code) in pieces(&broken.code) {
        let piece = Item {
            kind: Kind::Unparsed,
            names: code
                .lines()
                .find_map(declared_name)
                .map(String::from)
                .into_iter()
                .collect(),
            key: format!("{} line {first_line}", broken.label),
            cell: if is_notebook { broken.cell } else { first_line },
            label: broken.label.clone(),
            first_line,
            code,
            provides: Vec::new(),
        };
        items.extend(parse(&piece, is_notebook).unwrap_or_else(|_| vec![piece]));
        if items.len() > MAX_ITEMS {
            break;
        }
    }
    items
}

/// A piece starts with an item at the left margin, or with the comments and attributes above it.
fn pieces(code: &str) -> Vec<(usize, String)> {
    let lines: Vec<&str> = code.lines().collect();
    let first = lines.iter().find(|line| opens_item(line.trim_start()));
    let margin = first.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let at_margin =
        |line: &str| line.strip_prefix(margin).is_some_and(opens_item) || opens_item(line);
    let mut starts = vec![0];
    for (index, _) in lines.iter().enumerate().filter(|(_, line)| at_margin(line)) {
        let above = lines[..index]
            .iter()
            .rev()
            .take_while(|line| is_preamble(line.strip_prefix(margin).unwrap_or(line)));
        starts.push(index - above.count());
    }
    starts.push(lines.len());
    starts.dedup();
    let bounds = starts.windows(2);
    bounds
        .map(|at| (at[0] + 1, lines[at[0]..at[1]].join("\n")))
        .collect()
}
