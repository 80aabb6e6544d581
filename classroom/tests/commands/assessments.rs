//! Marks from outside the kit, which a scheme's `[[assessment]]` brings into a term.

use crate::support::*;
use std::fs;

const PROJECT: &str = "[[assessment]]\nid = 'project'\nout_of = 40\nmarks = 'project.csv'\n";
const TEAM: &str = "[[group]]\nname = 'Team Red'\nmembers = ['Cy Young', 'Di Old']\n";
const ROSTER: &str = "Student,ID,SIS User ID,Section,Lesson 20 (7),Final project (8)
    Points Possible,,,,10,100
\"Lovelace, Ada\",101,00123,A,,
\"Müller, Zoë\",102,12345678,A,,
\"Old, Di\",103,12349999,A,,
\"Twin, Al\",104,45600001,A,,
\"Twin, Al\",105,78900001,A,,
\"Young, Cy\",106,00777,A,,
";

/// A term that has the project and no lesson, so that nothing needs grading.
fn term(rest_of_scheme: &str) -> Folder {
    let folder = Folder::new();
    let top = "version = 1\nroster = 'roster.csv'\nmissing_is_zero = true";
    folder.put("scheme.toml", format!("{top}\n{PROJECT}{rest_of_scheme}"));
    folder.put("roster.csv", ROSTER);
    folder
}

impl Folder {
    /// The marks of Ada, Zoë, Di, the two Als and Cy, with `_` for no mark.
    fn project_marks(&self) -> String {
        self.run("gradebook .");
        let mut reader = csv::Reader::from_path(self.path("marks/marks.csv")).unwrap();
        let rows = reader.records().map(Result::unwrap);
        let cells = rows.map(|row| format!("{:_<1}", &row[2]));
        cells.collect::<Vec<_>>().join(" ")
    }

    fn project_marks_from(&self, rows: &str) -> String {
        self.put("project.csv", format!("Student,ID,Mark,Comment\n{rows}\n"));
        self.project_marks()
    }

    fn term_page(&self, id: &str) -> String {
        let pages = fs::read_dir(self.path("marks/feedback")).unwrap();
        let mut pages = pages.map(|page| page.unwrap().path());
        let is_theirs = |page: &std::path::PathBuf| {
            let name = page.file_name().unwrap().to_string_lossy();
            name.contains(&format!("_{id}_"))
        };
        fs::read_to_string(pages.find(is_theirs).unwrap()).unwrap()
    }

    #[track_caller]
    fn assert_listed(&self, text: &str) {
        assert_has(&self.to_do().join("\n"), text);
    }
}

#[test]
fn an_assessment_joins_the_total_the_page_and_the_file_for_the_lms() {
    let folder = Folder::new();
    folder.scheme("roster = 'roster.csv'\nmissing_is_zero = true", PROJECT);
    folder.put("roster.csv", ROSTER);
    folder.put("in/lovelaceada_101_9001_guard.rs", right_guard());
    folder.grade("20", "in");

    // Until the project is marked, the term goes on without it.
    assert_eq!(folder.marks()["Lovelace, Ada"]["out_of"], "10");
    folder.assert_to_do(&["everyone: There is no file"]);
    assert_has(&folder.term_page("101"), "Your total so far");

    let comment = "=1+1 <script>alert(1)</script>";
    let rows = format!("Ada Lovelace,101,35,{comment}\nZoë Müller,102,EX\nDi Old,103,\n=2+2,,9");
    folder.put("project.csv", format!("Student,ID,Mark,Comment\n{rows}"));
    let marks = folder.marks();
    let figures = |name: &str| ["20", "project", "total", "out_of"].map(|at| &marks[name][at]);
    assert_eq!(figures("Lovelace, Ada"), ["10", "35", "45", "50"]);
    assert_eq!(figures("Müller, Zoë"), ["0", "EX", "0", "10"]);
    assert_eq!(figures("Old, Di"), ["0", "", "", ""]);
    assert_eq!(figures("Young, Cy"), ["0", "", "", ""]);
    assert_eq!(
        folder.read("marks/gradebook-filled.csv"),
        "Student,ID,SIS User ID,Section,Lesson 20 (7),Final project (8)
    Points Possible,,,,10,100
\"Lovelace, Ada\",101,00123,A,10.00,87.50
\"Müller, Zoë\",102,12345678,A,0.00,EX
"
    );
    let page = folder.term_page("101");
    for text in ["Project: 35 of 40", "45 of 50", "=1+1 &lt;script&gt;"] {
        assert_has(&page, text);
    }
    assert!(!folder.term_page("102").contains("=1+1"));
    folder.assert_listed("Old, Di: Their mark in project.csv is blank.");
    folder.assert_listed("Young, Cy: project.csv has no row for them.");
    folder.assert_listed("'=2+2: The row of `=2+2` in project.csv fits nobody");
    assert!(!folder.path("project").exists());
}

