//! The keywords of JSON Schema, and the kind of value that each dialect's meta-schema gives them.

use Dialect::*;
use Kind::*;
use serde_json::Value;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Dialect {
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    Draft2020,
}

impl Dialect {
    /// The dialect that a `$schema` names.
    pub fn named(address: &str) -> Option<Dialect> {
        let names = [
            ("draft-04", Draft4),
            ("draft-06", Draft6),
            ("draft-07", Draft7),
            ("2019-09", Draft2019),
            ("2020-12", Draft2020),
        ];
        let found = names.into_iter().find(|(name, _)| address.contains(name));
        found.map(|(_, dialect)| dialect)
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Schema,
    SchemaList,
    SchemaOrList,
    SchemaMap,
    /// Each value is a schema, or a list of names.
    Dependencies,
    Text,
    Flag,
    Number,
    Positive,
    Count,
    List,
    Names,
    NamesMap,
    Types,
}

/// `None` for a keyword that the dialect doesn't have, which may hold anything.
pub fn kind_of(keyword: &str, dialect: Dialect) -> Option<Kind> {
    let (kind, first) = match keyword {
        "type" => (Types, Draft4),
        "properties" | "patternProperties" | "definitions" | "$defs" => (SchemaMap, Draft4),
        "dependentSchemas" => (SchemaMap, Draft2019),
        "required" => (Names, Draft4),
        "dependentRequired" => (NamesMap, Draft2019),
        "dependencies" => (Dependencies, Draft4),
        "items" if dialect == Draft2020 => (Schema, Draft2020),
        "items" => (SchemaOrList, Draft4),
        "additionalItems" if dialect == Draft2020 => return None,
        "additionalItems" | "additionalProperties" | "not" => (Schema, Draft4),
        "contains" | "propertyNames" => (Schema, Draft6),
        "if" | "then" | "else" => (Schema, Draft7),
        "unevaluatedItems" | "unevaluatedProperties" | "contentSchema" => (Schema, Draft2019),
        "allOf" | "anyOf" | "oneOf" => (SchemaList, Draft4),
        "prefixItems" => (SchemaList, Draft2020),
        "$schema" | "$ref" | "title" | "description" | "format" | "pattern" => (Text, Draft4),
        "$id" => (Text, Draft6),
        "$comment" | "contentEncoding" | "contentMediaType" => (Text, Draft7),
        "$anchor" => (Text, Draft2019),
        "$dynamicAnchor" | "$dynamicRef" => (Text, Draft2020),
        "uniqueItems" => (Flag, Draft4),
        "readOnly" | "writeOnly" => (Flag, Draft7),
        "deprecated" => (Flag, Draft2019),
        "exclusiveMinimum" | "exclusiveMaximum" if dialect == Draft4 => (Flag, Draft4),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => (Number, Draft4),
        "multipleOf" => (Positive, Draft4),
        "minLength" | "maxLength" | "minItems" | "maxItems" => (Count, Draft4),
        "minProperties" | "maxProperties" => (Count, Draft4),
        "minContains" | "maxContains" => (Count, Draft2019),
        "enum" => (List, Draft4),
        "examples" => (List, Draft6),
        _ => return None,
    };
    (first <= dialect).then_some(kind)
}

impl Kind {
    /// What a value of this kind must be, if `value` is not that. A schema inside it is not looked into.
    pub fn wanted(self, value: &Value) -> Option<&'static str> {
        let each_field = |fits: fn(&Value) -> bool| {
            let fields = value.as_object();
            fields.is_some_and(|fields| fields.values().all(fits))
        };
        let is_filled_list = value.as_array().is_some_and(|list| !list.is_empty());
        let number = value.as_f64();
        let (fits, wanted) = match self {
            Schema => (is_schema(value), "a schema"),
            SchemaList => (is_filled_list, "a list of one or more schemas"),
            SchemaOrList => (
                is_schema(value) || is_filled_list,
                "a schema, or a list of them",
            ),
            SchemaMap => (value.is_object(), "an object"),
            Dependencies => (
                each_field(|field| is_schema(field) || is_names(field)),
                "an object of schemas or lists of names",
            ),
            Text => (value.is_string(), "a text"),
            Flag => (value.is_boolean(), "true or false"),
            Number => (value.is_number(), "a number"),
            Positive => (number > Some(0.0), "a number above 0"),
            Count => (
                number.is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
                "a whole number, 0 or more",
            ),
            List => (value.is_array(), "a list"),
            Names => (is_names(value), "a list of different names"),
            NamesMap => (each_field(is_names), "an object of lists of names"),
            Types => (
                is_types(value),
                "null, boolean, object, array, number, string or integer, in quotes",
            ),
        };
        (!fits).then_some(wanted)
    }

    /// The schemas inside a value of this kind, each with the rest of the path to it.
    pub fn subschemas(self, value: &Value) -> Vec<(String, &Value)> {
        match (self, value) {
            (SchemaList | SchemaOrList, Value::Array(list)) => {
                let parts = list.iter().enumerate();
                parts
                    .map(|(index, part)| (format!("[{index}]"), part))
                    .collect()
            }
            (Schema | SchemaOrList, _) => vec![(String::new(), value)],
            (SchemaMap | Dependencies, Value::Object(fields)) => fields
                .iter()
                .filter(|(_, part)| matches!(self, SchemaMap) || !part.is_array())
                .map(|(name, part)| (format!(".{name}"), part))
                .collect(),
            _ => Vec::new(),
        }
    }
}

pub fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_names(value: &Value) -> bool {
    let mut seen = HashSet::new();
    let is_new_name = |name: &Value| {
        name.as_str()
            .is_some_and(|name| seen.insert(name.to_owned()))
    };
    value
        .as_array()
        .is_some_and(|names| names.iter().all(is_new_name))
}

fn is_types(value: &Value) -> bool {
    let types = [
        "null", "boolean", "object", "array", "number", "string", "integer",
    ];
    let is_type = |name: &Value| name.as_str().is_some_and(|name| types.contains(&name));
    match value {
        Value::Array(names) => !names.is_empty() && is_names(value) && names.iter().all(is_type),
        name => is_type(name),
    }
}
