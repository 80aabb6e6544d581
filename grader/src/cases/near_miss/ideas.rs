//! The edits that are worth trying on one value. Each is aimed at a kind of mistake that people make.

use super::edit::{Copies, Edit, Kind};
use super::effect::Effect;
use super::names::{capitalised, further_names, near_names, other_separators, untidy_name};
use super::places::{Place, Site};
use super::terms::Terms;
use super::tree::{Growth, Node, nodes, words};
use super::vocabulary::{ALPHANUMERICS, LOOKALIKES, OPTIONAL_KEYS, PUNCTUATION, relatives};
use Need::{Decision, Nothing, Relevance};
use serde_json::{Number, Value, json};
use std::collections::BTreeMap;
use std::mem::discriminant;
use std::panic::Location;

/// Whatever trims, folds, escapes, decodes or reflows a text changes this one.
const UNTIDY: &str = " \u{feff}Error: \"Zoë\"  said\r\n\t<b>A&B</b> {id} {text} {kind} {} 100% %41 C:\\n/../ \
    e\u{301} İß茶🍵\u{0}\u{1b}[0m\u{2028}\n\n`a`, 'b'; api_key=c.  \n";
/// Above any limit that a person would pick, yet quick for an answer that compares every pair.
const LONG_LIST: usize = 300;
const SHORT_LIST: usize = 21;
const LONG_TEXTS: [usize; 4] = [66_000, 3_900, 900, 100];
/// Where the narrower types end, `f64`'s whole numbers among them.
const EDGES: [i128; 5] = [1 << 31, 1 << 32, (1 << 53) + 1, 1 << 63, (1 << 64) - 1];
/// How many of a case's other values are tried in a value's place.
const BORROWED: usize = 3;

pub struct Idea {
    pub id: IdeaId,
    pub kind: Kind,
    pub edit: Edit,
    pub need: Need,
    /// A basic edit is tried at every place. The others share the room that is left.
    pub is_basic: bool,
}

/// Is the same for one idea at every site: the line of this file that proposes the edit, its
/// position among that line's edits, and the word that it is about, if any.
pub type IdeaId = (u32, usize, String);

/// What makes an edited case worth keeping.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Nothing,
    /// The result depends on the value, so an answer has to read the new one rightly.
    Relevance,
    /// The edit changes what the function decides, so an answer has to notice it.
    Decision,
}

struct Ideas<'a> {
    list: Vec<Idea>,
    place: &'a Place<'a>,
    site: &'a Site<'a>,
    /// Which of the place's sites this is. Where an idea has a choice, each site takes another.
    turn: usize,
    terms: &'a Terms,
    /// All the values of the site's case.
    beside: Vec<Node<'a>>,
    /// The word that the next ideas are about.
    subject: String,
}

/// `returned` holds texts from the results of the written cases.
pub fn for_site(place: &Place, turn: usize, terms: &Terms, returned: &[String]) -> Vec<Idea> {
    let site = &place.sites[turn];
    let mut ideas = Ideas {
        list: Vec::new(),
        place,
        site,
        turn,
        terms,
        beside: nodes(&site.sample.arguments, terms),
        subject: String::new(),
    };
    let node = &site.node;
    ideas.other_types(node.value);
    if !node.in_list && !node.holder.is_empty() {
        ideas.other_keys(node);
    }
    match node.value {
        Value::String(text) => ideas.texts(text, returned),
        Value::Number(number) => ideas.numbers(number),
        Value::Array(items) => ideas.lists(items),
        Value::Object(_) => ideas.objects(),
        _ => {}
    }
    ideas.list
}

