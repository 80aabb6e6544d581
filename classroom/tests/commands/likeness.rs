//! `classroom likeness`, through the real program. Its rules have unit tests of their own.

use crate::support::*;

#[test]
#[ignore = "slow"]
fn a_disguised_copy_is_flagged_and_starters_and_other_answers_are_not() {
    let folder = Folder::new();
    let own = kit_file("holdouts/20/guard/right/one_match.rs");
    let mut disguised = own
        .replace("calls:", "history:")
        .replace("calls.", "history.")
        .replace("args", "given");
    disguised = disguised
        .replace("    ", "\t")
        .replace("{\n", "{ // <b>mine</b>\n\n");
    let reference = grader::solution::SolutionSource::parse(&kit_file("solutions/20/guard.rs"))
        .unwrap()
        .worked;
    let starter = untouched("practical-work/lesson20/guard.rs");
    for (name, code) in [
        ("ada", own),
        ("bo", disguised),
        ("cy", reference),
        ("di", starter.clone()),
        ("ed", starter),
    ] {
        folder.put(&format!("in/{name}.rs"), code);
    }
    folder.grade("20", "in");
    let before = std::fs::read(folder.path("out/class.sqlite")).unwrap();
    assert_has(&folder.run("likeness out"), "pairs of known right answers");
    let sheet = folder.sheet("out/likeness.csv");
    assert_eq!(
        column(&sheet, "other"),
        [("ada", "bo"), ("cy", "The reference answer")]
    );
    let page = folder.read("out/likeness.html");
    assert!(page.contains("<mark>") && !page.contains("<b>mine"));
    assert!(before == std::fs::read(folder.path("out/class.sqlite")).unwrap());
}
