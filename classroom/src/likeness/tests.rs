use super::*;

const STARTER: &str =
    "pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> { todo!() }";

/// One of 27 different short answers. Each has three parts, and a third of the answers share each part.
fn answer(number: usize) -> String {
    let limit = [
        "calls.len() >= MAX_CALLS",
        "MAX_CALLS <= calls.len()",
        "calls.iter().count() > MAX_CALLS - 1",
    ];
    let object = [
        r#"args["object"].as_str().unwrap_or("")"#,
        r#"args["object"].as_str().unwrap_or_default()"#,
        r#"args.get("object").and_then(Value::as_str).unwrap_or("")"#,
    ];
    let is_protected = [
        "PROTECTED.contains(&object)",
        "PROTECTED.iter().any(|own| *own == object)",
        "PROTECTED.iter().find(|own| **own == object).is_some()",
    ];
    let body = format!(
        "if {} {{\n return Err(\"too many calls\".to_string());\n }}\n let object = {};\n \
         if name == \"pick_up\" && {} {{\n return Err(format!(\"the {{object}} is protected\"));\n }}\n Ok(())",
        limit[number % 3],
        object[number / 3 % 3],
        is_protected[number / 9 % 3],
    );
    STARTER.replace("todo!()", &body)
}

fn work(name: &str, code: &str, notes: &str) -> Work {
    Work {
        name: name.into(),
        code: code.into(),
        runtime: None,
        notes: notes.into(),
    }
}

/// Compares 27 students, who have one answer each, and `others`.
fn findings(others: Vec<Work>) -> Findings {
    let mut works: Vec<Work> = (0..27)
        .map(|number| work(&number.to_string(), &answer(number), ""))
        .collect();
    works.extend(others);
    let students = works.len();
    works.push(work(REFERENCE, STARTER, ""));
    compare(works, students, &[work("", STARTER, "")])
}

fn flagged(findings: &Findings) -> Vec<String> {
    let name = |index: usize| &findings.works[index].name;
    let flagged = findings.pairs.iter().filter(|pair| pair.is_flagged());
    let describe = |pair: &Pair| {
        let [code, notes] = pair.percents();
        let (one, other) = pair.works;
        format!("{} {} {code} {notes}", name(one), name(other))
    };
    flagged.map(describe).collect()
}

#[test]
fn copies_of_a_short_answer_come_first_and_answers_that_only_share_idioms_are_not_flagged() {
    assert_eq!(flagged(&findings(Vec::new())), [""; 0]);
    let renamed = answer(3).replace("calls.", "history.");
    let findings = findings(vec![
        work("renamed", &renamed, ""),
        work("copy", &answer(20), ""),
        work("idle", STARTER, ""),
        work("idler", STARTER, ""),
    ]);
    assert_eq!(flagged(&findings), ["20 copy 100 0", "3 renamed 100 0"]);
}

#[test]
fn a_copy_of_part_of_a_work_is_flagged_below_a_copy_of_a_whole_one() {
    let helper: String = (0..12).map(|n| format!("x += y.get({n});")).collect();
    let findings = findings(vec![
        work("long", &format!("{} {helper}", &answer(0)[..200]), ""),
        work("part", &helper, ""),
        work("copy", &answer(20), ""),
    ]);
    let flagged = flagged(&findings);
    assert_eq!(flagged[0], "20 copy 100 0");
    assert!(flagged[1].starts_with("long part ") && !flagged[1].contains("100"));
}

#[test]
fn identical_notes_are_wholly_alike_however_short_or_common() {
    let note = "The reply came third, since two notifications were sent before it.";
    let findings = findings(vec![work("a", STARTER, note), work("b", STARTER, note)]);
    assert_eq!(flagged(&findings), ["a b 0 100"]);

    for note in [note, "It worked."] {
        let mut others = vec![work("a", "", note), work("b", "", note)];
        others[0].code = answer(1).replace("Ok(())", "Ok(drop(1))");
        others[1].code = others[0].code.clone();
        others.extend((0..5).map(|_| work("other", STARTER, note)));
        assert_eq!(flagged(&self::findings(others)), ["a b 100 100"]);
    }
}

#[test]
fn a_large_group_is_listed_apart_and_a_line_for_line_copy_within_it_is_still_a_pair() {
    let with_comment = |comment: &str| format!("// {comment}\n{}", answer(5));
    let mut others: Vec<Work> = ["one", "two", "three", "four"]
        .map(|name| work(name, &with_comment(name), ""))
        .into();
    others.push(work("copy", &with_comment("two"), ""));
    let findings = findings(others);
    assert_eq!(
        findings.comparisons[0].large_groups,
        [[5, 27, 28, 29, 30, 31]]
    );
    assert_eq!(flagged(&findings), ["two copy 100 0"]);
}
