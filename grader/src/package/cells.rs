//! Brings a notebook that a learner has edited up to a newer version, cell by cell.
//!
//! A cell's id is only its place in the lesson, so cells are paired by what they say. No cell
//! that the learner wrote or changed is ever altered.

use crate::text::{checksum, decode, words};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A lesson has about 60.
const MAX_CELLS: usize = 1_000;

pub struct Merged {
    pub bytes: Vec<u8>,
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

    /// Cells of one kind can always be paired, and equal ones most readily.
    fn likeness(&self, other: &Cell) -> Option<usize> {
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

/// For each of `old`, its place in `new`: the pairing, in order, with the most in common.
fn pair(old: &[Cell], new: &[Cell]) -> Vec<Option<usize>> {
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (a, one) in old.iter().enumerate().rev() {
        for (b, other) in new.iter().enumerate().rev() {
            let paired = one
                .likeness(other)
                .map_or(0, |own| own + best[a + 1][b + 1]);
            best[a][b] = paired.max(best[a + 1][b]).max(best[a][b + 1]);
        }
    }
    let mut places = vec![None; old.len()];
    let mut a = 0;
    let mut b = 0;
    while a < old.len() && b < new.len() {
        if old[a]
            .likeness(&new[b])
            .is_some_and(|own| best[a][b] == own + best[a + 1][b + 1])
        {
            places[a] = Some(b);
            (a, b) = (a + 1, b + 1);
        } else if best[a][b] == best[a + 1][b] {
            a += 1;
        } else {
            b += 1;
        }
    }
    places
}

/// `base` is the version that `mine` started as. `None` if one of them is no notebook.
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
    // What is to stand in the place of each of the learner's cells, and before the first.
    let mut slots: Vec<_> = mine.iter().map(|cell| vec![cell.json.clone()]).collect();
    slots.insert(0, Vec::new());
    let count = |cells: &[Cell], cell: &Cell| cells.iter().filter(|own| own.is_same(cell)).count();
    // Or an update that was cut short would add it twice.
    let is_there = |cell: &Cell| count(&mine, cell) >= count(&newer, cell);
    let mut updated = 0;
    let mut clashes = 0;
    let mut slot = 0;
    let mut next = 0;
    let olds = base.iter().zip(in_mine).map(Some).zip(in_newer);
    // One more round adds what comes after the last of them.
    for (old, place) in olds.chain([(None, Some(newer.len()))]) {
        for added in newer[next..place.unwrap_or(next)]
            .iter()
            .filter(|cell| !is_there(cell))
        {
            slots[slot].push(fresh(added, updated));
            updated += 1;
        }
        next = place.map_or(next, |place| place + 1);
        let Some((old, paired)) = old else { break };
        slot = paired.map_or(slot, |own| own + 1);
        // The learner may have moved it.
        let is_only_one = count(&mine, old) == 1 && count(&base, old) == 1;
        let moved = mine.iter().position(|own| is_only_one && own.is_same(old));
        let untouched = paired.filter(|&own| mine[own].is_same(old)).or(moved);
        match (place.map(|place| &newer[place]), untouched) {
            (Some(new), _) if new.is_same(old) => continue,
            (Some(new), None) if is_there(new) => continue,
            (Some(new), Some(own)) => slots[own + 1][0] = fresh(new, updated),
            (Some(new), None) if new.json["cell_type"] != "code" => {
                slots[slot].push(fresh(new, updated))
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

/// With an id that none of the learner's cells has.
fn fresh(cell: &Cell, number: usize) -> Value {
    let mut json = cell.json.clone();
    json["id"] = json!(format!("{:.12}-{number}", checksum(cell.json.to_string())));
    json
}
