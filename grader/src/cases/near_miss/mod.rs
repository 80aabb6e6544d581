//! Near misses: the written cases, each changed a little, with the reference answer's results.
//!
//! An author cannot think of every case, so this module makes more from the ones that are written.
//! `places` finds where a case can be changed, `proposals` lists the edits that are worth trying at
//! each place, and `edit` makes them. This file chooses which of the edited cases to keep: first
//! every basic edit at every place, and then extra edits while there is room for them.
//!
//! Nothing here is random, so every answer meets the same near misses, whatever the seed is.

mod edit;
mod effect;
mod names;
mod places;
mod proposals;
mod reference_words;
#[cfg(test)]
mod tests;
mod vocabulary;

use super::{Case, Check, Rule};
use crate::compile::Target;
use crate::text::{checksum, json_list};
use anyhow::Result;
use edit::{Edit, Kind};
use effect::Effect;
use places::{Place, Site, WrittenCase};
use proposals::{KeepIf, ProposalId};
pub(super) use reference_words::ReferenceWords;
use serde_json::Value;
use std::collections::{BTreeMap, HashSet, VecDeque};

/// This module's code is part of the cache key, so that a change to it makes the near misses again.
pub const SOURCE: [&str; 9] = [
    include_str!("edit.rs"),
    include_str!("effect.rs"),
    include_str!("proposals.rs"),
    include_str!("mod.rs"),
    include_str!("names.rs"),
    include_str!("places.rs"),
    include_str!("reference_words.rs"),
    include_str!("../json_tree.rs"),
    include_str!("vocabulary.rs"),
];
/// The id of every near miss's rule. An edit can make an input that any of the written rules
/// governs, and only the author knows which, so a near miss names none of them.
pub const UNKNOWN_RULE: &str = "near-miss";
const CHECK_NAME: &str = "near misses";
/// Every answer runs every case, so these set what holdouts cost. Further edits are added until
/// there are this many cases.
const USUAL_CASES: usize = 550;
/// No more cases than this are kept, even if some basic edits have not been tried.
const MAX_CASES: usize = 2_000;
const MAX_LARGE_CASES: usize = 16;
const LARGE_BYTES: usize = 3_000;
/// The size of all the large cases together. No one case may take over half of what is left.
const LARGE_CASES_BYTES: usize = 160_000;
/// An edit is given up at a place when this many of its inputs in a row were of no use.
const MAX_FAILURES: usize = 3;

/// Gives the right result of a call, or `None` where the contract leaves it open.
pub type Oracle<'a> = dyn FnMut(&[Value]) -> Result<Option<Value>> + 'a;

/// What a learner is told of a near miss, in place of its input. The plainest kinds sort first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    kind: Kind,
    place: Option<String>,
}

/// One proposed edit at one place, with the sites that it has not been tried on yet.
struct Queue<'a> {
    place: &'a Place<'a>,
    proposal: ProposalId,
    change: Change,
    is_basic: bool,
    keep_if: KeepIf,
    waiting: VecDeque<(&'a Site<'a>, Edit)>,
    /// A case that changed only the texts of the result. It is used if there is room to spare.
    fallback: Option<Candidate>,
}

/// An edited case that is worth keeping, if there is room for it.
struct Candidate {
    case: Case,
    /// Whether the edit lies inside an object that the function only copies into its result.
    is_only_copied: bool,
}

struct Search<'a, 'o> {
    oracle: &'a mut Oracle<'o>,
    /// Checksums of the arguments of the written cases, and of those that are kept.
    inputs: HashSet<String>,
    kept: BTreeMap<Change, Vec<Case>>,
    /// The proposals that have given a case in which the edited value is only copied.
    tried_on_copied_data: HashSet<ProposalId>,
    small_cases: usize,
    large_cases: usize,
    large_bytes_left: usize,
}

/// Makes one check from the cases of `rules`. `reference` is the code of the reference answer.
/// Returns `None` if the contract covers no near miss, since a check without cases proves nothing.
pub fn check(
    target: &Target,
    reference: &str,
    rules: &[&Rule],
    oracle: &mut Oracle,
) -> Result<Option<Check>> {
    let cases = || rules.iter().flat_map(|rule| &rule.cases);
    let written_cases: Vec<WrittenCase> = rules
        .iter()
        .flat_map(|rule| rule.cases.iter().map(|case| (&rule.id, case)))
        .filter(|(_, case)| case.args_as_json().len() < LARGE_BYTES)
        .map(|(rule, case)| WrittenCase::new(rule, case))
        .collect();
    let reference_words = ReferenceWords::of(reference);
    let places = places::find(&written_cases, target, &reference_words, oracle)?;
    let mut queues = queues(&places, &written_cases, &reference_words);
    let mut search = Search {
        oracle,
        inputs: cases().map(|case| checksum(case.args_as_json())).collect(),
        kept: BTreeMap::new(),
        tried_on_copied_data: HashSet::new(),
        small_cases: 0,
        large_cases: 0,
        large_bytes_left: LARGE_CASES_BYTES,
    };
    for queue in queues.iter_mut().filter(|queue| queue.is_basic) {
        if search.small_cases < MAX_CASES {
            search.advance(queue)?;
        }
    }
    while search.small_cases < USUAL_CASES && !queues.is_empty() {
        for queue in &mut queues {
            if search.small_cases >= USUAL_CASES {
                break;
            }
            match queue.fallback.take() {
                Some(candidate) => search.keep(queue, candidate),
                None => search.advance(queue)?,
            }
        }
        queues.retain(|queue| !queue.waiting.is_empty() || queue.fallback.is_some());
    }
    Ok(search.into_check())
}

