//! Which definitions are in effect once the cells have run in order, by the kernel's rules:
//!
//! - A later item replaces an earlier one of the same name, unless its cell was refused.
//! - An `impl` block replaces each block from an earlier cell that provides any of the same things.
//! - An `impl` block also belongs to the named item before it in its cell, and goes with that item.
//!
//! The grader is kinder in one way: the working items of a refused cell count where there is nothing
//! else of their name.

use crate::source::{Item, Kind};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Items with the same slot replace one another. A slot is a name, and whether it is a macro's name.
pub fn slot(item: &Item) -> Option<(bool, &str)> {
    match item.kind {
        Kind::Attachment | Kind::BrokenItem | Kind::BrokenStatement => None,
        Kind::Unparsed => Some((false, item.names.first().unwrap_or(&item.key))),
        kind => Some((kind == Kind::Macro, &item.key)),
    }
}

/// Chooses among `candidates`, given the cells that are known to be refused.
pub fn resolve(
    items: &[Item],
    candidates: &[usize],
    refused_cells: &HashSet<usize>,
) -> BTreeSet<usize> {
    // A refused cell's items come first, so that any accepted copy replaces them.
    let mut in_order = candidates.to_vec();
    in_order.sort_by_key(|&index| !refused_cells.contains(&items[index].cell));
    let mut newest = HashMap::new();
    for &index in &in_order {
        newest.extend(slot(&items[index]).map(|slot| (slot, index)));
    }
    let is_replaced = |owner: usize| {
        slot(&items[owner]).is_some_and(|slot| newest.get(&slot).is_some_and(|&i| i != owner))
    };
    let mut in_effect: BTreeSet<usize> = newest.values().copied().collect();
    let mut providers: HashMap<&str, Vec<usize>> = HashMap::new();
    for index in in_order {
        let block = &items[index];
        if block.kind != Kind::Attachment || owner(items, index).is_some_and(is_replaced) {
            continue;
        }
        in_effect.insert(index);
        for name in &block.provides {
            let blocks = providers.entry(name).or_default();
            // Two in one cell are a mistake, which is left for the compiler to explain.
            for earlier in blocks.extract_if(.., |other| items[*other].cell != block.cell) {
                in_effect.remove(&earlier);
            }
            blocks.push(index);
        }
    }
    in_effect
}

/// For each `impl` block that provides something again, the first block that provided it.
pub fn repeated_blocks(items: &[Item]) -> HashMap<usize, usize> {
    let mut first_providers = HashMap::new();
    let mut repeated = HashMap::new();
    for (index, block) in items.iter().enumerate() {
        for name in &block.provides {
            let first = *first_providers.entry(name).or_insert(index);
            if first != index {
                repeated.insert(index, first);
            }
        }
    }
    repeated
}

/// The named item that comes before an `impl` block in the same cell.
fn owner(items: &[Item], attachment: usize) -> Option<usize> {
    (0..attachment)
        .rev()
        .take_while(|&index| items[index].cell == items[attachment].cell)
        .find(|&index| items[index].kind == Kind::Named)
}
