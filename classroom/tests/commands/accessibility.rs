//! Every page that `classroom` makes passes axe-core in both themes, and needs no mouse.

use crate::support::*;
use serde_json::json;
use std::fs;
use std::io::Read;
use std::path::PathBuf;

const SCHEME: &str = "version = 1\ntime_zone = 'UTC'\n[[lesson]]\nid = 'a'\n\
    points = { answer_for = 4, authorize = 3, offer = 3 }\nweights = { checks = 1, rubric = 1 }\n\
    [[assessment]]\nid = 'project'\nout_of = 40\nmarks = 'project.csv'\n\
    [[group]]\nname = 'team'\nmembers = ['cy', 'di']";

/// A class whose students have records, failures, a twin, a group, newer work and nothing at all.
fn varied_class() -> Folder {
    let folder = Folder::new();
    folder.run("demo a --out demo --students 2");
    let download = fs::File::open(folder.path("demo/submissions.zip")).unwrap();
    let mut download = zip::ZipArchive::new(download).unwrap();
    for index in 0..download.len() {
        let mut file = download.by_index(index).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        let name = file.name().unwrap().to_string();
        if name.starts_with("01") {
            folder.put("in/ada.zip", bytes);
        } else if name.starts_with("02") {
            folder.put("in/bo.ipynb", &bytes);
            folder.put("in/team.ipynb", bytes);
        }
    }
    folder.put("in/empty.ipynb", "");
    folder.put("project.csv", "Student,Mark,Comment\nada,31,Well argued.\n");
    folder.put("scheme.toml", SCHEME);
    folder.grade("a", "in");
    let kim = folder.scorer_of("out --marker Kim");
    for name in ["ada", "bo", "team"] {
        kim.score(&folder.student(name), &[2, 1, 0, 2, 1]);
    }
    let (student, work) = folder.student("ada");
    for change in ["comment", "save_comment"] {
        let change =
            json!({"change": change, "student": student, "work": work, "text": "Name the cause."});
        assert_eq!(kim.post(change), 200);
    }
    folder.run("override out di --mark 5 --reason away");
    folder.put("in/bo.ipynb", folder.read("in/bo.ipynb") + "\n");
    folder.grade("a", "in");
    folder
}

fn pages_in(folder: PathBuf) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for path in grader::records::attempt::listing(&folder) {
        if path.is_dir() {
            pages.extend(pages_in(path));
        } else if path.extension().is_some_and(|ending| ending == "html") {
            pages.push(path);
        }
    }
    pages
}

#[test]
#[ignore = "needs Chromium, Playwright and axe-core"]
fn every_page_passes_axe_and_the_scoring_page_needs_no_mouse() {
    let folder = varied_class();
    for words in [
        "report out",
        "likeness out",
        "export out",
        "gradebook .",
        "viva out",
    ] {
        folder.run(words);
    }
    // Whatever a command has written is checked, so a new kind of page is not missed.
    let pages = pages_in(folder.path(""));
    for place in [
        "report.html",
        "likeness.html",
        "out/feedback",
        "marks",
        "viva/key.html",
    ] {
        let is_there = |page: &PathBuf| page.ancestors().any(|path| path.ends_with(place));
        assert!(pages.iter().any(is_there), "{place}");
    }
    testkit::require_accessible(&pages).unwrap();

    let lee = folder.scorer_of("out --marker Lee");
    lee.score(&folder.student("team"), &[0]);
    let mut browser = testkit::python_with_axe().unwrap();
    browser.arg(kit().join("classroom/tests/score_accessibly.py"));
    testkit::run(browser.arg(testkit::chromium().unwrap()).arg(&lee.address)).unwrap();
    let stored = lee.stored(&folder.student("empty").0);
    assert_eq!(stored["scores"].to_string(), "[1.0,null,null,null,null]");
    assert_eq!(stored["comment"], "By keyboard.");
}

#[test]
#[ignore = "needs Chromium, Playwright and axe-core"]
fn axe_fails_a_page_that_is_faulty_in_one_theme_or_in_a_folded_part() {
    let folder = Folder::new();
    let page = "<!doctype html><html lang=en><title>Faulty</title>\
        <style>:root { color-scheme: light dark; background: light-dark(#fff, #111) } p { color: #222 }</style>\
        <main><h1>Faulty</h1><p>Dark text</p><details><summary>More</summary><img src=data:,></details></main>";
    folder.put("page.html", page);
    let found = testkit::require_accessible(&[folder.path("page.html")])
        .unwrap_err()
        .to_string();
    assert_has(&found, "dark: color-contrast");
    assert_has(&found, "light: image-alt");
    assert!(!found.contains("light: color-contrast"), "{found}");
}
