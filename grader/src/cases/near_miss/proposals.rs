//! The edits that are worth trying on one value. Each is aimed at a kind of mistake that people make.

use super::edit::{Copies, Edit, Kind};
use super::effect::Effect;
use super::names::{awkward_name, capitalised, near_names, other_separators, rarer_near_names};
use super::places::{Place, Site};
use super::reference_words::ReferenceWords;
use super::vocabulary::{ALPHANUMERICS, LOOKALIKES, OPTIONAL_KEYS, PUNCTUATION, related_words};
use crate::cases::json_tree::{CopyPlacement, Node, nodes, words};
use KeepIf::{Always, DecisionChanges, ValueMatters};
use serde_json::{Number, Value, json};
use std::collections::BTreeMap;
use std::mem::discriminant;
use std::panic::Location;

/// An answer that trims a text, changes its case, escapes it or decodes it will change this one.
const AWKWARD_TEXT: &str = " \u{feff}Error: \"Zoë\"  said\r\n\t<b>A&B</b> {id} {text} {kind} {} 100% %41 C:\\n/../ \
    e\u{301} İß茶🍵\u{0}\u{1b}[0m\u{2028}\n\n`a`, 'b'; api_key=c.  \n";
/// This is above any limit that a person would pick, yet quick for an answer that compares every pair.
const LONG_LIST: usize = 300;
const SHORT_LIST: usize = 21;
const LONG_TEXTS: [usize; 4] = [66_000, 3_900, 900, 100];
/// The first numbers that `i32`, `u32`, `f64` and `i64` cannot hold exactly, and the largest `u64`.
const EDGES: [i128; 5] = [1 << 31, 1 << 32, (1 << 53) + 1, 1 << 63, (1 << 64) - 1];
/// How many of a case's other values are tried in a value's place.
const OTHER_VALUES: usize = 3;

/// An edit that is worth trying on one value.
pub struct Proposal {
    pub id: ProposalId,
    pub kind: Kind,
    pub edit: Edit,
    pub keep_if: KeepIf,
    /// A basic edit is tried at every place. The extra ones share the room that is left.
    pub is_basic: bool,
}

/// Identifies one proposal across all sites. It holds the line of this file that proposes the edit,
/// the edit's position among that line's edits, and the word that it is about, if any.
pub type ProposalId = (u32, usize, String);

/// What makes an edited case worth keeping.
#[derive(Clone, Copy, PartialEq)]
pub enum KeepIf {
    Always,
    /// The result depends on the value, so an answer has to read the new one rightly.
    ValueMatters,
    /// The edit changes what the function decides, so an answer has to notice it.
    DecisionChanges,
}

/// Gathers the proposals for one site.
struct Proposer<'a> {
    list: Vec<Proposal>,
    place: &'a Place<'a>,
    site: &'a Site<'a>,
    /// Which of the place's sites this is. Where there is a choice of edits, each site takes another.
    site_index: usize,
    reference_words: &'a ReferenceWords,
    /// All the values of the site's case.
    case_nodes: Vec<Node<'a>>,
    /// The word that the next proposals are about.
    subject: String,
}

/// Lists the edits to try at one of the place's sites. `returned` holds texts from the results of the written cases.
pub fn for_site(
    place: &Place,
    site_index: usize,
    reference_words: &ReferenceWords,
    returned: &[String],
) -> Vec<Proposal> {
    let site = &place.sites[site_index];
    let mut proposer = Proposer {
        list: Vec::new(),
        place,
        site,
        site_index,
        reference_words,
        case_nodes: nodes(&site.written.arguments, reference_words),
        subject: String::new(),
    };
    let node = &site.node;
    proposer.other_types(node.value);
    if !node.in_list && !node.holder.is_empty() {
        proposer.other_keys(node);
    }
    match node.value {
        Value::String(text) => proposer.texts(text, returned),
        Value::Number(number) => proposer.numbers(number),
        Value::Array(items) => proposer.lists(items),
        Value::Object(_) => proposer.objects(),
        _ => {}
    }
    proposer.list
}

