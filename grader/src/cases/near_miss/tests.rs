//! Each test writes a few plain cases for a small contract, and one mistake that they all let through.

use super::*;
use serde_json::json;

type Answer<'a> = &'a dyn Fn(&[Value]) -> Option<Value>;

/// The hint of the first near miss that `wrong` fails. `reference_words` stands for the reference's code.
fn hint_for(
    signature: &str,
    reference_words: &str,
    written: Value,
    right: Answer,
    wrong: Answer,
) -> String {
    let case = |args: &Value| {
        let args = args.as_array().unwrap();
        assert_eq!(right(args), wrong(args), "a written case catches it");
        Case::new(args, &right(args).unwrap())
    };
    let rule = Rule {
        id: "written".into(),
        hint: "the written rule".into(),
        shown_by: None,
        cases: written.as_array().unwrap().iter().map(case).collect(),
    };
    let target = Target::parse(signature).unwrap();
    let made = check(&target, reference_words, &[&rule], &mut |args| {
        Ok(right(args))
    })
    .unwrap();
    let fails = |case: &Case| wrong(&case.args()) != Some(case.returns());
    let mut rules = made.unwrap().rules.into_iter();
    let failed = rules.find(|rule| rule.cases.iter().any(fails));
    failed.expect("no near miss catches the mistake").hint
}

#[test]
fn a_list_that_extends_an_equal_one_is_tried_though_no_case_has_a_list() {
    fn zips(a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Array(a), Value::Array(b)) => a.iter().zip(b).all(|(a, b)| zips(a, b)),
            (Value::Object(a), Value::Object(b)) => {
                a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| zips(a, b))
            }
            _ => a == b,
        }
    }
    let hint = hint_for(
        "fn same(old: &Value, new: &Value) -> bool",
        "",
        json!([[{"name": "a"}, {"name": "a"}], [{"name": "a"}, {"name": "b"}]]),
        &|args| Some(json!(args[0] == args[1])),
        &|args| Some(json!(zips(&args[0], &args[1]))),
    );
    assert!(hint.contains("other entries"), "{hint}");
}

#[test]
fn a_sibling_method_is_tried_in_the_header_and_the_body_at_once() {
    let admit = |args: &[Value], needs_uri: fn(&str) -> bool| {
        let method = args[1]["method"].as_str()?;
        let has_enough = !needs_uri(method) || args[1]["uri"].is_string();
        Some(json!(args[0] == method && has_enough))
    };
    hint_for(
        "fn admit(header: &str, body: &Value) -> bool",
        r#""method" "uri" "resources/read""#,
        json!([
            ["resources/read", {"method": "resources/read", "uri": "a"}],
            ["resources/read", {"method": "resources/read"}],
        ]),
        &|args| admit(args, |method| method == "resources/read"),
        &|args| admit(args, |method| method.starts_with("resources/")),
    );
}

#[test]
fn negative_and_fractional_numbers_are_tried_and_the_hint_names_no_rule() {
    let hint_when_read_by = |read: fn(&Value) -> Option<f64>| {
        let is_current = |args: &[Value], read: fn(&Value) -> Option<f64>| {
            let now = args[1].as_u64()? as f64;
            Some(json!(read(&args[0]["exp"]).is_some_and(|exp| exp > now)))
        };
        hint_for(
            "fn is_current(claims: &Value, now: u64) -> bool",
            r#""exp""#,
            json!([[{"exp": 900}, 500], [{"exp": 100}, 500]]),
            &|args| is_current(args, Value::as_f64),
            &|args| is_current(args, read),
        )
    };
    let wraps = |exp: &Value| exp.as_i64().map(|n| n as u64 as f64).or(exp.as_f64());
    let drops_the_fraction = |exp: &Value| exp.as_f64().map(f64::trunc);
    for mistake in [wraps, drops_the_fraction] {
        assert_eq!(
            hint_when_read_by(mistake),
            "this check can't tell which rule is broken. \
             The input had a number at an edge, for `exp` in `claims`"
        );
    }
}

#[test]
fn both_sides_of_each_end_of_each_ascii_range_are_tried() {
    for misjudged in "/09:@AZ[`az{".chars() {
        let is_plain = |args: &[Value], misjudged: Option<char>| {
            let allows = |c: char| c.is_ascii_alphanumeric() != (Some(c) == misjudged);
            Some(json!(args[0].as_str()?.chars().all(allows)))
        };
        hint_for(
            "fn is_plain(name: &str) -> bool",
            "",
            json!([["mint"], ["no good"]]),
            &|args| is_plain(args, None),
            &|args| is_plain(args, Some(misjudged)),
        );
    }
}

#[test]
fn a_missing_key_and_a_text_that_needs_escaping_are_tried() {
    let text_of = |args: &[Value]| {
        let text = args[0]["text"].as_str()?;
        Some(json!(if args[0]["type"] == "text" { text } else { "" }))
    };
    let needs_no_type = |args: &[Value]| match args[0].get("type") {
        None => args[0].get("text").cloned(),
        Some(_) => text_of(args),
    };
    let escapes = |args: &[Value]| Some(json!(text_of(args)?.as_str()?.replace('"', "\\\"")));
    for mistake in [&needs_no_type as Answer, &escapes] {
        hint_for(
            "fn text_of(piece: &Value) -> String",
            r#""type" "text""#,
            json!([[{"type": "text", "text": "a"}], [{"type": "image", "text": "a"}]]),
            &text_of,
            mistake,
        );
    }
}

#[test]
fn an_edit_is_tried_once_in_data_that_is_only_copied() {
    let data = json!({"a": 1, "b": {"c": 2}, "d": 3});
    let rule = Rule {
        id: "written".into(),
        hint: String::new(),
        shown_by: None,
        cases: vec![Case::new(&[json!({"data": data})], &json!([data]))],
    };
    let target = Target::parse("fn wrap(message: &Value) -> Value").unwrap();
    let mut wrap = |args: &[Value]| Ok(Some(json!([args[0]["data"]])));
    let made = check(&target, r#""data" "a" "b" "c" "d""#, &[&rule], &mut wrap);
    let rules = made.unwrap().unwrap().rules;
    let cases = rules.iter().flat_map(|rule| &rule.cases);
    let has_huge_number = |case: &&Case| case.args_as_json().contains(&json!(1e300).to_string());
    assert_eq!(cases.filter(has_huge_number).count(), 1);
}
