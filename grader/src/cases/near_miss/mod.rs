//! Near misses: the written cases, each changed a little, with the reference answer's results.
//!
//! `ideas` proposes edits for each value in a case. This file spreads a budget evenly over them,
//! keeps those that stay inside the contract, and has `nearest` name the rule that each one tests.

mod edit;
mod ideas;
mod nearest;
pub(super) mod tree;
mod vocabulary;

use super::{Case, Check, Rule};
use crate::text::json_list;
use anyhow::Result;
use edit::Kind;
use fastrand::Rng;
use ideas::{Idea, Pool};
use nearest::{Features, outcome};
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use tree::Node;
use vocabulary::OPTIONAL_KEYS;

/// Near misses that were saved by other code than this are made again.
pub const SOURCE: [&str; 6] = [
    include_str!("edit.rs"),
    include_str!("ideas.rs"),
    include_str!("mod.rs"),
    include_str!("nearest.rs"),
    include_str!("tree.rs"),
    include_str!("vocabulary.rs"),
];
const CHECK_NAME: &str = "near misses";
/// Every answer runs every case, so these two set what holdouts cost.
const MAX_CASES: usize = 600;
const MAX_LARGE_CASES: usize = 16;
const MAX_TRIES: usize = 6 * MAX_CASES;
/// Some ideas make no sense, or repeat a case. The rest would only fill memory.
const MAX_IDEAS: usize = MAX_TRIES * 3 / 2;
const MAX_LARGE_TRIES: usize = 4 * MAX_LARGE_CASES;
/// The share of the cases that has one edit. The rest have several.
const SINGLE_EDITS: usize = MAX_CASES * 4 / 5;
const LARGE_BYTES: usize = 3_000;
/// For all the large cases together. No one of them may take over half of what is left.
const ROOM_FOR_LARGE: usize = 160_000;
/// How many values with one role each idea may be tried on.
const VALUES_A_ROLE: usize = 8;

/// The right result of a call, or `None` where the contract leaves it open.
pub type Oracle<'a> = dyn FnMut(&[Value]) -> Result<Option<Value>> + 'a;

/// A case to start from, or one that is being made.
struct Sample<'a> {
    rule: &'a Rule,
    arguments: Value,
    returns: Value,
    outcome: String,
    features: Features,
}

/// One that was made, in a tenth of a `Sample`'s memory.
struct Kept<'a> {
    kind: Kind,
    rule: &'a Rule,
    case: Case,
    outcome: String,
}

struct Search<'a, 'o> {
    written: &'a [Sample<'a>],
    oracle: &'a mut Oracle<'o>,
    /// Hashes of the arguments.
    tried: HashSet<u64>,
    large_tries: usize,
    room: usize,
    small: Vec<Kept<'a>>,
    large: Vec<Kept<'a>>,
}

/// One check, made from the cases of `rules`.
pub fn check(rules: &[&Rule], seed: u64, oracle: &mut Oracle) -> Result<Check> {
    let mut written = Vec::new();
    for rule in rules {
        written.extend(rule.cases.iter().map(|case| Sample::of(rule, case)));
    }
    let mut search = Search {
        written: &written,
        oracle,
        tried: written
            .iter()
            .map(|case| hash(&case.arguments.to_string()))
            .collect(),
        large_tries: 0,
        room: ROOM_FOR_LARGE,
        small: Vec::new(),
        large: Vec::new(),
    };
    let material = Material::gather(&written);
    let random = &mut Rng::with_seed(seed);
    search.edit_once(&material, random)?;
    search.edit_again(&material, random)?;
    Ok(search.into_check())
}

impl<'a> Sample<'a> {
    fn of(rule: &'a Rule, case: &Case) -> Self {
        Sample::new(rule, case.args().into(), case.returns())
    }

    fn new(rule: &'a Rule, arguments: Value, returns: Value) -> Self {
        Sample {
            rule,
            outcome: outcome(&returns),
            features: Features::of(&arguments),
            arguments,
            returns,
        }
    }
}

