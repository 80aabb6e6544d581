//! Finds the places at which the written cases can be changed, and the best cases to change.
//!
//! A *place* is a position that many cases share, such as "the text under `params.name`". A *site*
//! is one case's value at that place. An edit can show a mistake only where the result depends on
//! the value, so the reference answer is first asked what another value would do at each site.

use super::Oracle;
use super::edit::Edit;
use super::effect::{Effect, outcome};
use super::reference_words::ReferenceWords;
use super::vocabulary::PUNCTUATION;
use crate::cases::Case;
use crate::cases::json_tree::{Node, nodes, replaced, words};
use crate::compile::Target;
use anyhow::Result;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use syn::spanned::Spanned;

/// A place keeps this many sites whose value affects the result, and as many whose value is ignored.
const SITES_PER_GROUP: usize = 8;

/// A case that an author wrote, with its JSON parsed.
pub struct WrittenCase<'a> {
    rule: &'a str,
    pub arguments: Value,
    pub returns: Value,
    pub outcome: String,
}

pub struct Place<'a> {
    /// What a learner is told, such as "`exp` in `claims`". It quotes nothing from a case.
    pub name: String,
    /// The sites whose value affects the result come first.
    pub sites: Vec<Site<'a>>,
    /// The values that the place has in all the cases.
    pub values: Vec<&'a Value>,
}

pub struct Site<'a> {
    pub written: &'a WrittenCase<'a>,
    pub node: Node<'a>,
    /// What another value would do to the result.
    pub effect: Effect,
    /// Whether punctuation in a name decides anything here, so that each mark needs its own case.
    pub punctuation_matters: bool,
}

impl<'a> WrittenCase<'a> {
    pub fn new(rule: &'a str, case: &Case) -> Self {
        let returns = case.returns();
        WrittenCase {
            rule,
            arguments: case.args().into(),
            outcome: outcome(&returns),
            returns,
        }
    }
}

pub fn find<'a>(
    written_cases: &'a [WrittenCase<'a>],
    target: &Target,
    reference_words: &ReferenceWords,
    oracle: &mut Oracle,
) -> Result<Vec<Place<'a>>> {
    let mut groups = BTreeMap::<_, Vec<Site>>::new();
    for written in written_cases {
        for node in nodes(&written.arguments, reference_words) {
            let mut site = Site {
                written,
                node,
                effect: Effect::None,
                punctuation_matters: false,
            };
            site.effect = site.probe(oracle)?;
            let group = (site.node.role.clone(), type_name(site.node.value));
            groups.entry(group).or_default().push(site);
        }
    }
    let mut places = Vec::new();
    for sites in groups.into_values() {
        let values: Vec<&Value> = sites.iter().map(|site| site.node.value).collect();
        let (counted, ignored): (Vec<_>, Vec<_>) = sites
            .into_iter()
            .partition(|site| site.effect > Effect::None);
        let mut sites = most_varied(counted, reference_words);
        sites.extend(most_varied(ignored, reference_words));
        for site in &mut sites {
            site.punctuation_matters = site.probe_punctuation(oracle)?;
        }
        places.push(Place {
            name: name(&sites[0].node, target, reference_words),
            sites,
            values,
        });
    }
    Ok(places)
}

/// Lists the texts that the results have and the arguments don't. An answer may confuse such a
/// text, when it arrives as an argument, with a marker of its own.
pub fn returned_texts(written_cases: &[WrittenCase]) -> Vec<String> {
    let mut texts = BTreeSet::new();
    for written in written_cases {
        let given = written.arguments.to_string();
        let result = json!([written.returns]);
        let found = nodes(&result, &ReferenceWords::default());
        let own = found.iter().filter_map(|node| node.value.as_str());
        texts.extend(own.filter(|text| !given.contains(text)).map(String::from));
    }
    texts.into_iter().collect()
}

