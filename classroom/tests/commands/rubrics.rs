//! Which rubric a class is scored on.

use crate::support::*;
use serde_json::json;

const DIMENSIONS: [&str; 3] = ["prediction", "construction", "evidence"];

fn policy_class() -> Folder {
    let folder = Folder::new();
    folder.put("in/ada.ipynb", untouched("solutions/policy.ipynb"));
    folder.grade("policy", "in");
    folder
}

fn total(folder: &Folder) -> String {
    folder.run("export out");
    let ada = &folder.sheet("out/scores.csv")["ada"];
    format!("{} of {}", ada["rubric_total"], ada["rubric_out_of"])
}

#[test]
#[ignore = "slow"]
fn a_lessons_own_rubric_is_used_unless_the_scheme_names_another() {
    let folder = policy_class();
    let (student, work) = folder.student("ada");
    let scorer = folder.scorer();
    assert!(!scorer.page(&student).contains("case of their own"));
    for dimension in DIMENSIONS {
        let change = json!({"change": "score", "student": student, "work": work, "dimension": dimension, "points": 1});
        assert_eq!(scorer.post(change), 200);
    }
    assert_eq!(total(&folder), "3 of 6");

    let scheme = "version = 1\n[[lesson]]\nid = 'policy'\nout_of = 20\nweights.rubric = 1\n";
    folder.put("scheme.toml", scheme);
    assert_eq!(folder.marks()["ada"]["policy"], "10");

    let own =
        "rubric = 'one'\n[[rubric.one]]\nid = 'style'\nname = 'Style'\nlevels = ['no', 'yes']";
    folder.put("scheme.toml", format!("{scheme}{own}"));
    assert_eq!(total(&folder), " of 1");
}

#[test]
#[ignore = "slow"]
fn a_class_that_began_on_the_general_rubric_keeps_it() {
    let folder = policy_class();
    let forget = "DELETE FROM setting WHERE name = 'lesson_rubric'";
    folder.database().execute(forget, []).unwrap();
    folder.mark(&[("ada", 7)]);
    folder.grade("policy", "in");
    assert_eq!(total(&folder), "7 of 10");

    folder.run("grade policy in --out new");
    assert_has(&folder.refusal("merge new out"), "another rubric");
}
