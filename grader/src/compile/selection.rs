//! Chooses the items to compile: the newest working definition of each thing that a target needs.
//!
//! A notebook may define a function several times. The kernel refuses a cell that does not compile,
//! and keeps the earlier definition. The grader never runs a notebook, so it finds the same result
//! by compiling, refusing the items that have errors, and compiling again. `in_effect` holds the
//! kernel's rules for which definition wins, and `blame` decides which items to refuse.

mod blame;
mod in_effect;

use super::messages;
use crate::report::BuildError;
use crate::source::{Item, Kind, Submission};
use crate::text::words;
use in_effect::slot;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub struct Selection<'a> {
    items: &'a [Item],
    targets: Vec<&'a str>,
    /// Items that don't compile, with the reason.
    refused: BTreeMap<usize, BuildError>,
    /// Items that failed, and are being tried again without some later items.
    retrials: BTreeMap<usize, blame::Retrial>,
    /// False if the kernel had a crate that we lack. It may then have accepted what we refuse, so
    /// an earlier copy must not be graded instead.
    pub agrees_with_kernel: bool,
}

impl<'a> Selection<'a> {
    pub fn new(items: &'a [Item], targets: Vec<&'a str>) -> Self {
        Selection {
            items,
            targets,
            refused: BTreeMap::new(),
            retrials: BTreeMap::new(),
            agrees_with_kernel: true,
        }
    }

    /// The items that are refused, or are left out for a retrial, each with the reason.
    fn set_aside(&self) -> BTreeMap<usize, &BuildError> {
        let on_trial = self.retrials.values().flat_map(|retrial| {
            let trial = retrial.trials.last().into_iter().flatten();
            trial.map(|index| (index, &retrial.first_error))
        });
        let all = on_trial.chain(&self.refused);
        all.map(|(index, error)| (*index, error)).collect()
    }

    /// The grader supplies its own `main`. And importing the library's version of an exercise's
    /// function is not an answer.
    fn is_ignored(&self, item: &Item) -> bool {
        match item.kind {
            Kind::Import if words(&item.code).nth(1) == Some("mcp_lab") => {
                self.targets.iter().any(|target| item.defines(target))
            }
            _ => item.defines("main") && !item.is_broken_cell(),
        }
    }

    fn candidates(&self) -> Vec<usize> {
        let set_aside = self.set_aside();
        (0..self.items.len())
            .filter(|index| !set_aside.contains_key(index) && !self.is_ignored(&self.items[*index]))
            .collect()
    }

    fn in_effect(&self) -> BTreeSet<usize> {
        let mut candidates = self.candidates();
        if self.agrees_with_kernel {
            let cells = self.set_aside().into_keys().map(|i| self.items[i].cell);
            return in_effect::resolve(self.items, &candidates, &cells.collect());
        }
        candidates.extend(self.refused.keys());
        candidates.sort();
        let mut in_effect = in_effect::resolve(self.items, &candidates, &HashSet::new());
        in_effect.retain(|i| !self.refused.contains_key(i));
        in_effect
    }

    /// The items in effect. A cell with a syntax error is added if it is the last to define some
    /// name, until the compiler has given its message.
    fn live(&self) -> BTreeSet<usize> {
        let mut last = HashMap::new();
        for (index, item) in self.items.iter().enumerate() {
            if item.kind != Kind::Attachment {
                last.extend(item.names.iter().map(|name| (name, index)));
            }
        }
        let unexplained =
            |i: &usize| self.items[*i].is_broken_cell() && !self.refused.contains_key(i);
        let mut live = self.in_effect();
        live.extend(last.into_values().filter(unexplained));
        live
    }

    pub fn definition(&self, name: &str) -> Option<usize> {
        let mut live = self.live().into_iter();
        live.rfind(|&index| self.items[index].defines(name))
    }

    /// A module or macro call from which `name` might come. Only the compiler can tell.
    pub fn possible_source(&self, name: &str) -> Option<usize> {
        let mut live = self.live().into_iter();
        live.rfind(|&index| self.items[index].might_make(name))
    }

    /// The items that `names` need, in an order that doesn't depend on the order of the cells.
    pub fn needed_by(&self, names: &[&str]) -> Vec<usize> {
        self.with_dependencies(names, |item| item.kind == Kind::Unparsed)
    }

