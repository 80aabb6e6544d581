//! Judges JSON Schemas without a validator crate, which would take minutes to build.
//!
//! [`fault`] tells whether a schema is itself valid. Nearly every server has schemas, so a first
//! run of `check protocol` needs this at once. [`broken_keyword`] tells whether a value fits a
//! schema, for the simple values that lessons use. For any other value, `check protocol` builds and
//! runs `schema-check`, whose tests also compare this module with a real validator.

mod keywords;
mod references;
mod values;

pub use values::broken_keyword;

use keywords::{Dialect, is_schema, kind_of};
use references::{first_outside, reference_fault};
use serde_json::Value;

/// The first revision in which a schema with no `$schema` is of the dialect 2020-12.
const HAS_DEFAULT_DIALECT: &str = "2025-11-25";

/// A schema, or one of the schemas inside it.
pub struct Part<'a> {
    pub schema: &'a Value,
    pub path: String,
    /// Whether only `properties` lead to it from the root.
    pub is_property: bool,
    /// The nearest schema around it that has an `$id`, or the root. A `$ref` to `#` means that one.
    resource: &'a Value,
}

/// Returns the root, and then every schema inside it.
pub fn parts<'a>(root: &'a Value, path: &str) -> Vec<Part<'a>> {
    let mut parts = vec![Part {
        schema: root,
        path: path.into(),
        is_property: false,
        resource: root,
    }];
    let dialect = declared_dialect(root);
    let mut next = 0;
    while let Some(parent) = parts.get(next) {
        let mut children = Vec::new();
        for (keyword, value) in parent.schema.as_object().into_iter().flatten() {
            // With no dialect named, these two cover every keyword that holds a schema.
            let kind = kind_of(keyword, dialect.unwrap_or(Dialect::Draft2019))
                .or_else(|| kind_of(keyword, dialect.unwrap_or(Dialect::Draft2020)));
            for (step, schema) in kind.map_or(Vec::new(), |kind| kind.subschemas(value)) {
                let has_id = schema["$id"]
                    .as_str()
                    .is_some_and(|id| !id.starts_with('#'));
                children.push(Part {
                    schema,
                    path: format!("{}.{keyword}{step}", short(&parent.path)),
                    is_property: keyword == "properties" && (next == 0 || parent.is_property),
                    resource: if has_id { schema } else { parent.resource },
                });
            }
        }
        parts.extend(children);
        next += 1;
    }
    parts
}

/// Whether a schema's `type` is this one, or is a list that has it.
pub fn allows_type(schema: &Value, name: &str) -> bool {
    let kind = &schema["type"];
    kind == name
        || kind
            .as_array()
            .is_some_and(|all| all.contains(&name.into()))
}

/// A path is copied into each of its children, so a very long name must not be.
fn short(path: &str) -> &str {
    &path[..path.floor_char_boundary(200)]
}

fn declared_dialect(root: &Value) -> Option<Dialect> {
    root["$schema"].as_str().and_then(Dialect::named)
}

/// The first way in which the schema, found at `path`, is not valid in its dialect.
pub fn fault(root: &Value, path: &str, revision: &str) -> Option<String> {
    let parts = parts(root, path);
    let fault_in = |dialect| parts.iter().find_map(|part| keyword_fault(part, dialect));
    let fault = match declared_dialect(root) {
        Some(dialect) => fault_in(dialect),
        None if revision >= HAS_DEFAULT_DIALECT && root.get("$schema").is_none() => {
            fault_in(Dialect::Draft2020)
        }
        // Nothing says which dialect is meant, so any will do.
        None => fault_in(Dialect::Draft2020)
            .filter(|_| fault_in(Dialect::Draft7).is_some() && fault_in(Dialect::Draft4).is_some()),
    };
    fault.or_else(|| reference_fault(&parts))
}

/// The first `$ref` that a client could follow only by fetching it.
pub fn outside_reference(root: &Value, path: &str) -> Option<String> {
    let parts = parts(root, path);
    let (part, reference) = first_outside(&parts)?;
    Some(format!("{}.$ref is \"{reference}\"", part.path))
}

fn keyword_fault(Part { schema, path, .. }: &Part, dialect: Dialect) -> Option<String> {
    let Some(keywords) = schema.as_object() else {
        return (!is_schema(schema)).then(|| format!("{path} must be a schema, and is {schema}"));
    };
    keywords.iter().find_map(|(keyword, value)| {
        let wanted = match value.as_str() {
            Some(pattern) if keyword == "pattern" && !is_balanced(pattern) => {
                "a regular expression"
            }
            _ => kind_of(keyword, dialect)?.wanted(value)?,
        };
        Some(format!("{path}.{keyword} must be {wanted}, and is {value}"))
    })
}

/// Languages differ on much of a regular expression, but all need its brackets to be closed.
fn is_balanced(pattern: &str) -> bool {
    let mut open_groups = 0_usize;
    let mut is_in_class = false;
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if letters.next().is_none() => return false,
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            '(' if !is_in_class => open_groups += 1,
            ')' if !is_in_class && open_groups == 0 => return false,
            ')' if !is_in_class => open_groups -= 1,
            _ => {}
        }
    }
    open_groups == 0 && !is_in_class && !pattern.starts_with(['*', '+', '?'])
}
