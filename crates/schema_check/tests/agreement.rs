//! `protocol::wire::schema` judges schemas without a validator crate. These tests compare it with a
//! real validator.

use protocol::wire::schema::{broken_keyword, fault, outside_reference};
use serde_json::{Value, json};

const KEYWORDS: &str = "type properties patternProperties definitions dependentSchemas required \
    dependentRequired dependencies items additionalItems additionalProperties not contains \
    propertyNames if then else unevaluatedItems unevaluatedProperties contentSchema allOf anyOf \
    oneOf prefixItems title description format pattern $comment contentEncoding contentMediaType \
    uniqueItems readOnly deprecated minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains \
    examples const default nullable";

fn is_valid(schema: &Value) -> bool {
    fault(schema, "it", "2026-07-28").is_none()
}

#[test]
fn each_keyword_takes_the_values_that_its_meta_schema_allows() {
    let values = json!([
        null, true, 0, 2, 2.0, 2.5, -1, "0", "string", [], [1], ["string"], ["a", "a"], [{}],
        [{"type": "str"}], {}, {"a": 1}, {"a": true}, {"a": ["b"]}, {"a": {"minimum": "0"}},
        {"type": "str"},
    ]);
    let mut disagreements = Vec::new();
    for dialect in [
        "http://json-schema.org/draft-07/schema#",
        "https://json-schema.org/draft/2019-09/schema",
        "https://json-schema.org/draft/2020-12/schema",
    ] {
        for keyword in KEYWORDS.split_whitespace() {
            for value in values.as_array().unwrap() {
                let schema = json!({"$schema": dialect, "properties": {"n": {keyword: value}}});
                if is_valid(&schema) != jsonschema::meta::is_valid(&schema) {
                    disagreements.push(schema.to_string());
                }
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn a_reference_or_a_pattern_is_sound_just_when_the_validator_can_use_it() {
    let definitions = json!({
        "a": {}, "a b": {}, "a/b": true, "anchored": {"$anchor": "here"},
        "own": {"$id": "own.json", "$defs": {"inner": {}}, "items": {"$ref": "#/$defs/inner"}},
    });
    let references = [
        "#",
        "#/$defs/a",
        "#/$defs/a%20b",
        "#/$defs/a~1b",
        "#here",
        "own.json",
        "own.json#/$defs/inner",
        "#/$defs/none",
        "#/definitions/a",
        "#/$defs/inner",
        "#there",
        "other.json",
        "own.json#/$defs/a",
    ];
    let patterns = [r"^[a-z(]+\)$", r"(a|b)\[", "(a", "a)", "[a", "*a", "a\\"];
    let properties = references.map(|own| json!({"$ref": own})).into_iter();
    for property in properties.chain(patterns.map(|own| json!({"pattern": own}))) {
        let schema = json!({"$defs": definitions, "properties": {"n": property}});
        assert_eq!(
            is_valid(&schema),
            jsonschema::validator_for(&schema).is_ok(),
            "{property}"
        );
        assert_eq!(outside_reference(&schema, "it"), None);
    }
}

#[test]
fn with_no_dialect_named_an_older_revision_may_mean_any() {
    for older in [
        json!({"items": [{}]}),
        json!({"minimum": 0, "exclusiveMinimum": true}),
    ] {
        assert_eq!(fault(&older, "it", "2025-06-18"), None);
        assert!(fault(&older, "it", "2025-11-25").is_some());
    }
    assert!(fault(&json!({"minimum": "0"}), "it", "2024-11-05").is_some());
}

#[test]
fn the_small_validator_agrees_on_each_keyword_that_it_knows() {
    let field_schemas = json!([
        true, false, {"type": "integer"}, {"type": "number"}, {"type": ["string", "null"]},
        {"const": 3}, {"enum": [2, "a"]}, {"minimum": 3}, {"maximum": 2.5}, {"exclusiveMinimum": 3},
        {"exclusiveMaximum": 3}, {"multipleOf": 2}, {"minProperties": 1}, {"maxProperties": 0},
        {"required": ["a"]}, {"additionalProperties": false}, {"not": {"type": "integer"}},
        {"properties": {"a": {"type": "string"}}}, {"allOf": [{"minimum": 2}, {"maximum": 2}]},
        {"anyOf": [{"const": 2}, {"type": "string"}]}, {"oneOf": [{"minimum": 2}, {"minimum": 3}]},
        {"$ref": "#/$defs/text"},
    ]);
    let fields = json!([null, true, 2, 2.5, 3, 3.0, "a", [], {}, {"a": 1}]);
    for field_schema in field_schemas.as_array().unwrap() {
        let schema =
            json!({"$defs": {"text": {"type": "string"}}, "properties": {"n": field_schema}});
        let validator = jsonschema::validator_for(&schema).unwrap();
        for field in fields.as_array().unwrap() {
            let value = json!({"n": field});
            let fits = broken_keyword(&schema, &value).is_none();
            assert_eq!(
                fits,
                validator.is_valid(&value),
                "{field} in {field_schema}"
            );
        }
    }
}