#[test]
fn a_row_in_doubt_is_listed_and_gives_no_mark() {
    let folder = term("");
    for (rows, listed) in [
        ("Ada Lovelace,101,41", "`41`, but the most is 40"),
        ("Ada Lovelace,101,-1", "below 0"),
        ("Ada Lovelace,101,35/50", "the scheme's `out_of` is 40"),
        ("Ada Lovelace,101,absent", "not a number"),
        ("Ada Lovelace,101,35,5", "may have the mark 35,5"),
        ("Ada Lovelace,101,35,Good, but late", "more cells"),
        ("Ada Lovelace,,30\n,101,30", "more than once"),
        ("Ada Lovelace,,30\nAda Lovelace,,", "more than once"),
        ("Ed Nobody,999,30", "Ed Nobody: The row of `Ed Nobody`"),
        (",,30", "The row with the mark `30`"),
        ("Ed Nobody,101,30", "has the ID of Lovelace, Ada"),
        ("Ada Lovelace,103,30\nDi Old,103,20", "the ID of Old, Di"),
        ("Ada Young Cy,101,30", "has the ID of Lovelace, Ada"),
        ("Al Twin,,30", "fits Twin, Al (104) and Twin, Al (105)"),
        ("Ada Lovelace,999,30\n,102,", "not on the roster"),
        (",1.23E+07,30", "a spreadsheet has rounded"),
        ("Cy Young,1.23E+07,30", "a spreadsheet has rounded"),
        (",101,80\n,102,75\n,103,90\n,106,35", "on another scale"),
    ] {
        assert_eq!(folder.project_marks_from(rows), "_ _ _ _ _ _", "{rows}");
        folder.assert_listed(listed);
    }
}

#[test]
fn ids_and_names_are_matched_as_people_and_spreadsheets_write_them() {
    let folder = term("");
    let rows = ",123,1\nZoe Muller,102.0,2\n\"OLD, di\",1.23E+07,3\nAl Twin,7.89E+07,5\n\
        Al Twin,104,4\n,\"=\"\"00777\"\"\",6";
    assert_eq!(folder.project_marks_from(rows), "1 2 3 4 5 6");
    folder.assert_to_do(&[]);
    // These IDs are of a kind that the roster lacks, so the names decide.
    let rows = "Ada Lovelace,u1,1\nCy Young,u6,6";
    assert_eq!(folder.project_marks_from(rows), "1 _ _ _ _ 6");
}

