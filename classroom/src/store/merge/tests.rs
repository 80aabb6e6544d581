//! Tests of merging, including copies on which markers did things at random.

use crate::rubric::Rubric;
use crate::scheme::Rules;
use crate::store::history::{COMMENT, History, MARK};
use crate::store::{FILE, Store};
use grader::Kit;
use std::sync::Arc;
use tempfile::TempDir;

/// Changes that are stored under a person need no graded row.
const SUBJECT: &str = "person:ada";
const SCORE: &str = "score:prediction";

struct ClassCopy {
    store: Store,
    folder: TempDir,
}

impl ClassCopy {
    fn first() -> ClassCopy {
        let kit = Kit::at(Kit::built_from()).unwrap();
        let rules = Rules::without_scheme("20", Arc::new(Rubric::read(&kit).unwrap()));
        let copy = ClassCopy::open(TempDir::new().unwrap(), rules);
        copy.store.set("lesson", "20").unwrap();
        copy
    }

    fn open(folder: TempDir, rules: Rules) -> ClassCopy {
        let store = Store::connect(folder.path(), Arc::default(), rules).unwrap();
        let without_waiting = "PRAGMA synchronous = OFF";
        store.database.execute_batch(without_waiting).unwrap();
        ClassCopy { store, folder }
    }

    fn duplicate(&self) -> ClassCopy {
        let folder = TempDir::new().unwrap();
        std::fs::copy(self.folder.path().join(FILE), folder.path().join(FILE)).unwrap();
        ClassCopy::open(folder, self.store.rules.clone())
    }

    fn merge(&self, other: &ClassCopy) -> usize {
        self.store.merge(other.folder.path()).unwrap()
    }

    fn history(&self) -> History {
        self.store.history(SUBJECT).unwrap()
    }

    fn comment(&self, marker: &str, text: &str) {
        let act = self.store.act(marker, "work", "").unwrap();
        act.comment((SUBJECT, &self.history()), text).unwrap();
    }

    /// Undoes the newest change that can be, after passing over `skipped` of them.
    fn undo(&self, marker: &str, skipped: usize) {
        let history = self.history();
        let mut undoable = history.0.iter().rev().filter(|one| history.can_undo(one));
        if let Some(change) = undoable.nth(skipped) {
            let act = self.store.act(marker, "work", "").unwrap();
            act.undo(&[&history], &change.act).unwrap();
        }
    }

    fn act_at_random(&self, random: &mut fastrand::Rng) {
        let marker = ["Kim", "Lee"][usize::from(random.u8(..4) == 0)];
        let history = self.history();
        let to = (SUBJECT, &history);
        let act = self.store.act(marker, "work", "a reason").unwrap();
        let field = [SCORE, MARK][random.usize(..2)];
        let value = [None, Some("1"), Some("2")][random.usize(..3)];
        let mut text = history.comment();
        match random.u8(..10) {
            0..4 => self.comment(marker, &format!("{text}{}", random.alphabetic())),
            4 => {
                text.pop();
                self.comment(marker, &text);
            }
            5 | 6 => self.undo(marker, random.usize(..2)),
            7 | 8 => act.give(to, field, value).unwrap(),
            _ => act.settle(to, field, value).unwrap(),
        }
    }

    /// Every change, and then which of them are current, in the order in which a page shows them.
    fn contents(&self) -> (Vec<String>, Vec<String>) {
        let history = self.history();
        let mut changes: Vec<String> = history.0.iter().map(|one| one.id.clone()).collect();
        changes.sort();
        let current = [COMMENT, SCORE, MARK]
            .into_iter()
            .flat_map(|field| history.values(field, "work"));
        (changes, current.map(|one| one.id.clone()).collect())
    }
}

#[test]
fn a_draft_that_was_copied_stays_undone() {
    for before in ["", "An older comment."] {
        let ours = ClassCopy::first();
        ours.comment("Lee", before);
        ours.comment("Kim", "This is");
        let theirs = ours.duplicate();
        ours.comment("Kim", "This is too");
        ours.comment("Kim", "This is too harsh");
        ours.undo("Kim", 0);
        ours.merge(&theirs);
        theirs.merge(&ours);
        assert_eq!(ours.history().comment(), before);
        assert_eq!(ours.contents(), theirs.contents());

        ours.undo("Kim", 0);
        assert_eq!(ours.history().comment(), "This is too harsh");
    }
}

#[test]
fn an_edit_of_a_copied_draft_outlives_the_undoing_of_that_draft() {
    let ours = ClassCopy::first();
    ours.comment("Lee", "Old");
    ours.comment("Kim", "New");
    let theirs = ours.duplicate();
    ours.comment("Kim", "New, and wrong");
    ours.undo("Kim", 0);
    theirs.comment("Max", "New, and right");
    ours.merge(&theirs);
    assert_eq!(ours.history().comment(), "New, and right");
}

#[test]
fn what_both_copies_undid_comes_back_in_one_step() {
    let ours = ClassCopy::first();
    ours.comment("Kim", "Good");
    let theirs = ours.duplicate();
    ours.undo("Kim", 0);
    theirs.undo("Kim", 0);
    ours.merge(&theirs);
    ours.undo("Kim", 0);
    assert_eq!(ours.history().comment(), "Good");
}

#[test]
#[ignore = "slow"]
fn a_copy_that_nobody_worked_on_changes_no_current_value() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ours = ClassCopy::first();
        let mut backups = Vec::new();
        for _ in 0..15 {
            ours.act_at_random(&mut random);
            backups.push(ours.duplicate());
        }
        let current = ours.contents().1;
        for backup in &backups {
            ours.merge(backup);
            assert_eq!(ours.contents().1, current, "seed {seed}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn merging_is_commutative_associative_and_idempotent() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut copies = vec![ClassCopy::first()];
        for step in 0..40 {
            let one = &copies[random.usize(..copies.len())];
            let other = &copies[random.usize(..copies.len())];
            if step == 5 || step == 12 {
                copies.push(one.duplicate());
            } else if random.u8(..10) == 0 {
                one.merge(other);
            } else {
                one.act_at_random(&mut random);
            }
        }
        let merged_in_order = |order: [usize; 3]| {
            let merged = copies[order[0]].duplicate();
            merged.merge(&copies[order[1]]);
            merged.merge(&copies[order[2]]);
            for copy in &copies {
                assert_eq!(merged.merge(copy), 0, "seed {seed}");
            }
            merged.contents()
        };
        let expected = merged_in_order([0, 1, 2]);
        for order in [[1, 0, 2], [2, 1, 0], [1, 2, 0]] {
            assert_eq!(merged_in_order(order), expected, "seed {seed}");
        }
    }
}