impl Site<'_> {
    /// Whether an edit here changed only one object inside an argument, and the result changed
    /// only by having the new object in place of the old one.
    pub fn is_only_copied(&self, edited_arguments: &[Value], edited_returns: &Value) -> bool {
        let WrittenCase {
            arguments, returns, ..
        } = self.written;
        if returns == edited_returns {
            return false;
        }
        let edited_arguments = Value::from(edited_arguments);
        let pointer = self.node.pointer();
        // The first two steps lead to an argument, and then into it.
        let ends = pointer.match_indices('/').map(|(end, _)| end);
        ends.chain([pointer.len()]).skip(2).any(|end| {
            let outer = &pointer[..end];
            match (arguments.pointer(outer), edited_arguments.pointer(outer)) {
                (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
                    replaced(returns, old, new) == *edited_returns
                        && replaced(arguments, old, new) == edited_arguments
                }
                _ => false,
            }
        })
    }

    fn result_after(&self, edit: Edit, oracle: &mut Oracle) -> Result<Option<Value>> {
        match edit.apply(&self.written.arguments, &self.node) {
            Some(Value::Array(arguments)) => oracle(&arguments),
            _ => Ok(None),
        }
    }

    fn probe(&self, oracle: &mut Oracle) -> Result<Effect> {
        let others = match self.node.value {
            Value::Null => vec![json!("q")],
            Value::Bool(flag) => vec![json!(!flag)],
            Value::Number(_) => vec![json!(1), json!(1_u64 << 40)],
            Value::String(text) => vec![json!(format!("q{text}"))],
            Value::Array(_) => vec![json!([])],
            Value::Object(_) => vec![json!({})],
        };
        let mut largest = None;
        for other in others {
            let returns = self.result_after(Edit::Replace(other), oracle)?;
            let effect = returns.map(|returns| Effect::between(&self.written.returns, &returns));
            largest = largest.max(effect);
        }
        // If the contract allows no other value here, then it does not ignore this one.
        Ok(largest.unwrap_or(Effect::Wording))
    }

    fn probe_punctuation(&self, oracle: &mut Oracle) -> Result<bool> {
        let text = self.node.value.as_str().unwrap_or_default();
        let Some(word) = words(text).last() else {
            return Ok(false);
        };
        let with = |middle: &str| Edit::Rename {
            word: word.into(),
            name: format!("{word}{middle}q"),
        };
        let Some(plain) = self.result_after(with(""), oracle)? else {
            return Ok(false);
        };
        let marked = self.result_after(with(PUNCTUATION), oracle)?;
        Ok(marked.is_none_or(|marked| Effect::between(&plain, &marked) == Effect::Decision))
    }

    /// Describes the site in the ways in which it can differ from others.
    fn traits(&self, reference_words: &ReferenceWords) -> [String; 6] {
        let term = self
            .node
            .value
            .as_str()
            .and_then(|text| reference_words.literal(text));
        let outcome = &self.written.outcome;
        [
            format!("outcome {outcome}"),
            format!("term {term:?}"),
            format!("both {term:?} {outcome}"),
            format!("effect {:?}", self.effect),
            format!("key {}", self.node.key),
            format!("rule {}", self.written.rule),
        ]
    }
}

/// Picks each next site for how much it differs from those before it. Of equals it takes the
/// first, since the plainest rules are written first.
fn most_varied<'a>(sites: Vec<Site<'a>>, reference_words: &ReferenceWords) -> Vec<Site<'a>> {
    let mut left: Vec<_> = sites
        .into_iter()
        .map(|site| (site.traits(reference_words), site))
        .collect();
    let mut seen = BTreeSet::new();
    let mut picked = Vec::new();
    while picked.len() < SITES_PER_GROUP {
        let best = (0..left.len()).rev().max_by_key(|&index| {
            let (traits, _) = &left[index];
            traits.iter().filter(|own| !seen.contains(*own)).count()
        });
        let Some(best) = best else { break };
        let (traits, site) = left.remove(best);
        seen.extend(traits);
        picked.push(site);
    }
    picked
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn name(node: &Node, target: &Target, reference_words: &ReferenceWords) -> String {
    let signature = syn::parse_str::<syn::Signature>(&target.signature).ok();
    let parameter =
        signature.and_then(
            |signature| match signature.inputs.iter().nth(node.role.argument)? {
                syn::FnArg::Typed(parameter) => parameter.pat.span().source_text(),
                syn::FnArg::Receiver(_) => None,
            },
        );
    let parameter = parameter.map_or("an argument".into(), |name| format!("`{name}`"));
    let mut steps = node.role.path.iter().rev();
    match steps.find_map(|step| reference_words.literal(step)) {
        Some(key) => format!("`{key}` in {parameter}"),
        None if node.role.path.is_empty() => parameter,
        None => format!("something in {parameter}"),
    }
}
