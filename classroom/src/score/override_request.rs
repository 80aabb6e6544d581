//! Where an override from the page is stored, so that it takes effect.
//!
//! An override is stored under a piece of work or under a person, and a person's own outranks
//! their work's. `classroom override` may have used either, so the page looks at both.

use super::class::{Class, Member};
use crate::marks::overrides;
use crate::store::history::{EXCUSED, History, MARK, SET_ASIDE};
use crate::store::{Act, Row};
use anyhow::{Context, Result, bail, ensure};

pub struct Request<'a> {
    pub field: &'a str,
    pub value: &'a str,
    /// The key of one member of a group.
    pub member: Option<&'a str>,
}

/// A subject, and its history.
type Target<'a> = (&'a str, &'a History);

impl Request<'_> {
    pub fn give(&self, class: &Class, act: &Act, row: &Row, members: &[Member]) -> Result<()> {
        let is_personal = [MARK, EXCUSED].contains(&self.field);
        let work: Target = (&row.id, &row.history);
        // The first of these gets the override, and all of them bear on it.
        let targets: Vec<Target> = match (self.member, members) {
            (Some(key), _) => {
                ensure!(is_personal, "that is the whole group's");
                let member = members.iter().find(|member| member.key == key);
                let member = member.context("this is no longer that person's work. Reload")?;
                vec![target(member)]
            }
            // It must stay this student's if they are put in a group later.
            (None, [sole]) if is_personal => vec![target(sole), work],
            (None, [sole]) => vec![work, target(sole)],
            (None, _) => {
                self.require_someone_affected(row, members)?;
                vec![work]
            }
        };
        for (_, history) in &targets {
            if let Some(above) = overrides::outranking(history, self.field, &row.work) {
                let above = overrides::describe(&class.store.rules, above);
                bail!("that would change nothing while {above} stands. Remove that first");
            }
        }
        // Another marker's view is only seen to disagree with one that is stored beside it.
        let has_another_view = |(_, history): &&Target| {
            let standing = history.current_changes(self.field);
            standing.iter().any(|old| !act.may_replace(old))
        };
        let chosen = *targets.iter().find(has_another_view).unwrap_or(&targets[0]);
        for to in targets {
            // The marker's own earlier value goes, wherever it is.
            let value = (to.0 == chosen.0).then_some(self.value);
            act.give(to, self.field, value)?;
        }
        Ok(())
    }

    /// A group's override does not reach a member who has a mark or an excuse of their own.
    fn require_someone_affected(&self, row: &Row, members: &[Member]) -> Result<()> {
        let has_own = |member: &Member| !member.history.overrides(&row.work).is_empty();
        ensure!(
            members.is_empty() || self.field == SET_ASIDE || !members.iter().all(has_own),
            "that would change nothing while every member has an override of their own. Remove one of those first"
        );
        Ok(())
    }
}

fn target(member: &Member) -> Target<'_> {
    (&member.subject, &member.history)
}
