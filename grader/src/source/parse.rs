//! Reads the items of each cell, as far as its syntax allows.

use super::item::{Cell, Item, MAX_ITEMS};
use super::recovery;
use super::syntax::{self, ParseError};
use crate::text::words;
use anyhow::{Result, anyhow, ensure};

/// `syn` recurses on nested code, and must not overflow the grader's stack on any of it.
const PARSER_STACK_BYTES: usize = 256 << 20;

pub(super) fn items(cells: &[Cell], is_notebook: bool) -> Result<Vec<Item>> {
    let read_all = || {
        let mut items = Vec::new();
        for (number, cell) in cells.iter().enumerate() {
            if !words(&cell.code).any(recovery::starts_item) {
                continue;
            }
            let whole = Item {
                cell: number,
                ..Item::whole(cell)
            };
            match syntax::parse(&whole, is_notebook) {
                Ok(found) => items.extend(found),
                Err(ParseError::Syntax(rest)) if is_notebook => {
                    items.extend(recovery::broken_cell(whole, rest))
                }
                Err(_) => items.extend(recovery::split_into_items(&whole, is_notebook)),
            }
            ensure!(
                items.len() <= MAX_ITEMS,
                "it has over {MAX_ITEMS} functions, types and imports. \
                 Remove what the lesson doesn't need"
            );
        }
        Ok(items)
    };
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        let parsed = parser.spawn_scoped(scope, read_all)?.join();
        parsed.map_err(|_| anyhow!("its code could not be parsed"))?
    })
}
