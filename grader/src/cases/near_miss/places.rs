//! Finds the places at which the written cases can be changed, and the best cases to change.
//!
//! A *place* is a part that values play, such as "the text under `params.name`". A *site* is one
//! case's value at that place. An edit shows a mistake only where the value counts, so each site is
//! first probed with the reference answer.

use super::Oracle;
use super::edit::Edit;
use super::effect::{Effect, outcome};
use super::terms::Terms;
use super::tree::{Node, nodes, words};
use super::vocabulary::PUNCTUATION;
use crate::cases::Case;
use crate::compile::Target;
use anyhow::Result;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use syn::spanned::Spanned;

/// A place keeps this many sites whose value counts, and as many whose value is ignored.
const SITES_OF_EACH_SORT: usize = 8;

/// A written case.
pub struct Sample<'a> {
    rule: &'a str,
    pub arguments: Value,
    pub returns: Value,
    pub outcome: String,
}

pub struct Place<'a> {
    /// What a learner is told, such as "`exp` in `claims`". It quotes nothing from a case.
    pub name: String,
    /// The most telling first.
    pub sites: Vec<Site<'a>>,
    /// The values that the place has in all the cases.
    pub values: Vec<&'a Value>,
}

pub struct Site<'a> {
    pub sample: &'a Sample<'a>,
    pub node: Node<'a>,
    /// What another value would do to the result.
    pub effect: Effect,
    /// Whether punctuation in a name decides anything here, so that each mark needs its own case.
    pub minds_punctuation: bool,
}

impl<'a> Sample<'a> {
    pub fn new(rule: &'a str, case: &Case) -> Self {
        let returns = case.returns();
        Sample {
            rule,
            arguments: case.args().into(),
            outcome: outcome(&returns),
            returns,
        }
    }
}

pub fn find<'a>(
    samples: &'a [Sample<'a>],
    target: &Target,
    terms: &Terms,
    oracle: &mut Oracle,
) -> Result<Vec<Place<'a>>> {
    let mut groups = BTreeMap::<_, Vec<Site>>::new();
    for sample in samples {
        for node in nodes(&sample.arguments, terms) {
            let mut site = Site {
                sample,
                node,
                effect: Effect::None,
                minds_punctuation: false,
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
        let mut sites = most_varied(counted, terms);
        sites.extend(most_varied(ignored, terms));
        for site in &mut sites {
            site.minds_punctuation = site.probe_punctuation(oracle)?;
        }
        places.push(Place {
            name: name(&sites[0].node, target, terms),
            sites,
            values,
        });
    }
    Ok(places)
}

/// Texts from the results, which an answer may take for its own if they come back in.
pub fn returned_texts(samples: &[Sample]) -> Vec<String> {
    let mut texts = BTreeSet::new();
    for sample in samples {
        let given = sample.arguments.to_string();
        let result = json!([sample.returns]);
        let found = nodes(&result, &Terms::default());
        let own = found.iter().filter_map(|node| node.value.as_str());
        texts.extend(own.filter(|text| !given.contains(text)).map(String::from));
    }
    texts.into_iter().collect()
}

impl Site<'_> {
    fn result_after(&self, edit: Edit, oracle: &mut Oracle) -> Result<Option<Value>> {
        match edit.apply(&self.sample.arguments, &self.node) {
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
            let effect = returns.map(|returns| Effect::between(&self.sample.returns, &returns));
            largest = largest.max(effect);
        }
        // A value that the contract won't let us change is not one that it ignores.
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

    /// What can make this site worth having beside the others.
    fn traits(&self, terms: &Terms) -> [String; 6] {
        let term = self
            .node
            .value
            .as_str()
            .and_then(|text| terms.literal(text));
        let outcome = &self.sample.outcome;
        [
            format!("outcome {outcome}"),
            format!("term {term:?}"),
            format!("both {term:?} {outcome}"),
            format!("effect {:?}", self.effect),
            format!("key {}", self.node.key),
            format!("rule {}", self.sample.rule),
        ]
    }
}

/// Picks each next site for how much it differs from those before it. Of equals it takes the
/// first, since the plainest rules are written first.
fn most_varied<'a>(sites: Vec<Site<'a>>, terms: &Terms) -> Vec<Site<'a>> {
    let mut left: Vec<_> = sites
        .into_iter()
        .map(|site| (site.traits(terms), site))
        .collect();
    let mut seen = BTreeSet::new();
    let mut picked = Vec::new();
    while picked.len() < SITES_OF_EACH_SORT {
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

fn name(node: &Node, target: &Target, terms: &Terms) -> String {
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
    match steps.find_map(|step| terms.literal(step)) {
        Some(key) => format!("`{key}` in {parameter}"),
        None if node.role.path.is_empty() => parameter,
        None => format!("something in {parameter}"),
    }
}