/// The small written cases, taken apart.
struct Material<'a> {
    cases: Vec<(&'a Sample<'a>, Vec<Node<'a>>)>,
    by_role: BTreeMap<String, Vec<&'a Value>>,
    unusual_keys: BTreeMap<String, Vec<&'static str>>,
    returned: Vec<String>,
}

impl<'a> Material<'a> {
    fn gather(written: &'a [Sample<'a>]) -> Self {
        let (mut cases, mut by_role) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let mut returned = Vec::new();
        for case in written {
            let shown = case.arguments.to_string();
            if shown.len() >= LARGE_BYTES {
                continue;
            }
            let nodes = tree::nodes(&case.arguments);
            for node in &nodes {
                by_role
                    .entry(node.role.clone())
                    .or_default()
                    .push(node.value);
            }
            let result = Value::from(vec![case.returns.clone()]);
            let texts = tree::nodes(&result)
                .into_iter()
                .filter_map(|node| node.value.as_str());
            returned.extend(texts.filter(|text| !shown.contains(text)).map(String::from));
            cases.push((case, nodes));
        }
        returned.sort();
        returned.dedup();
        let unusual = |(role, values): (&String, &Vec<&Value>)| {
            let holders = |key: &str| {
                values
                    .iter()
                    .filter(|value| value.get(key).is_some())
                    .count()
            };
            let keys = OPTIONAL_KEYS.iter().map(|(key, _)| *key);
            (
                role.clone(),
                keys.filter(|key| holders(key) * 8 < values.len()).collect(),
            )
        };
        Material {
            unusual_keys: by_role.iter().map(unusual).collect(),
            cases,
            by_role,
            returned,
        }
    }

    fn ideas(&self, node: &Node, beside: &[Node], random: &mut Rng) -> Vec<Idea> {
        let pool = Pool {
            beside,
            alike: self.by_role.get(&node.role).map_or(&[], Vec::as_slice),
            unusual_keys: self.unusual_keys.get(&node.role).map_or(&[], Vec::as_slice),
            returned: &self.returned,
        };
        ideas::for_node(node, &pool, random)
    }
}