#[test]
fn the_file_is_read_as_spreadsheets_save_it() {
    let folder = term("");
    let saved = "sep=;\r\nProject marks;;;;\r\n;;;;\r\nName;Marker;Student ID;Mark (out of 40);Comments\r\n\
        Ada Lovelace;Kim;101;35,5;\"Good;\r\nvery\"\r\n;;;;\r\nZoë Müller;Kim;102;35/40;\r\n\
        ;Lee;103;87%;Average work\r\nAl Twin;Lee;104;ex;\r\nAl Twin;Lee;105;0;\r\nCy Young;Lee;106;40\r\n\
        Average;;;29,1;\r\n;Total;;145,3;\r\n";
    let utf16 = |text: String| -> Vec<u8> {
        let units = format!("\u{feff}{text}");
        units.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let with_tabs = utf16(saved.replace(';', "\t"));
    for bytes in [format!("\u{feff}{saved}").into_bytes(), with_tabs] {
        folder.put("project.csv", bytes);
        assert_eq!(folder.project_marks(), "35.5 35 34.8 EX 0 40");
        folder.assert_to_do(&[]);
    }
    assert_has(&folder.term_page("103"), "This is 87% of full marks.");

    let before = folder.read("marks/marks.csv");
    for (bytes, message) in [
        (&zipped(&[("xl/workbook.xml", b"")])[..], "save it as CSV"),
        (b"Student,Mark\nZo\xeb,3", "CSV UTF-8"),
        (b"Student,Mark %\nAda Lovelace,30", "no row of headings"),
        (b"Student,Mark,Mark\nAda Lovelace,1,2", "more than one"),
        (b"ID,Mark,Comment\n101,1,\"Hm\n102,2,\n", "never closed"),
        (b"", "no row of headings"),
    ] {
        folder.put("project.csv", bytes);
        assert_has(&folder.refusal("gradebook ."), message);
    }
    assert_eq!(folder.read("marks/marks.csv"), before);
}

#[test]
fn a_group_shares_one_mark() {
    let folder = term(&format!("{TEAM}lessons = ['project']"));
    for (rows, marks) in [
        ("Team Red,,30", "_ _ 30 _ _ 30"),
        ("Team Red,106,30\nDi Old,,", "_ _ 30 _ _ 30"),
        ("Cy Young,,30", "_ _ 30 _ _ 30"),
        ("Cy Young,,30\nDi Old,,75%", "_ _ 30 _ _ 30"),
        ("Team Red,,30\nDi Old,,EX", "_ _ EX _ _ 30"),
        ("Team Red,,EX", "_ _ EX _ _ EX"),
        ("Cy Young,,30\nDi Old,,", "_ _ _ _ _ 30"),
        ("Cy Young,,EX", "_ _ _ _ _ EX"),
        ("Cy Young,,300", "_ _ _ _ _ _"),
        ("Team Red,101,30", "_ _ _ _ _ _"),
        ("Team Red,,30\nTeam Red,,30", "_ _ _ _ _ _"),
        ("Team Red,,30\nDi Old,,31", "_ _ _ _ _ _"),
        ("Cy Young,,30\nDi Old,,31", "_ _ _ _ _ _"),
    ] {
        assert_eq!(folder.project_marks_from(rows), marks, "{rows}");
    }
    folder.assert_listed("different marks in project.csv. Old, Di has 31; Young, Cy has 30.");

    folder.project_marks_from("Team Red,,30,For both\nCy Young,,,For Cy");
    assert_has(&folder.term_page("106"), "For both\n\nFor Cy");
    let page = folder.term_page("103");
    assert!(page.contains("For both") && !page.contains("For Cy"));

    let folder = term(&TEAM.replace("Team Red", "Total Recall"));
    let rows = "Total Recall,,30\nTotal,,30";
    assert_eq!(folder.project_marks_from(rows), "_ _ 30 _ _ 30");

    // A group with no `lessons` may not have been meant to share an exam.
    let folder = term(TEAM);
    assert_eq!(folder.project_marks_from("Cy Young,,30"), "_ _ 30 _ _ 30");
    folder.assert_listed("Old, Di: They have no row in project.csv, and get the mark of Young, Cy");
}

#[test]
fn overrides_work_as_they_do_for_a_lesson() {
    let folder = term(TEAM);
    let give = |words: &str| folder.run(&format!("override project {words} --reason secret"));
    assert_has(
        &give("Ada+Lovelace --excuse"),
        "excused from this assessment",
    );
    let rows = "Zoë Müller,,20\nTeam Red,,30\nAl Twin,104,\nAl Twin,105,99";
    assert_eq!(folder.project_marks_from(rows), "EX 20 30 _ _ 30");
    for words in ["102 --mark 25", "104 --mark 0", "105 --mark 39"] {
        give(words);
    }
    give("Di+Old --mark 12");
    assert_has(&give("Team+Red --mark 33"), "an override of their own");
    assert_eq!(folder.project_marks(), "EX 25 12 0 39 33");
    folder.assert_to_do(&[]);
    assert!(!folder.term_page("102").contains("secret"));
    let history = folder.read("marks/history.csv");
    assert_has(&history, "project,group Team Red,The mark,33,secret,stands");

    // A corrected mark must not hide behind an older override.
    let rows = rows.replace(",20", ",28");
    assert_eq!(folder.project_marks_from(&rows), "EX 25 12 0 39 33");
    folder.assert_to_do(&["Müller, Zoë: An override was given before their mark in the file"]);
    give("102 --clear");
    give("Team+Red --clear");
    assert_eq!(folder.project_marks(), "EX 28 12 0 39 30");

    for (words, message) in [
        ("override project 101 --days-late 1 --reason x", "only give"),
        ("override project 102 --set-aside --reason x", "only give"),
        ("override project 102 --mark 41 --reason x", "from 0 to 40"),
        ("override projet 102 --mark 4 --reason x", "mean `project`?"),
        ("score project --no-browser", "is an assessment"),
        ("export project", "is an assessment"),
    ] {
        assert_has(&folder.refusal(words), message);
    }
    let scheme = folder.read("scheme.toml");
    folder.put("scheme.toml", scheme.replace("out_of = 40", "out_of = 50"));
    assert_eq!(folder.project_marks(), "EX 28 _ 0 _ 30");
}

#[test]
fn markers_merge_their_overrides() {
    let ours = term(TEAM);
    ours.project_marks_from("Ada Lovelace,,10\nTeam Red,,10");
    for (marker, mark) in [("Kim", 20), ("Lee", 21)] {
        for file in ["scheme.toml", "roster.csv", "project.csv"] {
            ours.put(&format!("copies/{marker}/{file}"), ours.read(file));
        }
        for (student, mark) in [("101", mark), ("Team+Red", 30)] {
            ours.run(&format!(
                "override copies/{marker}/project {student} --mark {mark} --marker {marker} --reason x"
            ));
        }
    }
    ours.run("merge . copies/Kim");
    assert_eq!(ours.project_marks(), "20 _ 30 _ _ 30");
    assert_has(&ours.run("merge . copies/Lee"), "Kim has 20; Lee has 21");
    assert_eq!(ours.project_marks(), "_ _ 30 _ _ 30");
    ours.run("override project 101 --mark 22 --settle --reason x");
    assert_eq!(ours.project_marks(), "22 _ 30 _ _ 30");
}

#[test]
fn a_mistake_in_an_assessment_is_explained() {
    let entry = |id: &str, out_of: &str, file: &str| {
        format!("[[assessment]]\nid = '{id}'\nout_of = {out_of}\nmarks = '{file}'")
    };
    let extension = "[[extension]]\nstudent = 101\nlesson = 'project'\ndue = 2030-01-01";
    for (rest, message) in [
        (entry("project", "1", "x.csv"), "listed twice"),
        (entry("exam", "1", "project.csv"), "the same `marks`"),
        (entry("../exam", "1", "x.csv"), "names a folder"),
        (entry("total", "1", "x.csv"), "Choose another"),
        (entry("a", "1", "x.csv"), "Choose another"),
        (entry("exam", "0", "x.csv"), "above 0"),
        (entry("exam", "1", "marks/marks.csv"), "command writes"),
        (extension.into(), "has no deadline"),
        (String::new(), "there are no marks yet"),
    ] {
        assert_has(&term(&rest).refusal("gradebook ."), message);
    }
}

#[test]
fn a_roster_that_the_scheme_does_not_name_is_asked_for() {
    let folder = term("");
    folder.put("project.csv", "Student,Mark\nAda Lovelace,30\n");
    assert!(!folder.run("gradebook .").contains("names no roster"));
    let scheme = folder.read("scheme.toml");
    let lesson = "[[lesson]]\nid = 20\nweights.checks = 1";
    folder.put(
        "scheme.toml",
        scheme.replace("roster =", "# roster =") + lesson,
    );
    folder.put("in/Ada Lovelace.rs", right_guard());
    folder.grade("20", "in");
    assert_has(&folder.run("gradebook ."), "The scheme names no roster");
}
