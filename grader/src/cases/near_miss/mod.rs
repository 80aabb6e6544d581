//! Near misses: the written cases, each changed a little, with the reference answer's results.
//!
//! `places` finds where a case can be changed, and `ideas` proposes the edits for each place. This
//! file tries every basic edit at every place, and spends what room is left on further ones.
//! Nothing here is random, so every answer meets the same near misses, whatever the seed is.

mod edit;
mod effect;
mod ideas;
mod names;
mod places;
mod terms;
#[cfg(test)]
mod tests;
pub(super) mod tree;
mod vocabulary;

use super::{Case, Check, Rule};
use crate::compile::Target;
use crate::text::{checksum, json_list};
use anyhow::Result;
use edit::Kind;
use effect::Effect;
use ideas::{Idea, Need};
use places::{Place, Sample, Site};
use serde_json::Value;
use std::collections::{BTreeMap, HashSet, VecDeque};
use terms::Terms;

/// Near misses that were saved by other code than this are made again.
pub const SOURCE: [&str; 9] = [
    include_str!("edit.rs"),
    include_str!("effect.rs"),
    include_str!("ideas.rs"),
    include_str!("mod.rs"),
    include_str!("names.rs"),
    include_str!("places.rs"),
    include_str!("terms.rs"),
    include_str!("tree.rs"),
    include_str!("vocabulary.rs"),
];
/// The id of every near miss's rule. An edit can make an input that any of the written rules
/// governs, and only the author knows which, so a near miss names none of them.
pub const UNKNOWN_RULE: &str = "near-miss";
const CHECK_NAME: &str = "near misses";
/// Every answer runs every case, so these set what holdouts cost. Further edits are added until
/// there are this many cases.
const USUAL_CASES: usize = 550;
/// Even the basic edits stop here.
const MAX_CASES: usize = 2_000;
const MAX_LARGE_CASES: usize = 16;
const LARGE_BYTES: usize = 3_000;
/// For all the large cases together. No one of them may take over half of what is left.
const ROOM_FOR_LARGE: usize = 160_000;
/// An edit is given up at a place when this many of its inputs in a row were of no use.
const MAX_FAILURES: usize = 3;

/// The right result of a call, or `None` where the contract leaves it open.
pub type Oracle<'a> = dyn FnMut(&[Value]) -> Result<Option<Value>> + 'a;

/// What a learner is told of a near miss, in place of its input. The plainest kinds sort first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    kind: Kind,
    place: Option<String>,
}

/// One idea at one place, with the sites that it has not been tried on yet.
struct Queue<'a> {
    place: &'a Place<'a>,
    change: Change,
    is_basic: bool,
    waiting: VecDeque<(&'a Site<'a>, Idea)>,
    /// A case that changed only the texts of the result. It is used if there is room to spare.
    spare: Option<Case>,
}

struct Search<'a, 'o> {
    oracle: &'a mut Oracle<'o>,
    /// Checksums of the arguments of the written cases, and of those that are kept.
    inputs: HashSet<String>,
    kept: BTreeMap<Change, Vec<Case>>,
    small_cases: usize,
    large_cases: usize,
    room_for_large: usize,
}

/// Makes one check from the cases of `rules`. `reference` is the code of the reference answer.
/// Returns `None` if the contract covers no near miss, since a check without cases proves nothing.
pub fn check(
    target: &Target,
    reference: &str,
    rules: &[&Rule],
    oracle: &mut Oracle,
) -> Result<Option<Check>> {
    let written = || rules.iter().flat_map(|rule| &rule.cases);
    let samples: Vec<Sample> = rules
        .iter()
        .flat_map(|rule| rule.cases.iter().map(|case| (&rule.id, case)))
        .filter(|(_, case)| case.args_as_json().len() < LARGE_BYTES)
        .map(|(rule, case)| Sample::new(rule, case))
        .collect();
    let terms = Terms::of(reference);
    let places = places::find(&samples, target, &terms, oracle)?;
    let mut queues = queues(&places, &samples, &terms);
    let mut search = Search {
        oracle,
        inputs: written()
            .map(|case| checksum(case.args_as_json()))
            .collect(),
        kept: BTreeMap::new(),
        small_cases: 0,
        large_cases: 0,
        room_for_large: ROOM_FOR_LARGE,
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
            match queue.spare.take() {
                Some(case) => search.keep(queue, case),
                None => search.advance(queue)?,
            }
        }
        queues.retain(|queue| !queue.waiting.is_empty() || queue.spare.is_some());
    }
    Ok(search.into_check())
}

/// Returns the queues in an order that gives each idea one place before any gets a second, and
/// gives neighbouring ideas different places. Wherever the room ends, it is then evenly shared.
fn queues<'a>(places: &'a [Place<'a>], samples: &[Sample], terms: &Terms) -> Vec<Queue<'a>> {
    let returned = places::returned_texts(samples);
    let mut by_idea = BTreeMap::<_, Vec<Queue>>::new();
    for place in places {
        let mut own = BTreeMap::new();
        for (turn, site) in place.sites.iter().enumerate() {
            for idea in ideas::for_site(place, turn, terms, &returned) {
                let queue = own.entry(idea.id.clone()).or_insert_with(|| Queue {
                    place,
                    change: Change {
                        kind: idea.kind,
                        place: (!idea.edit.is_widespread()).then(|| place.name.clone()),
                    },
                    is_basic: idea.is_basic,
                    waiting: VecDeque::new(),
                    spare: None,
                });
                queue.waiting.push_back((site, idea));
            }
        }
        for (id, queue) in own {
            by_idea.entry(id).or_default().push(queue);
        }
    }
    let mut ranked = Vec::new();
    for (index, mut queues) in by_idea.into_values().enumerate() {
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
    /// Tries the queue's idea on one site after another, until that gives a case worth keeping.
    fn advance(&mut self, queue: &mut Queue) -> Result<()> {
        let mut failures = 0;
        while let Some((site, idea)) = queue.waiting.pop_front() {
            let Some(arguments) = self.new_input(site, &idea) else {
                continue;
            };
            if let Some(returns) = (self.oracle)(&arguments)? {
                let effect = Effect::between(&site.sample.returns, &returns);
                let is_worth_keeping = match idea.need {
                    Need::Nothing => true,
                    Need::Relevance => effect.max(site.effect) > Effect::None,
                    Need::Decision => effect == Effect::Decision,
                };
                if is_worth_keeping {
                    self.keep(queue, Case::new(&arguments, &returns));
                    return Ok(());
                }
                if effect == Effect::Wording && queue.spare.is_none() {
                    queue.spare = Some(Case::new(&arguments, &returns));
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
    fn new_input(&self, site: &Site, idea: &Idea) -> Option<Vec<Value>> {
        let Value::Array(arguments) = idea.edit.apply(&site.sample.arguments, &site.node)? else {
            return None;
        };
        let text = json_list(&arguments);
        let is_new = self.has_room_for(text.len()) && !self.inputs.contains(&checksum(text));
        is_new.then_some(arguments)
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        bytes <= LARGE_BYTES
            || self.large_cases < MAX_LARGE_CASES && bytes <= self.room_for_large / 2
    }

    fn keep(&mut self, queue: &Queue, case: Case) {
        let bytes = case.args_as_json().len();
        if !self.has_room_for(bytes) || !self.inputs.insert(checksum(case.args_as_json())) {
            return;
        }
        if bytes <= LARGE_BYTES {
            self.small_cases += 1;
        } else {
            self.large_cases += 1;
            self.room_for_large -= bytes;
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
