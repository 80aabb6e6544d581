//! Finds the person and the submission that a name typed after `classroom override` refers to.

use super::key::PersonKey;
use super::owners::Owners;
use super::roster::Roster;
use super::student::Listing;
use crate::lms::cells::letters;
use crate::scheme::{Rules, Scheme};
use anyhow::{Context, Result, bail, ensure};

#[derive(Default)]
pub struct OverrideTarget<'a> {
    /// This is `None` for a person who has no submission that counts.
    pub work: Option<&'a Listing>,
    /// This is `None` if the name is a group's, or is that of a submission which matches nobody.
    pub person: Option<usize>,
    /// The key and the members of a group that is named for an assessment, which has no submissions.
    pub group: Option<(PersonKey, Vec<usize>)>,
}

/// Everything that a typed name is looked up in, for one lesson.
pub struct TargetFinder<'a, 'class> {
    pub scheme: &'a Scheme,
    pub rules: &'a Rules,
    pub roster: &'a Roster,
    pub owners: &'a Owners,
    pub class: &'class [Listing],
}

impl<'class> TargetFinder<'_, 'class> {
    /// Finds the student whom a typed name refers to, and the submission that their mark comes
    /// from. If none counts for them yet, it is the unmatched submission that has that name.
    pub fn for_mark(&self, typed: &str) -> Result<OverrideTarget<'class>> {
        if let Some(members) = self.group_members(typed) {
            if self.rules.assessment.is_some() {
                let group = self.scheme.group(typed, &self.rules.lesson);
                return Ok(OverrideTarget {
                    group: group.map(|group| (PersonKey::of_group(&group.name), members)),
                    ..OverrideTarget::default()
                });
            }
            let work = self.work_counting_for(members[0]).with_context(|| {
                format!("no one piece of work counts for `{typed}`. Name each member in turn")
            })?;
            return Ok(OverrideTarget {
                work: Some(work),
                ..OverrideTarget::default()
            });
        }
        let named_work = self.work_called(typed)?;
        let is_unmatched = |work: &Listing| self.owners.unmatched(&work.id).is_some();
        let person = match (self.roster.find(typed), named_work) {
            // With no scheme, the gradebook that is given to `export` may yet match this work.
            (_, Some(work)) if is_unmatched(work) && !self.rules.is_in_scheme => None,
            (Ok(person), _) => Some(person),
            (Err(_), Some(work)) => match self.owners.senders(&work.id)[..] {
                [sender] if !is_unmatched(work) => Some(sender),
                _ => None,
            },
            (Err(why), None) => match &self.roster.namesakes(typed)[..] {
                [one, others @ ..] if others.iter().any(|other| other != one) => bail!(
                    "`{typed}` fits {one} and {}. Give the id in place of the name",
                    others.join(" and ")
                ),
                _ => bail!(
                    "for `{typed}`, {why}. Give a name or id as grades.csv or the scheme's `roster` has it"
                ),
            },
        };
        let counting_work = person.and_then(|person| self.work_counting_for(person));
        let work = match (counting_work, named_work) {
            (Some(counting), Some(named))
                if counting.id != named.id && !self.owners.people(&named.id).is_empty() =>
            {
                bail!(
                    "`{typed}` fits both {} and {}. Give a full name",
                    counting.student.name,
                    named.student.name
                )
            }
            (None, Some(named)) if person.is_some() && self.owners.is_set_aside(&named.id) => None,
            _ => counting_work.or(named_work),
        };
        Ok(OverrideTarget {
            work,
            person,
            group: None,
        })
    }

    /// Finds the submission that was handed in under a typed name, whether or not it counts. This is
    /// the one to set aside, or to bring back.
    pub fn for_setting_aside(&self, typed: &str) -> Result<OverrideTarget<'class>> {
        let people = match self.group_members(typed) {
            Some(members) => members,
            None => self.roster.find(typed).into_iter().collect(),
        };
        let is_from_them = |work: &&Listing| match self.owners.senders(&work.id)[..] {
            [sender] => people.contains(&sender),
            _ => false,
        };
        let sent: Vec<&Listing> = self.class.iter().filter(is_from_them).collect();
        let work = match (self.work_called(typed)?, &sent[..]) {
            (Some(work), _) | (None, &[work]) => work,
            _ => bail!("no one submission is from `{typed}`. Give its name as grades.csv has it"),
        };
        Ok(OverrideTarget {
            work: Some(work),
            ..OverrideTarget::default()
        })
    }

    fn work_counting_for(&self, person: usize) -> Option<&'class Listing> {
        let mut class = self.class.iter();
        class.find(|work| self.owners.people(&work.id).contains(&person))
    }

    /// The submission with this name or LMS id. An exact name wins over one that is only alike.
    fn work_called(&self, typed: &str) -> Result<Option<&'class Listing>> {
        let is_called = |work: &&Listing| {
            work.student.lms_id() == Some(typed) || letters(&work.student.name) == letters(typed)
        };
        let mut found: Vec<&Listing> = self.class.iter().filter(is_called).collect();
        if found.iter().any(|work| work.student.name == typed) {
            found.retain(|work| work.student.name == typed);
        }
        ensure!(
            found.len() < 2,
            "more than one submission is called `{typed}`. Give its id, from the `lms_id` column of grades.csv"
        );
        Ok(found.pop())
    }

    fn group_members(&self, name: &str) -> Option<Vec<usize>> {
        let group = self.scheme.group(name, &self.rules.lesson)?;
        let members = group.members.iter();
        members.map(|name| self.roster.find(name).ok()).collect()
    }
}