/// Returns the queues in an order that gives each proposal one place before any gets a second, and
/// gives neighbouring proposals different places. If the search stops early, the cases that it has
/// kept are then spread evenly over the proposals and the places.
fn queues<'a>(
    places: &'a [Place<'a>],
    written_cases: &[WrittenCase],
    reference_words: &ReferenceWords,
) -> Vec<Queue<'a>> {
    let returned = places::returned_texts(written_cases);
    let mut by_proposal = BTreeMap::<_, Vec<Queue>>::new();
    for place in places {
        let mut own = BTreeMap::new();
        for (site_index, site) in place.sites.iter().enumerate() {
            for proposal in proposals::for_site(place, site_index, reference_words, &returned) {
                let queue = own.entry(proposal.id.clone()).or_insert_with(|| Queue {
                    place,
                    proposal: proposal.id.clone(),
                    change: Change {
                        kind: proposal.kind,
                        place: (!proposal.edit.is_widespread()).then(|| place.name.clone()),
                    },
                    is_basic: proposal.is_basic,
                    keep_if: proposal.keep_if,
                    waiting: VecDeque::new(),
                    fallback: None,
                });
                queue.waiting.push_back((site, proposal.edit));
            }
        }
        for (id, mut queue) in own {
            // There are thousands of queues, and their spare capacity would take megabytes.
            queue.waiting.shrink_to_fit();
            by_proposal.entry(id).or_default().push(queue);
        }
    }
    let mut ranked = Vec::new();
    for (index, mut queues) in by_proposal.into_values().enumerate() {
        let start = index % queues.len();
        queues.rotate_left(start);
        queues.sort_by_key(|queue| queue.place.sites[0].effect == Effect::None);
        ranked.extend(queues.into_iter().enumerate());
    }
    ranked.sort_by_key(|(rank, queue)| (*rank, queue.is_basic));
    ranked.into_iter().map(|(_, queue)| queue).collect()
}

impl Change {
    fn hint(&self) -> String {
        let kind = self.kind.in_words();
        let input = match &self.place {
            Some(place) => format!("{kind}, for {place}"),
            None => kind.into(),
        };
        format!("this check can't tell which rule is broken. The input had {input}")
    }
}

impl Search<'_, '_> {
    /// Tries the queue's edit on one site after another, until that gives a case worth keeping.
    fn advance(&mut self, queue: &mut Queue) -> Result<()> {
        let mut failures = 0;
        while let Some((site, edit)) = queue.waiting.pop_front() {
            let Some(arguments) = self.new_input(site, &edit) else {
                continue;
            };
            if let Some(returns) = (self.oracle)(&arguments)? {
                let effect = Effect::between(&site.written.returns, &returns);
                let is_worth_keeping = match queue.keep_if {
                    KeepIf::Always => true,
                    KeepIf::ValueMatters => effect.max(site.effect) > Effect::None,
                    KeepIf::DecisionChanges => effect == Effect::Decision,
                };
                let candidate = || Candidate {
                    case: Case::new(&arguments, &returns),
                    is_only_copied: site.is_only_copied(&arguments, &returns),
                };
                if is_worth_keeping {
                    self.keep(queue, candidate());
                    return Ok(());
                }
                if effect == Effect::Wording && queue.fallback.is_none() {
                    queue.fallback = Some(candidate());
                }
            }
            failures += 1;
            if failures == MAX_FAILURES {
                queue.waiting.clear();
            }
        }
        Ok(())
    }

    /// Returns `None` if the edit makes no sense here, repeats an input, or makes too large a one.
    fn new_input(&self, site: &Site, edit: &Edit) -> Option<Vec<Value>> {
        let Value::Array(arguments) = edit.apply(&site.written.arguments, &site.node)? else {
            return None;
        };
        let text = json_list(&arguments);
        let is_new = self.has_room_for(text.len()) && !self.inputs.contains(&checksum(text));
        is_new.then_some(arguments)
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= LARGE_BYTES
            || self.large_cases < MAX_LARGE_CASES && bytes <= self.large_bytes_left / 2
    }

    fn keep(&mut self, queue: &Queue, candidate: Candidate) {
        let case = candidate.case;
        let bytes = case.args_as_json().len();
        if !self.has_room_for(bytes) || !self.inputs.insert(checksum(case.args_as_json())) {
            return;
        }
        if bytes <= LARGE_BYTES {
            self.small_cases += 1;
            // Copied data, such as a tool's schema, has many places, and an edit tests the same
            // thing at all of them. The repeats use up their share of the room, but are not run.
            if candidate.is_only_copied && !self.tried_on_copied_data.insert(queue.proposal.clone())
            {
                return;
            }
        } else {
            self.large_cases += 1;
            self.large_bytes_left -= bytes;
        }
        self.kept
            .entry(queue.change.clone())
            .or_default()
            .push(case);
    }

    fn into_check(self) -> Option<Check> {
        let rule = |(change, cases): (Change, _)| Rule {
            id: UNKNOWN_RULE.into(),
            hint: change.hint(),
            shown_by: None,
            cases,
        };
        let rules: Vec<Rule> = self.kept.into_iter().map(rule).collect();
        (!rules.is_empty()).then(|| Check {
            name: CHECK_NAME.into(),
            file: Default::default(),
            rules,
        })
    }
}
