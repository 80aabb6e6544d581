//! Brings a notebook that a learner has edited up to a newer version, cell by cell.
//!
//! A cell's id is only its place in the lesson, so cells are paired by what they say. No cell
//! that the learner wrote or changed is ever altered.

use crate::text::{checksum, decode, words};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Pairing takes the square of this in time. A lesson has about 60 cells.
const MAX_CELLS: usize = 1_000;

pub struct Merged {
    pub bytes: Vec<u8>,
    /// How many cells were added, replaced or removed.
    pub updated: usize,
    /// How many cells of code both the learner and the lesson have changed.
    pub clashes: usize,
}

struct Cell<'a> {
    json: &'a Value,
    text: String,
    words: BTreeSet<String>,
}

impl Cell<'_> {
    fn is_same(&self, other: &Cell) -> bool {
        self.json["cell_type"] == other.json["cell_type"] && self.text == other.text
    }

    /// A score for pairing two cells, which grows with the words that they share. Cells of
    /// different types can't be paired.
    fn similarity(&self, other: &Cell) -> Option<usize> {
        let shared = self.words.intersection(&other.words).count();
        let all = self.words.len() + other.words.len() - shared;
        let bonus = if self.is_same(other) { 200 } else { 1 };
        (self.json["cell_type"] == other.json["cell_type"])
            .then(|| bonus + 100 * shared / all.max(1))
    }
}

fn cells(notebook: &Value) -> Option<Vec<Cell<'_>>> {
    let cell = |json| {
        let source = Value::get(json, "source")?;
        let lines = source
            .as_array()
            .map_or(std::slice::from_ref(source), Vec::as_slice);
        let text = lines
            .iter()
            .map(Value::as_str)
            .collect::<Option<String>>()?;
        Some(Cell {
            words: words(&text).map(String::from).collect(),
            text: text.replace("\r\n", "\n").trim_end().into(),
            json,
        })
    };
    let all = notebook["cells"]
        .as_array()
        .filter(|all| all.len() <= MAX_CELLS)?;
    all.iter().map(cell).collect()
}

/// Gives each cell of `old` its place in `new`, as a diff does for lines. Of all the pairings that
/// keep the cells in order, it finds the one with the highest score.
fn pair(old: &[Cell], new: &[Cell]) -> Vec<Option<usize>> {
    // `best[a][b]` is the highest score for `old[a..]` and `new[b..]`.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (a, one) in old.iter().enumerate().rev() {
        for (b, other) in new.iter().enumerate().rev() {
            let paired = one
                .similarity(other)
                .map_or(0, |own| own + best[a + 1][b + 1]);
            best[a][b] = paired.max(best[a + 1][b]).max(best[a][b + 1]);
        }
    }
    let mut places = vec![None; old.len()];
    let mut a = 0;
    let mut b = 0;
    while a < old.len() && b < new.len() {
        if old[a]
            .similarity(&new[b])
            .is_some_and(|own| best[a][b] == own + best[a + 1][b + 1])
        {
            places[a] = Some(b);
            a += 1;
            b += 1;
        } else if best[a][b] == best[a + 1][b] {
            a += 1;
        } else {
            b += 1;
        }
    }
    places
}

/// A three-way merge. `mine` is the learner's notebook, `base` is the version that it started as,
/// and `newer` is the update's. The result is `None` if one of them is not a notebook.
pub fn merge(base: &[u8], mine: &[u8], newer: &[u8]) -> Option<Merged> {
    let read = |bytes| serde_json::from_str::<Value>(&decode(bytes).ok()?).ok();
    let base = read(base)?;
    let mut notebook = read(mine)?;
    let newer = read(newer)?;
    let base = cells(&base)?;
    let mine = cells(&notebook)?;
    let newer = cells(&newer)?;
    let in_mine = pair(&base, &mine);
    let in_newer = pair(&base, &newer);
    // Slot `n + 1` holds the learner's cell `n` and any new cells that follow it. Slot 0 holds new
    // cells that come before all of the learner's.
    let mut slots: Vec<_> = mine.iter().map(|cell| vec![cell.json.clone()]).collect();
    slots.insert(0, Vec::new());
    let count = |cells: &[Cell], cell: &Cell| cells.iter().filter(|own| own.is_same(cell)).count();
    // An update that was cut short may have added a cell already, and must not add it twice.
    let is_there = |cell: &Cell| count(&mine, cell) >= count(&newer, cell);
    let mut updated = 0;
    let mut clashes = 0;
    let mut slot = 0;
    let mut next = 0;
    let olds = base.iter().zip(in_mine).map(Some).zip(in_newer);
    // The extra round adds the new cells that come after the last cell of `base`.
    for (old, place) in olds.chain([(None, Some(newer.len()))]) {
        for added in newer[next..place.unwrap_or(next)]
            .iter()
            .filter(|cell| !is_there(cell))
        {
            slots[slot].push(with_new_id(added, updated));
            updated += 1;
        }
        next = place.map_or(next, |place| place + 1);
        let Some((old, paired)) = old else { break };
        slot = paired.map_or(slot, |own| own + 1);
        // The learner may have moved this cell without changing it.
        let is_only_one = count(&mine, old) == 1 && count(&base, old) == 1;
        let moved = mine.iter().position(|own| is_only_one && own.is_same(old));
        let untouched = paired.filter(|&own| mine[own].is_same(old)).or(moved);
        match (place.map(|place| &newer[place]), untouched) {
            (Some(new), _) if new.is_same(old) => continue,
            (Some(new), None) if is_there(new) => continue,
            (Some(new), Some(own)) => slots[own + 1][0] = with_new_id(new, updated),
            (Some(new), None) if new.json["cell_type"] != "code" => {
                slots[slot].push(with_new_id(new, updated))
            }
            (Some(_), None) => {
                clashes += 1;
                continue;
            }
            (None, Some(own)) => slots[own + 1][0] = Value::Null,
            (None, None) => continue,
        }
        updated += 1;
    }
    let merged: Value = slots
        .into_iter()
        .flatten()
        .filter(|cell| !cell.is_null())
        .collect();
    notebook["cells"] = merged;
    Some(Merged {
        bytes: format!("{notebook:#}\n").into(),
        updated,
        clashes,
    })
}

/// A copy of the cell, with an id that none of the learner's cells has.
fn with_new_id(cell: &Cell, number: usize) -> Value {
    let mut json = cell.json.clone();
    json["id"] = json!(format!("{:.12}-{number}", checksum(cell.json.to_string())));
    json
}