    /// The items that `names` need. If a cell changes a definition, all of that cell is added,
    /// because an error anywhere in it would have made the kernel refuse the change.
    pub fn to_compile(&self, names: &[&str]) -> Vec<usize> {
        let mut first_copies = HashMap::new();
        for item in self.items.iter().rev() {
            first_copies.extend(slot(item).map(|slot| (slot, item)));
        }
        let changes = |item: &Item| {
            let first = slot(item).map(|slot| first_copies[&slot]);
            first.is_some_and(|first| first.cell != item.cell && first.code != item.code)
        };
        let changing = self.items.iter().filter(|item| changes(item));
        let mut cells: HashSet<usize> = changing.map(|item| item.cell).collect();
        for (repeat, first) in in_effect::repeated_blocks(self.items) {
            let repeat = &self.items[repeat];
            let first = &self.items[first];
            if first.cell != repeat.cell && first.code != repeat.code {
                cells.insert(repeat.cell);
            }
        }
        self.with_dependencies(names, |item| {
            item.kind == Kind::Unparsed || cells.contains(&item.cell)
        })
    }

    fn with_dependencies(
        &self,
        names: &[&str],
        comes_with_its_cell: impl Fn(&Item) -> bool,
    ) -> Vec<usize> {
        let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut by_cell: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut wanted = Vec::new();
        for index in self.live() {
            let item = &self.items[index];
            if item.kind == Kind::Import || item.kind == Kind::Attachment && item.names.is_empty() {
                wanted.push(index);
            }
            if comes_with_its_cell(item) {
                by_cell.entry(item.cell).or_default().push(index);
            }
            for name in &item.names {
                by_name.entry(name).or_default().push(index);
            }
        }
        wanted.extend(
            names
                .iter()
                .filter_map(|name| by_name.remove(name))
                .flatten(),
        );
        let mut chosen = HashSet::new();
        while let Some(index) = wanted.pop() {
            let item = &self.items[index];
            if chosen.insert(index) {
                wanted.extend(
                    words(&item.code)
                        .filter_map(|word| by_name.remove(word))
                        .flatten(),
                );
                wanted.extend(by_cell.remove(&item.cell).into_iter().flatten());
            }
        }
        let mut chosen: Vec<_> = chosen.into_iter().collect();
        chosen.sort_by_key(|&index| match &self.items[index] {
            item if item.kind == Kind::Macro => (Kind::Macro, None, index),
            item => (item.kind, Some(&item.key), index),
        });
        chosen
    }

    /// Why the last definition of `name` was refused, if it was.
    pub fn refusal_of(&self, name: &str) -> Option<&BuildError> {
        let mut refused = self.refused.iter();
        let last = refused.rfind(|(index, _)| {
            self.items[**index].defines(name) || self.items[**index].might_make(name)
        });
        Some(last?.1)
    }

    /// A note for each newer definition that does not count, so that the learner knows of it.
    pub fn notes(&self, names: &[&str]) -> Vec<String> {
        let set_aside = self.set_aside();
        let passed_over = self.needed_by(names).into_iter().filter_map(|index| {
            let counted = &self.items[index];
            let name = slot(counted).map_or(counted.key.trim(), |(_, name)| name);
            let provides: HashSet<&String> = counted.provides.iter().collect();
            let is_a_copy = |item: &Item| {
                item.defines(name) || item.provides.iter().any(|own| provides.contains(own))
            };
            let mut later = self.items[index + 1..].iter();
            let last = later.rfind(|item| is_a_copy(item) && item.code != counted.code)?;
            let mut errors = set_aside.iter();
            let (_, error) = errors.find(|(other, _)| self.items[**other].cell == last.cell)?;
            Some(messages::earlier_counts(
                name,
                &counted.place_of_function(name),
                error,
            ))
        });
        passed_over.take(messages::MAX_NOTES).collect()
    }
}

/// The functions called `names`, and the helpers and imports that they need.
pub fn needed_items<'a>(submission: &'a Submission, names: &[&str]) -> Vec<&'a Item> {
    let chosen = Selection::new(&submission.items, names.into()).needed_by(names);
    chosen
        .into_iter()
        .map(|index| &submission.items[index])
        .collect()
}