impl<'a> Search<'a, '_> {
    /// Tries each idea on one value of each role, then on a second, for as long as there is room.
    fn edit_once(&mut self, material: &Material<'a>, random: &mut Rng) -> Result<()> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (case, nodes) in &material.cases {
            for node in nodes {
                let sort = [
                    Value::is_string,
                    Value::is_number,
                    Value::is_array,
                    Value::is_object,
                ];
                let group = (&node.role, sort.map(|is| is(node.value)), &case.outcome);
                groups.entry(group).or_default().push((*case, nodes, node));
            }
        }
        let mut queue = Vec::new();
        for mut places in groups.into_values() {
            // A role that few cases have waits its turn behind the common ones.
            let rarity = 1.0 / (places.len().min(VALUES_A_ROLE) as f64);
            random.shuffle(&mut places);
            let mut by_idea = BTreeMap::<_, Vec<_>>::new();
            for (case, nodes, node) in places.into_iter().take(VALUES_A_ROLE) {
                for (index, idea) in material.ideas(node, nodes, random).into_iter().enumerate() {
                    by_idea.entry(index).or_default().push((case, node, idea));
                }
            }
            for mut tries in by_idea.into_values() {
                random.shuffle(&mut tries);
                for (round, attempt) in tries.into_iter().enumerate() {
                    queue.push(((round as f64 + random.f64()) * rarity, attempt));
                }
            }
            queue.sort_by(|a, b| a.0.total_cmp(&b.0));
            queue.truncate(MAX_IDEAS);
        }
        for (_, (case, node, idea)) in queue {
            if self.small.len() == SINGLE_EDITS || self.tried.len() >= MAX_TRIES {
                break;
            }
            if let Some(made) = self.attempt(case, node, &idea)? {
                self.keep(idea.kind, made);
            }
        }
        Ok(())
    }

    /// Edits the near misses themselves, with equal odds for each sort of result and kind of edit.
    fn edit_again(&mut self, material: &Material<'a>, random: &mut Rng) -> Result<()> {
        for _ in 0..MAX_TRIES / 4 {
            if self.small.len() == MAX_CASES || self.small.is_empty() {
                break;
            }
            let index = pick_evenly(&self.small, |kept| &kept.outcome, random);
            let parent = Sample::of(self.small[index].rule, &self.small[index].case);
            let nodes = tree::nodes(&parent.arguments);
            let node = &nodes[random.usize(..nodes.len())];
            let ideas = material.ideas(node, &nodes, random);
            let idea = &ideas[pick_evenly(&ideas, |idea| &idea.kind, random)];
            if idea.kind != Kind::Size
                && let Some(made) = self.attempt(&parent, node, idea)?
            {
                self.keep(Kind::Several, made);
            }
        }
        Ok(())
    }

    fn attempt(
        &mut self,
        parent: &Sample<'a>,
        node: &Node,
        idea: &Idea,
    ) -> Result<Option<Sample<'a>>> {
        if idea.kind == Kind::Size {
            self.large_tries += 1;
            if self.large.len() == MAX_LARGE_CASES || self.large_tries > MAX_LARGE_TRIES {
                return Ok(None);
            }
        }
        let Some(Value::Array(arguments)) = idea.edit.apply(&parent.arguments, node) else {
            return Ok(None);
        };
        let text = json_list(&arguments);
        if text.len() > LARGE_BYTES.max(self.room / 2) || !self.tried.insert(hash(&text)) {
            return Ok(None);
        }
        let returns = (self.oracle)(&arguments)?;
        let Some(returns) = returns.filter(|found| !idea.must_matter || *found != parent.returns)
        else {
            return Ok(None);
        };
        let mut made = Sample::new(parent.rule, arguments.into(), returns);
        if made.outcome != parent.outcome {
            let nearness = |case: &&Sample| {
                let tags = case.outcome.bytes().zip(made.outcome.bytes());
                let shared = tags.take_while(|(a, b)| a == b).count();
                (
                    shared,
                    made.features.likeness(&parent.features, &case.features),
                )
            };
            // Of equals, the first: the plainest rules come first.
            let nearest = self.written.iter().rev().max_by_key(nearness);
            made.rule = nearest.map_or(made.rule, |case| case.rule);
        }
        Ok(Some(made))
    }

    fn keep(&mut self, kind: Kind, made: Sample<'a>) {
        let args = made.arguments.as_array().map_or(&[][..], Vec::as_slice);
        let kept = Kept {
            kind,
            rule: made.rule,
            case: Case::new(args, &made.returns),
            outcome: made.outcome,
        };
        let bytes = kept.case.args_as_json().len();
        if bytes <= LARGE_BYTES {
            self.small.push(kept);
        } else if self.large.len() < MAX_LARGE_CASES {
            self.room -= bytes;
            self.large.push(kept);
        }
    }

    /// The first failure is the one reported, so the plainest edits come first.
    fn into_check(self) -> Check {
        let mut rules = BTreeMap::new();
        for Kept {
            kind,
            rule: tested,
            case,
            ..
        } in self.small.into_iter().chain(self.large)
        {
            let place = self
                .written
                .iter()
                .position(|written| std::ptr::eq(written.rule, tested));
            let rule = rules.entry((kind, place)).or_insert_with(|| Rule {
                id: tested.id.clone(),
                hint: format!("{} (tried with {})", tested.hint, kind.in_words()),
                shown_by: None,
                cases: Vec::new(),
            });
            rule.cases.push(case);
        }
        Check {
            name: CHECK_NAME.into(),
            rules: rules.into_values().collect(),
        }
    }
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

/// The index of one of `items`, with the same odds for each `class`.
fn pick_evenly<T, C: Ord>(items: &[T], class: impl Fn(&T) -> &C, random: &mut Rng) -> usize {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for (index, item) in items.iter().enumerate() {
        classes.entry(class(item)).or_default().push(index);
    }
    let members = random.choice(classes.into_values()).unwrap_or_default();
    random.choice(members).unwrap_or_default()
}
