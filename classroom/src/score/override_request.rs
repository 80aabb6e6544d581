//! Decides where to store an override from the scoring page, so that it takes effect.
//!
//! An override is stored under a submission or under a person, and a person's own takes precedence.
//! `classroom override` may have used either place, so the page looks in both.

use super::class::{Class, Member};
use crate::marks::overrides;
use crate::store::history::{EXCUSED, History, MARK, SET_ASIDE};
use crate::store::{Act, Row};
use anyhow::{Result, bail, ensure};

pub struct OverrideRequest<'a> {
    pub field: &'a str,
    pub value: &'a str,
    /// If the override is for one member of a group, this is that member's key.
    pub member: Option<&'a str>,
}

/// The name that changes are stored under, and the changes that it already has.
type Target<'a> = (&'a str, &'a History);

impl OverrideRequest<'_> {
    pub fn give(&self, class: &Class, act: &Act, row: &Row, members: &[Member]) -> Result<()> {
        let is_personal = [MARK, EXCUSED].contains(&self.field);
        let work: Target = (&row.id, &row.history);
        // The overrides under all of these affect the mark. The new one usually goes under the first.
        let targets: Vec<Target> = match (self.member, members) {
            (Some(key), _) => {
                ensure!(
                    is_personal,
                    "that override can only be given to the whole group"
                );
                vec![Member::find(members, key)?.subject_and_history()]
            }
            // A mark or an excuse must stay this student's own if they are put in a group later.
            (None, [sole]) if is_personal => vec![sole.subject_and_history(), work],
            (None, [sole]) => vec![work, sole.subject_and_history()],
            (None, _) => {
                self.require_someone_affected(row, members)?;
                vec![work]
            }
        };
        for (_, history) in &targets {
            if let Some(stronger) = overrides::stronger_override(history, self.field, &row.work) {
                let stronger = overrides::describe(&class.store.rules, stronger);
                bail!(
                    "that would change nothing, because the override {stronger} takes precedence. Remove that first"
                );
            }
        }
        // Two overrides show as a disagreement only if they are under the same subject. So if another
        // marker has given one, the new one goes beside it.
        let has_other_markers = |(_, history): &&Target| {
            let current = history.current_changes(self.field);
            current.iter().any(|old| !act.may_replace(old))
        };
        let (chosen, _) = *targets
            .iter()
            .find(has_other_markers)
            .unwrap_or(&targets[0]);
        for (subject, history) in targets {
            // Under the other subjects, this removes the marker's own earlier value.
            let value = (subject == chosen).then_some(self.value);
            act.give((subject, history), self.field, value)?;
        }
        Ok(())
    }

    /// A group's override does not reach a member who has a mark or an excuse of their own.
    fn require_someone_affected(&self, row: &Row, members: &[Member]) -> Result<()> {
        let has_own = |member: &Member| !member.history.overrides(&row.work).is_empty();
        ensure!(
            members.is_empty() || self.field == SET_ASIDE || !members.iter().all(has_own),
            "that would change nothing, because every member has an override of their own. Remove one of those first"
        );
        Ok(())
    }
}
