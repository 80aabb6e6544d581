//! Decides which items to refuse, after a run of the compiler has given errors.

use super::{Selection, in_effect};
use crate::report::BuildError;
use crate::source::Kind;
use crate::text::words;
use std::collections::{BTreeMap, HashSet};

/// An item that failed, perhaps only because a later cell changed the meaning of a name that it
/// uses. It is compiled again without those later items before it is refused.
pub struct Retrial {
    pub first_error: BuildError,
    /// The sets of later items that are still to be left out. The last set is being tried now.
    pub trials: Vec<Vec<usize>>,
}

impl Selection<'_> {
    /// Takes note of one round's errors, by item.
    pub fn blame(&mut self, mut errors: BTreeMap<usize, BuildError>) {
        // Syntax errors and retrials are dealt with first, because they can cause the other errors.
        let comes_first = |index: &usize| {
            self.items[*index].kind >= Kind::Unparsed || self.retrials.contains_key(index)
        };
        let mut first: Vec<usize> = errors.keys().copied().filter(comes_first).collect();
        if first.is_empty() {
            first = self.independent(errors.keys().copied().collect());
        }
        errors.retain(|index, _| first.contains(index));
        for (index, error) in errors {
            self.blame_one(index, error);
        }
    }

    /// The failing items that use nothing from another failing cell, and so are at fault themselves.
    /// If there are none, the first failing item is returned.
    fn independent(&self, failing: Vec<usize>) -> Vec<usize> {
        let cells: HashSet<usize> = failing.iter().map(|&i| self.items[i].cell).collect();
        let mut at_fault = failing.clone();
        at_fault.retain(|&index| {
            let item = &self.items[index];
            let used: HashSet<&str> = words(&item.code).collect();
            let mut suspects = self
                .items
                .iter()
                .filter(|other| other.cell != item.cell && cells.contains(&other.cell));
            item.kind == Kind::Import
                || !suspects.any(|other| other.names.iter().any(|name| used.contains(&**name)))
        });
        if at_fault.is_empty() {
            at_fault.extend(failing.first());
        }
        at_fault
    }

    fn blame_one(&mut self, index: usize, error: BuildError) {
        let item = &self.items[index];
        if item.kind >= Kind::Unparsed {
            for sibling in (0..self.items.len()).filter(|&i| self.items[i].cell == item.cell) {
                self.refused.entry(sibling).or_insert_with(|| error.clone());
            }
            return;
        }
        let retrial = match self.retrials.remove(&index) {
            Some(mut retrial) => {
                retrial.trials.pop();
                retrial
            }
            None => Retrial {
                first_error: self.root_cause(error),
                trials: self.trials(index),
            },
        };
        if retrial.trials.is_empty() {
            // Its exact copies would fail too, each in a round of its own.
            for copy in (0..=index).filter(|&i| self.items[i].code == item.code) {
                self.refused.insert(copy, retrial.first_error.clone());
            }
        } else {
            self.retrials.insert(index, retrial);
        }
    }

    /// The sets of later items to leave out, from among those that define a name that this item uses.
    /// They are tried from the end: each item alone, then those that replace something, then all.
    fn trials(&self, index: usize) -> Vec<Vec<usize>> {
        let item = &self.items[index];
        let used: HashSet<&str> = words(&item.code).collect();
        // A method can be called without naming its type.
        let repeated = in_effect::repeated_blocks(self.items);
        let mut all = self.candidates();
        all.retain(|other| {
            let is_repeat = repeated.contains_key(other);
            let other = &self.items[*other];
            other.cell > item.cell
                && (is_repeat || other.names.iter().any(|name| used.contains(name.as_str())))
                && !self.targets.iter().any(|target| other.defines(target))
                && !other.is_broken_cell()
        });
        let earlier = self.items[..index].iter().filter_map(in_effect::slot);
        let earlier: HashSet<_> = earlier.collect();
        let mut replacements = all.clone();
        replacements.retain(|other| {
            let slot = in_effect::slot(&self.items[*other]);
            repeated.contains_key(other) || slot.is_some_and(|slot| earlier.contains(&slot))
        });
        let live = self.live();
        let alone = all.iter().filter(|i| live.contains(i)).map(|&i| vec![i]);
        let mut trials = vec![all.clone(), replacements];
        trials.extend(alone);
        trials.retain(|trial| !trial.is_empty());
        trials.dedup();
        trials
    }

    /// Replaces an error such as "cannot find `helper`" with the error that got `helper` refused.
    fn root_cause(&self, error: BuildError) -> BuildError {
        let is_missing = |name: &String| {
            error.message.contains(&format!("`{name}`")) && self.definition(name).is_none()
        };
        let cause = self.refused.iter().rfind(|(index, _)| {
            let item = &self.items[**index];
            let methods = item
                .provides
                .iter()
                .filter_map(|path| path.split_once("::"));
            item.names.iter().any(is_missing)
                || methods
                    .into_iter()
                    .any(|(_, name)| is_missing(&name.into()))
        });
        cause.map_or_else(|| error.clone(), |(_, cause)| cause.clone())
    }
}