impl Proposer<'_> {
    #[track_caller]
    fn basic(&mut self, kind: Kind, keep_if: KeepIf, edits: impl IntoIterator<Item = Edit>) {
        self.add(true, kind, keep_if, edits);
    }

    #[track_caller]
    fn extra(&mut self, kind: Kind, keep_if: KeepIf, edits: impl IntoIterator<Item = Edit>) {
        self.add(false, kind, keep_if, edits);
    }

    #[track_caller]
    fn add(
        &mut self,
        is_basic: bool,
        kind: Kind,
        keep_if: KeepIf,
        edits: impl IntoIterator<Item = Edit>,
    ) {
        // An ignored value is unlikely to start counting, unless it becomes some other known value.
        let is_ignored = self.site.effect == Effect::None && self.site_index > 0;
        if is_ignored && keep_if != Always && !matches!(kind, Kind::Neighbour | Kind::List) {
            return;
        }
        let line = Location::caller().line();
        for (index, edit) in edits.into_iter().enumerate() {
            self.list.push(Proposal {
                id: (line, index, self.subject.clone()),
                kind,
                edit,
                keep_if,
                is_basic,
            });
        }
    }

    /// Gives each site of a place a different one of the `choices`.
    fn choice_for_site<T: Clone>(&self, choices: &[T]) -> Option<T> {
        choices.get(self.site_index % choices.len().max(1)).cloned()
    }

    /// A few of the case's other values that have the same type as `like`, the last ones first.
    fn others_in_case(&self, like: &Value) -> Vec<Value> {
        let mut found: Vec<Value> = Vec::new();
        for Node { value, .. } in self.case_nodes.iter().rev() {
            let fits = discriminant(*value) == discriminant(like) && *value != self.site.node.value;
            if fits && found.len() < OTHER_VALUES && !found.contains(value) {
                found.push((*value).clone());
            }
        }
        found
    }

    /// Whether the case has an equal value elsewhere, which the function may compare this one with.
    fn has_equal_value(&self) -> bool {
        let own = self.site.node.value;
        let equals = self.case_nodes.iter().filter(|node| node.value == own);
        equals.count() > 1 || self.case_nodes.iter().any(|node| *own == node.key)
    }

    /// The value that another case has at this place.
    fn value_elsewhere(&self, step: usize) -> Value {
        let values = &self.place.values;
        values[(self.site_index * 7 + step * values.len() / 3 + 1) % values.len()].clone()
    }

    fn other_types(&mut self, value: &Value) {
        self.basic(Kind::Type, Always, [Edit::Remove]);
        let other = if value.is_string() {
            json!(7)
        } else {
            json!("x")
        };
        self.basic(Kind::Type, Always, replace([Value::Null, other]));
        let wrappers = [
            Edit::Derive(|value| json!([value])),
            Edit::Derive(|value| value.to_string().into()),
        ];
        self.basic(Kind::Type, DecisionChanges, wrappers);
        let plain = [
            json!(true),
            json!(false),
            json!(0),
            json!(1),
            json!([]),
            json!({}),
        ];
        self.extra(Kind::Type, DecisionChanges, replace(plain));
        let wrappers = [
            Edit::Derive(|value| json!({"name": value})),
            Edit::Derive(|value| json!({"arguments": value})),
        ];
        self.extra(Kind::Type, DecisionChanges, wrappers);
        self.extra(
            Kind::Neighbour,
            ValueMatters,
            replace(self.others_in_case(value)),
        );
        let elsewhere = [self.value_elsewhere(0), self.value_elsewhere(1)];
        self.extra(Kind::Neighbour, ValueMatters, replace(elsewhere));
    }

    fn other_keys(&mut self, node: &Node) {
        let key = &node.key;
        let rename = |to| Edit::Move { to, leave: None };
        self.basic(Kind::Name, DecisionChanges, [rename(capitalised(key))]);
        let long = format!("é-{}", key.repeat(1 + 100 / (1 + key.len())));
        let near = [format!("{key} "), format!("_{key}"), "*".into(), long];
        self.extra(Kind::Name, DecisionChanges, near.map(rename));
        if self.reference_words.key(key).is_none() {
            let word = words(key).last().unwrap_or("x");
            self.basic(
                Kind::Name,
                ValueMatters,
                [rename_everywhere(word, awkward_name(word))],
            );
        }
        let emptied = match node.value {
            Value::Array(_) => json!([]),
            Value::String(_) => json!("other"),
            _ => Value::Null,
        };
        for related in related_words(key) {
            let moved = |leave| Edit::Move {
                to: related.into(),
                leave,
            };
            self.subject = related.into();
            self.basic(Kind::Neighbour, DecisionChanges, [moved(None)]);
            self.extra(
                Kind::Neighbour,
                DecisionChanges,
                [moved(Some(emptied.clone()))],
            );
            self.extra(
                Kind::Neighbour,
                ValueMatters,
                [moved(Some(node.value.clone()))],
            );
        }
        self.subject.clear();
    }

    fn texts(&mut self, text: &str, returned: &[String]) {
        self.basic(Kind::Name, DecisionChanges, replace(near_names(text)));
        let other = self.choice_for_site(&self.others_in_case(&json!("")));
        let other = other.as_ref().and_then(Value::as_str).unwrap_or("x");
        self.extra(
            Kind::Name,
            DecisionChanges,
            replace(rarer_near_names(text, other)),
        );
        self.basic(Kind::Text, Always, replace([""]));
        self.basic(Kind::Text, ValueMatters, replace([AWKWARD_TEXT]));
        let starts = [
            &AWKWARD_TEXT[1..],
            AWKWARD_TEXT.trim_start_matches([' ', '\u{feff}']),
        ];
        self.extra(Kind::Text, ValueMatters, replace(starts));
        let plain = [" ", "null", "0", "{\"a\": 1}", "# a\n- b\n"];
        self.extra(Kind::Text, ValueMatters, replace(plain));
        self.extra(
            Kind::Text,
            ValueMatters,
            replace(self.choice_for_site(returned)),
        );
        self.extra(Kind::Size, ValueMatters, LONG_TEXTS.map(Edit::Lengthen));
        self.extra(Kind::Text, ValueMatters, replace(other_separators(text)));
        if self.has_equal_value() {
            let pair = |here: &str, there: &str| Edit::ReplaceWithEquals {
                here: format!("{text}{here}").into(),
                there: format!("{text}{there}").into(),
            };
            let padding = "x".repeat(70);
            let late_difference = pair(&format!("{padding}a"), &format!("{padding}b"));
            let pairs = [late_difference, pair("é", "É"), pair("\"", "\\\"")];
            self.extra(Kind::Name, DecisionChanges, pairs);
        }
        let mut own_words: Vec<&str> = words(text).collect();
        own_words.reverse();
        if let Some(word) = self.choice_for_site(&own_words) {
            self.characters(word);
            self.names(word);
        }
        self.protocol_words(text);
    }

    /// Puts other characters into a name, everywhere at once.
    fn characters(&mut self, word: &str) {
        let with = |middle: &str| rename_everywhere(word, format!("{word}{middle}q"));
        let awkward = rename_everywhere(word, awkward_name(word));
        self.basic(
            Kind::Name,
            ValueMatters,
            [with(ALPHANUMERICS), with(PUNCTUATION), awkward],
        );
        if self.site.punctuation_matters {
            let marks = PUNCTUATION.chars().chain(" \t\u{7f}é٣".chars());
            let marked = marks.map(|mark| with(&mark.to_string()));
            self.basic(Kind::Name, Always, marked);
            self.basic(Kind::Name, Always, [with(ALPHANUMERICS)]);
        }
    }

    /// Puts other words of the protocol in the place of one, such as `ping` for `tools/call`.
    fn protocol_words(&mut self, text: &str) {
        let replace_everywhere = |word: &str| Edit::ReplaceWithEquals {
            here: word.into(),
            there: word.into(),
        };
        let family = |word: &str| word.split_once('/').map(|(start, _)| start.to_string());
        for related in related_words(text) {
            self.subject = related.into();
            self.basic(Kind::Neighbour, Always, [replace_everywhere(related)]);
            self.extra(Kind::Neighbour, DecisionChanges, replace([related]));
            // A test of the prefix takes `resources/list` for `resources/read`, and may show that
            // only where the request is refused, or only where it is let in.
            if family(text).is_some() && family(text) == family(related) {
                self.subject = format!("{text} {related} {}", self.site.written.outcome);
                self.basic(Kind::Neighbour, Always, [replace_everywhere(related)]);
            }
        }
        let known = self.place.values.iter().filter_map(|value| value.as_str());
        let mut known: Vec<&str> = known
            .filter_map(|own| self.reference_words.literal(own))
            .collect();
        known.sort_unstable();
        known.dedup();
        for term in known {
            self.subject = term.into();
            self.extra(Kind::Neighbour, ValueMatters, [replace_everywhere(term)]);
        }
        self.subject.clear();
    }

    /// Renames a thing everywhere in the call, and adds more things like it.
    fn names(&mut self, word: &str) {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let rename = |name| rename_everywhere(word, name);
        let numbered = [format!("{stem}0"), format!("{stem}3141592653")];
        self.extra(Kind::Name, ValueMatters, numbered.map(rename));
        if !stem.is_empty() {
            let names = [
                format!("{word}.quince"),
                format!("_{word}__quince-2"),
                format!("delete_{word}"),
                word.repeat(1 + 140 / word.len()),
            ];
            self.extra(Kind::Name, ValueMatters, names.map(rename));
        }
        if stem != word {
            let names = EDGES.map(|edge| format!("{stem}{edge}"));
            self.extra(Kind::Number, ValueMatters, names.map(rename));
        }
        let copy_entries = |copies: Copies| {
            [(false, false), (true, false), (true, true)].map(|(outermost, after_original)| {
                Edit::CopyEntries(
                    word.into(),
                    copies.clone(),
                    CopyPlacement {
                        outermost,
                        after_original,
                    },
                )
            })
        };
        let similar = vec![capitalised(word), format!("{word}s"), format!("{word} ")];
        self.basic(
            Kind::List,
            ValueMatters,
            copy_entries(Copies::Named(similar)),
        );
        self.extra(
            Kind::List,
            ValueMatters,
            copy_entries(Copies::Numbered(SHORT_LIST)),
        );
        self.extra(
            Kind::Size,
            ValueMatters,
            copy_entries(Copies::Numbered(LONG_LIST)),
        );
    }

    fn numbers(&mut self, number: &Number) {
        let float = number.as_f64().unwrap_or_default();
        let floats = [float, float + 0.5, float + 1e-11, float - 0.25, -0.5, 1e300];
        self.basic(Kind::Number, ValueMatters, replace(floats));
        self.extra(Kind::Number, ValueMatters, replace([-float - 0.5, 0.5]));
        let Some(whole) = number.as_i128() else {
            return;
        };
        let near = [whole - 1, whole + 1, 0, -1, -whole, whole + (1 << 32)];
        self.basic(Kind::Number, ValueMatters, integers(near));
        let wrapped = [whole + (1 << 8), whole + (1 << 16), i64::MIN.into()];
        self.extra(Kind::Number, ValueMatters, integers(wrapped));
        self.extra(Kind::Number, ValueMatters, integers(EDGES));
        let shifts = EDGES.into_iter().chain([0]);
        self.basic(
            Kind::Number,
            ValueMatters,
            shifts.map(|edge| Edit::Shift(edge - whole)),
        );
        // A function that has two numbers is likely to compare them.
        let others = self.others_in_case(&json!(0));
        for (index, other) in others.iter().filter_map(Value::as_i64).enumerate() {
            self.subject = index.to_string();
            let around = [-1, 0, 1].map(|step| i128::from(other) + step);
            self.basic(Kind::Number, ValueMatters, integers(around));
            let around = [-0.25, 0.25].map(|step| other as f64 + step);
            self.basic(Kind::Number, ValueMatters, replace(around));
        }
        self.subject.clear();
        let word = whole.to_string();
        self.names(&word);
        let codes = related_words(&word).flat_map(str::parse::<i64>);
        self.basic(Kind::Neighbour, ValueMatters, replace(codes));
    }

    fn lists(&mut self, items: &[Value]) {
        let reversed: Vec<Value> = items.iter().rev().cloned().collect();
        let shorter = items[..items.len().saturating_sub(1)].to_vec();
        let doubled = [items, items].concat();
        self.basic(
            Kind::List,
            ValueMatters,
            replace([reversed, shorter, doubled, Vec::new()]),
        );
        let with = |entry: Value| {
            let more = [entry];
            replace([[items, &more].concat(), [&more, items].concat()])
        };
        let mut entries = (0..3).filter_map(|step| self.value_elsewhere(step).get(0).cloned());
        if let Some(entry) = entries.find(|entry| !items.contains(entry)) {
            self.basic(Kind::List, ValueMatters, with(entry));
        }
        self.extra(Kind::List, ValueMatters, with(Value::Null));
        let like = self.place.values.iter().find_map(|list| list.get(0));
        let others_in_case = like
            .map(|like| self.others_in_case(like))
            .unwrap_or_default();
        self.extra(
            Kind::List,
            ValueMatters,
            others_in_case.into_iter().flat_map(with),
        );
    }

    fn objects(&mut self) {
        let unwrap = Edit::Derive(|object| {
            let last = object.as_object().and_then(|own| own.values().next_back());
            last.cloned().into()
        });
        self.basic(Kind::Type, DecisionChanges, [unwrap]);
        let others = [0, 1, 2].map(|step| Edit::Merge(self.value_elsewhere(step)));
        self.extra(Kind::List, ValueMatters, others);
        if self.has_equal_value() && self.site.effect == Effect::Decision {
            let pairs = LOOKALIKES.map(|(here, there)| Edit::AddKeyToEquals { here, there });
            self.basic(Kind::List, ValueMatters, pairs);
        }
        // A key that many cases have may change the result, and so hide what the others do.
        let values = &self.place.values;
        let is_unusual = |key: &&str| {
            let holders = values.iter().filter(|value| value.get(key).is_some());
            holders.count() * 8 < values.len()
        };
        let keys = OPTIONAL_KEYS.map(|(key, _)| key);
        let unusual = keys.into_iter().filter(is_unusual).collect();
        self.basic(Kind::Neighbour, Always, [Edit::AddKeys(unusual)]);
        self.extra(
            Kind::Neighbour,
            DecisionChanges,
            keys.map(|key| Edit::AddKeys(vec![key])),
        );
        let mut named = BTreeMap::new();
        for (key, value) in values.iter().filter_map(|own| own.as_object()).flatten() {
            if self.reference_words.key(key) == Some(key) && self.site.node.value.get(key).is_none()
            {
                named.entry(key).or_insert(value);
            }
        }
        for (key, value) in named {
            self.subject = key.clone();
            let added = [json!({key: value}), json!({key: null})];
            self.basic(Kind::Neighbour, ValueMatters, added.map(Edit::Merge));
        }
        self.subject.clear();
    }
}

fn replace<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> impl Iterator<Item = Edit> {
    values.into_iter().map(|value| Edit::Replace(value.into()))
}

/// A number that JSON can't hold becomes 0, so that the others keep their positions.
fn integers(values: impl IntoIterator<Item = i128>) -> impl Iterator<Item = Edit> {
    let numbers = values.into_iter().map(Number::from_i128);
    replace(numbers.map(|number| number.unwrap_or(0.into())))
}

fn rename_everywhere(word: &str, name: String) -> Edit {
    Edit::Rename {
        word: word.into(),
        name,
    }
}
