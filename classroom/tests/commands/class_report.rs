//! `classroom report`, and mistakes in the files that a teacher writes for it and for scoring.

use crate::support::*;

#[test]
fn the_report_gives_the_spread_of_marks_without_work_that_was_set_aside() {
    let folder = Folder::new();
    for name in ["ada", "bo", "cy", "di", "ed", "flo", "gus"] {
        folder.put(&format!("in/{name}.rs"), "");
    }
    folder.grade("20", "in");
    folder.mark(&[("ada", 10), ("bo", 8), ("cy", 5), ("di", 1), ("ed", 9)]);
    folder.run("override out di --mark 2 --reason viva");
    folder.run("override out ed --set-aside --reason a+draft");
    folder.run("override out flo --excuse --reason ill");
    folder.run("report out");
    let report = folder.read("out/report.html");
    for sentence in [
        "covers 6 submissions, and names nobody. It leaves out 1 that a marker set aside.",
        "4 students have a mark, out of 10. The lowest is 2 and the highest is 10.",
        "The middle mark is 6.5, and the average is 6.25.",
        "The middle half of the class have from 5 to 8.",
        "leave out 1 student with no mark yet. The figures leave out 1 student whom a marker excused.",
        "2 of the 4</b> fully scored",
    ] {
        assert_has(&report, sentence);
    }
    let count_in = |band: &str| {
        let row = report.split_once(&format!("<th>{band}</th>")).unwrap().1;
        row.split_once("number\">").unwrap().1[..1].to_string()
    };
    let bands = ["0 to under 2", "2 to under 4", "4 to under 6", "8 to 10"];
    assert_eq!(bands.map(count_in), ["0", "1", "1", "2"]);

    folder.put(
        "scheme.toml",
        "version = 1\nmissing_is_zero = true\n[[lesson]]\nid = 20\nout_of = 10\nweights.rubric = 1",
    );
    folder.run("report out");
    let report = folder.read("out/report.html");
    assert_has(
        &report,
        "5 students have a mark, out of 10. The lowest is 0",
    );
    assert_has(&report, "include 1 student with 0 for having no work.");
}

#[test]
fn a_mistake_in_observed_toml_is_named_with_its_place() {
    let folder = Folder::new();
    folder.put("in/ada.rs", "");
    folder.grade("20", "in");
    for (lines, complaint) in [
        ("presnt = 3", "line 2"),
        ("present = -3", "line 2"),
        ("notes = “Fine”", "curly quotes"),
        ("present = 3\nset_up = 4", "`set_up` is 4"),
        ("present = 3\n[poll]\nyes = 4", "`yes` under [poll] is 4"),
        ("[poll]\npresent = 24", "`present` is below a heading"),
        ("[poll]\npresent = 24", "line 3"),
        ("[minutes]\nnotes = 'Fine'", "`notes` is below a heading"),
        ("[misconceptions]\n'' = 1", "[misconceptions] has a blank"),
        ("[minutes]\nLunch = 5", "[minutes] has `Lunch`"),
    ] {
        folder.put("out/observed.toml", format!("version = 1\n{lines}"));
        let said = folder.refusal("report out");
        assert_has(&said, "out/observed.toml");
        assert_has(&said, complaint);
    }
}