impl Ideas<'_> {
    #[track_caller]
    fn basic(&mut self, kind: Kind, need: Need, edits: impl IntoIterator<Item = Edit>) {
        self.add(true, kind, need, edits);
    }

    #[track_caller]
    fn further(&mut self, kind: Kind, need: Need, edits: impl IntoIterator<Item = Edit>) {
        self.add(false, kind, need, edits);
    }

    #[track_caller]
    fn add(
        &mut self,
        is_basic: bool,
        kind: Kind,
        need: Need,
        edits: impl IntoIterator<Item = Edit>,
    ) {
        // An ignored value is unlikely to start counting, unless it becomes some other known value.
        let is_ignored = self.site.effect == Effect::None && self.turn > 0;
        if is_ignored && need != Nothing && !matches!(kind, Kind::Neighbour | Kind::List) {
            return;
        }
        let line = Location::caller().line();
        for (index, edit) in edits.into_iter().enumerate() {
            self.list.push(Idea {
                id: (line, index, self.subject.clone()),
                kind,
                edit,
                need,
                is_basic,
            });
        }
    }

    fn in_turn<T: Clone>(&self, choices: &[T]) -> Option<T> {
        choices.get(self.turn % choices.len().max(1)).cloned()
    }

    /// A few of the case's other values that have the same type as `like`, the last ones first.
    fn borrowed(&self, like: &Value) -> Vec<Value> {
        let mut found: Vec<Value> = Vec::new();
        for Node { value, .. } in self.beside.iter().rev() {
            let fits = discriminant(*value) == discriminant(like) && *value != self.site.node.value;
            if fits && found.len() < BORROWED && !found.contains(value) {
                found.push((*value).clone());
            }
        }
        found
    }

    /// Whether the case has an equal value elsewhere, which the function may compare this one with.
    fn has_twin(&self) -> bool {
        let own = self.site.node.value;
        let equals = self.beside.iter().filter(|node| node.value == own);
        equals.count() > 1 || self.beside.iter().any(|node| *own == node.key)
    }

    /// The value that another case has at this place.
    fn alike(&self, step: usize) -> Value {
        let values = &self.place.values;
        values[(self.turn * 7 + step * values.len() / 3 + 1) % values.len()].clone()
    }

    fn other_types(&mut self, value: &Value) {
        self.basic(Kind::Type, Nothing, [Edit::Remove]);
        let other = if value.is_string() {
            json!(7)
        } else {
            json!("x")
        };
        self.basic(Kind::Type, Nothing, replace([Value::Null, other]));
        let wrappers = [
            Edit::Derive(|value| json!([value])),
            Edit::Derive(|value| value.to_string().into()),
        ];
        self.basic(Kind::Type, Decision, wrappers);
        let plain = [
            json!(true),
            json!(false),
            json!(0),
            json!(1),
            json!([]),
            json!({}),
        ];
        self.further(Kind::Type, Decision, replace(plain));
        let wrappers = [
            Edit::Derive(|value| json!({"name": value})),
            Edit::Derive(|value| json!({"arguments": value})),
        ];
        self.further(Kind::Type, Decision, wrappers);
        self.further(Kind::Neighbour, Relevance, replace(self.borrowed(value)));
        let alike = [self.alike(0), self.alike(1)];
        self.further(Kind::Neighbour, Relevance, replace(alike));
    }

    fn other_keys(&mut self, node: &Node) {
        let key = &node.key;
        let rename = |to| Edit::Move { to, leave: None };
        self.basic(Kind::Name, Decision, [rename(capitalised(key))]);
        let long = format!("é-{}", key.repeat(1 + 100 / (1 + key.len())));
        let near = [format!("{key} "), format!("_{key}"), "*".into(), long];
        self.further(Kind::Name, Decision, near.map(rename));
        if self.terms.key(key).is_none() {
            let word = words(key).last().unwrap_or("x");
            self.basic(
                Kind::Name,
                Relevance,
                [rename_everywhere(word, untidy_name(word))],
            );
        }
        let emptied = match node.value {
            Value::Array(_) => json!([]),
            Value::String(_) => json!("other"),
            _ => Value::Null,
        };
        for relative in relatives(key) {
            let moved = |leave| Edit::Move {
                to: relative.into(),
                leave,
            };
            self.subject = relative.into();
            self.basic(Kind::Neighbour, Decision, [moved(None)]);
            self.further(Kind::Neighbour, Decision, [moved(Some(emptied.clone()))]);
            self.further(
                Kind::Neighbour,
                Relevance,
                [moved(Some(node.value.clone()))],
            );
        }
        self.subject.clear();
    }

    fn texts(&mut self, text: &str, returned: &[String]) {
        self.basic(Kind::Name, Decision, replace(near_names(text)));
        let other = self.in_turn(&self.borrowed(&json!("")));
        let other = other.as_ref().and_then(Value::as_str).unwrap_or("x");
        self.further(Kind::Name, Decision, replace(further_names(text, other)));
        self.basic(Kind::Text, Nothing, replace([""]));
        self.basic(Kind::Text, Relevance, replace([UNTIDY]));
        let starts = [&UNTIDY[1..], UNTIDY.trim_start_matches([' ', '\u{feff}'])];
        self.further(Kind::Text, Relevance, replace(starts));
        let plain = [" ", "null", "0", "{\"a\": 1}", "# a\n- b\n"];
        self.further(Kind::Text, Relevance, replace(plain));
        self.further(Kind::Text, Relevance, replace(self.in_turn(returned)));
        self.further(Kind::Size, Relevance, LONG_TEXTS.map(Edit::Lengthen));
        self.further(Kind::Text, Relevance, replace(other_separators(text)));
        if self.has_twin() {
            let twins = |here: &str, there: &str| Edit::Twins {
                here: format!("{text}{here}").into(),
                there: format!("{text}{there}").into(),
            };
            let padding = "x".repeat(70);
            let late_difference = twins(&format!("{padding}a"), &format!("{padding}b"));
            let pairs = [late_difference, twins("é", "É"), twins("\"", "\\\"")];
            self.further(Kind::Name, Decision, pairs);
        }
        let mut own_words: Vec<&str> = words(text).collect();
        own_words.reverse();
        if let Some(word) = self.in_turn(&own_words) {
            self.characters(word);
            self.names(word);
        }
        self.siblings(text);
    }

    /// Puts other characters into a name, everywhere at once.
    fn characters(&mut self, word: &str) {
        let with = |middle: &str| rename_everywhere(word, format!("{word}{middle}q"));
        let untidy = rename_everywhere(word, untidy_name(word));
        self.basic(
            Kind::Name,
            Relevance,
            [with(ALPHANUMERICS), with(PUNCTUATION), untidy],
        );
        if self.site.minds_punctuation {
            let marks = PUNCTUATION.chars().chain(" \t\u{7f}é٣".chars());
            let marked = marks.map(|mark| with(&mark.to_string()));
            self.basic(Kind::Name, Nothing, marked);
            self.basic(Kind::Name, Nothing, [with(ALPHANUMERICS)]);
        }
    }

    /// Puts other words of the protocol in the place of one, such as `ping` for `tools/call`.
    fn siblings(&mut self, text: &str) {
        let everywhere = |word: &str| Edit::Twins {
            here: word.into(),
            there: word.into(),
        };
        let family = |word: &str| word.split_once('/').map(|(start, _)| start.to_string());
        for relative in relatives(text) {
            self.subject = relative.into();
            self.basic(Kind::Neighbour, Nothing, [everywhere(relative)]);
            self.further(Kind::Neighbour, Decision, replace([relative]));
            // A test of the prefix takes `resources/list` for `resources/read`, and may show that
            // only where the request is refused, or only where it is let in.
            if family(text).is_some() && family(text) == family(relative) {
                self.subject = format!("{text} {relative} {}", self.site.sample.outcome);
                self.basic(Kind::Neighbour, Nothing, [everywhere(relative)]);
            }
        }
        let known = self.place.values.iter().filter_map(|value| value.as_str());
        let mut known: Vec<&str> = known.filter_map(|own| self.terms.literal(own)).collect();
        known.sort_unstable();
        known.dedup();
        for term in known {
            self.subject = term.into();
            self.further(Kind::Neighbour, Relevance, [everywhere(term)]);
        }
        self.subject.clear();
    }

    /// The same call about other things: renamed in step, and with more of them.
    fn names(&mut self, word: &str) {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let rename = |name| rename_everywhere(word, name);
        let numbered = [format!("{stem}0"), format!("{stem}3141592653")];
        self.further(Kind::Name, Relevance, numbered.map(rename));
        if !stem.is_empty() {
            let names = [
                format!("{word}.quince"),
                format!("_{word}__quince-2"),
                format!("delete_{word}"),
                word.repeat(1 + 140 / word.len()),
            ];
            self.further(Kind::Name, Relevance, names.map(rename));
        }
        if stem != word {
            let names = EDGES.map(|edge| format!("{stem}{edge}"));
            self.further(Kind::Number, Relevance, names.map(rename));
        }
        let multiply = |copies: Copies| {
            [(false, false), (true, false), (true, true)].map(|(outermost, behind)| {
                Edit::Multiply(word.into(), copies.clone(), Growth { outermost, behind })
            })
        };
        let twins = vec![capitalised(word), format!("{word}s"), format!("{word} ")];
        self.basic(Kind::List, Relevance, multiply(Copies::Named(twins)));
        self.further(
            Kind::List,
            Relevance,
            multiply(Copies::Numbered(SHORT_LIST)),
        );
        self.further(Kind::Size, Relevance, multiply(Copies::Numbered(LONG_LIST)));
    }

    fn numbers(&mut self, number: &Number) {
        let float = number.as_f64().unwrap_or_default();
        let floats = [float, float + 0.5, float + 1e-11, float - 0.25, -0.5, 1e300];
        self.basic(Kind::Number, Relevance, replace(floats));
        self.further(Kind::Number, Relevance, replace([-float - 0.5, 0.5]));
        let Some(whole) = number.as_i128() else {
            return;
        };
        let near = [whole - 1, whole + 1, 0, -1, -whole, whole + (1 << 32)];
        self.basic(Kind::Number, Relevance, integers(near));
        let wrapped = [whole + (1 << 8), whole + (1 << 16), i64::MIN.into()];
        self.further(Kind::Number, Relevance, integers(wrapped));
        self.further(Kind::Number, Relevance, integers(EDGES));
        let shifts = EDGES.into_iter().chain([0]);
        self.basic(
            Kind::Number,
            Relevance,
            shifts.map(|edge| Edit::Shift(edge - whole)),
        );
        // A function that has two numbers is likely to compare them.
        let others = self.borrowed(&json!(0));
        for (index, other) in others.iter().filter_map(Value::as_i64).enumerate() {
            self.subject = index.to_string();
            let around = [-1, 0, 1].map(|step| i128::from(other) + step);
            self.basic(Kind::Number, Relevance, integers(around));
            let around = [-0.25, 0.25].map(|step| other as f64 + step);
            self.basic(Kind::Number, Relevance, replace(around));
        }
        self.subject.clear();
        let word = whole.to_string();
        self.names(&word);
        let codes = relatives(&word).flat_map(str::parse::<i64>);
        self.basic(Kind::Neighbour, Relevance, replace(codes));
    }

    fn lists(&mut self, items: &[Value]) {
        let reversed: Vec<Value> = items.iter().rev().cloned().collect();
        let shorter = items[..items.len().saturating_sub(1)].to_vec();
        let doubled = [items, items].concat();
        self.basic(
            Kind::List,
            Relevance,
            replace([reversed, shorter, doubled, Vec::new()]),
        );
        let with = |entry: Value| {
            let more = [entry];
            replace([[items, &more].concat(), [&more, items].concat()])
        };
        let mut entries = (0..3).filter_map(|step| self.alike(step).get(0).cloned());
        if let Some(entry) = entries.find(|entry| !items.contains(entry)) {
            self.basic(Kind::List, Relevance, with(entry));
        }
        self.further(Kind::List, Relevance, with(Value::Null));
        let like = self.place.values.iter().find_map(|list| list.get(0));
        let borrowed = like.map(|like| self.borrowed(like)).unwrap_or_default();
        self.further(Kind::List, Relevance, borrowed.into_iter().flat_map(with));
    }

    fn objects(&mut self) {
        let unwrap = Edit::Derive(|object| {
            let last = object.as_object().and_then(|own| own.values().next_back());
            last.cloned().into()
        });
        self.basic(Kind::Type, Decision, [unwrap]);
        let others = [0, 1, 2].map(|step| Edit::Merge(self.alike(step)));
        self.further(Kind::List, Relevance, others);
        if self.has_twin() && self.site.effect == Effect::Decision {
            let pairs = LOOKALIKES.map(|(here, there)| Edit::TwinKeys { here, there });
            self.basic(Kind::List, Relevance, pairs);
        }
        // A key that many cases have may change the result, and so hide what the others do.
        let values = &self.place.values;
        let is_unusual = |key: &&str| {
            let holders = values.iter().filter(|value| value.get(key).is_some());
            holders.count() * 8 < values.len()
        };
        let keys = OPTIONAL_KEYS.map(|(key, _)| key);
        let unusual = keys.into_iter().filter(is_unusual).collect();
        self.basic(Kind::Neighbour, Nothing, [Edit::AddKeys(unusual)]);
        self.further(
            Kind::Neighbour,
            Decision,
            keys.map(|key| Edit::AddKeys(vec![key])),
        );
        let mut named = BTreeMap::new();
        for (key, value) in values.iter().filter_map(|own| own.as_object()).flatten() {
            if self.terms.key(key) == Some(key) && self.site.node.value.get(key).is_none() {
                named.entry(key).or_insert(value);
            }
        }
        for (key, value) in named {
            self.subject = key.clone();
            let added = [json!({key: value}), json!({key: null})];
            self.basic(Kind::Neighbour, Relevance, added.map(Edit::Merge));
        }
        self.subject.clear();
    }
}

fn replace<T: Into<Value>>(values: impl IntoIterator<Item = T>) -> impl Iterator<Item = Edit> {
    values.into_iter().map(|value| Edit::Replace(value.into()))
}

/// One that JSON can't hold becomes 0, so that the others keep their positions.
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
