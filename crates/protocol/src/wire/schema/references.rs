//! Where each `$ref` of a schema leads.

use super::Part;
use super::keywords::is_schema;
use crate::wire::uri;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::ptr;

/// The first `$ref` that leads to nothing, or else the first that leads into an endless loop.
pub fn reference_fault(parts: &[Part]) -> Option<String> {
    let resolver = Resolver::of(parts);
    let mut finished = HashSet::new();
    let to_nothing = references(parts)
        .find(|(part, reference)| resolver.target(part.resource, reference) == Target::Nothing);
    let ((part, reference), fault) = match to_nothing {
        Some(found) => (found, "where there is no schema"),
        None => (
            references(parts).find(|(part, _)| resolver.loops(part, &mut finished))?,
            "which leads into a loop that a validator can never leave",
        ),
    };
    Some(format!("{}.$ref is \"{reference}\", {fault}", part.path))
}

pub fn first_outside<'p>(parts: &'p [Part]) -> Option<(&'p Part<'p>, &'p str)> {
    let resolver = Resolver::of(parts);
    references(parts)
        .find(|(part, reference)| resolver.target(part.resource, reference) == Target::Outside)
}

fn references<'p>(parts: &'p [Part]) -> impl Iterator<Item = (&'p Part<'p>, &'p str)> {
    parts
        .iter()
        .filter_map(|part| Some((part, part.schema["$ref"].as_str()?)))
}

#[derive(PartialEq)]
enum Target<'a> {
    Inside {
        schema: &'a Value,
        resource: &'a Value,
    },
    /// Validators come with these.
    MetaSchema,
    Outside,
    Nothing,
}

struct Resolver<'a> {
    /// The schemas that have an `$id` or an anchor.
    named: HashMap<String, &'a Value>,
    /// The `resource` of each part, by the address of its schema.
    resources: HashMap<*const Value, &'a Value>,
    has_base: bool,
}

impl<'a> Resolver<'a> {
    fn of(parts: &[Part<'a>]) -> Self {
        let mut named = HashMap::new();
        let mut resources = HashMap::new();
        for Part {
            schema, resource, ..
        } in parts
        {
            resources.insert(ptr::from_ref(*schema), *resource);
            for key in ["$id", "id"] {
                named.extend(schema[key].as_str().map(|id| (last_segment(id), *schema)));
            }
            for key in ["$anchor", "$dynamicAnchor"] {
                let anchor = schema[key].as_str();
                named.extend(anchor.map(|anchor| (format!("#{anchor}"), *schema)));
            }
        }
        Resolver {
            named,
            resources,
            has_base: parts[0].schema["$id"].as_str().is_some_and(uri::has_scheme),
        }
    }

    fn target(&self, around: &'a Value, reference: &str) -> Target<'a> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = match self.named.get(&last_segment(address)) {
            _ if address.is_empty() => around,
            Some(resource) => resource,
            None if address.contains("://json-schema.org/") => return Target::MetaSchema,
            None if self.has_base || uri::has_scheme(address) => return Target::Outside,
            None => return Target::Nothing,
        };
        let found = resource
            .pointer(&uri::percent_decoded(fragment))
            .or_else(|| self.named.get(&format!("#{fragment}")).copied());
        match found {
            Some(schema) if is_schema(schema) => Target::Inside { schema, resource },
            _ => Target::Nothing,
        }
    }

    /// Whether a validator that starts here can come back to a schema with the same value in hand.
    /// Recursion through `properties` or `items` is sound, since it goes into the value.
    ///
    /// `finished` has the schemas that are known not to loop. A chain of references may be far too
    /// long for the call stack, so the search keeps its own.
    fn loops(&self, start: &Part<'a>, finished: &mut HashSet<*const Value>) -> bool {
        enum Visit<'a> {
            Enter(&'a Value, &'a Value),
            Leave(*const Value),
        }
        let mut entered = HashSet::new();
        let mut visits = vec![Visit::Enter(start.schema, start.resource)];
        while let Some(visit) = visits.pop() {
            let (schema, around) = match visit {
                Visit::Enter(schema, around) => (schema, around),
                Visit::Leave(address) => {
                    finished.insert(address);
                    continue;
                }
            };
            let address = ptr::from_ref(schema);
            if finished.contains(&address) {
                continue;
            } else if !entered.insert(address) {
                return true;
            }
            visits.push(Visit::Leave(address));
            let around = self.resources.get(&address).copied().unwrap_or(around);
            if let Some(reference) = schema["$ref"].as_str()
                && let Target::Inside { schema, resource } = self.target(around, reference)
            {
                visits.push(Visit::Enter(schema, resource));
            }
            let lists = ["allOf", "anyOf", "oneOf"].map(|keyword| schema[keyword].as_array());
            let branches = lists
                .into_iter()
                .flatten()
                .flatten()
                .chain(schema.get("not"));
            visits.extend(branches.map(|branch| Visit::Enter(branch, around)));
        }
        false
    }
}

/// An `$id` is known by the last segment of its address, which a relative `$ref` shares.
fn last_segment(address: &str) -> String {
    let address = address.trim_end_matches('#');
    address.rsplit('/').next().unwrap_or_default().into()
}
