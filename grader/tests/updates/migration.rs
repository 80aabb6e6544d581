//! A course of version 1 is migrated once, and nothing of the teacher's is lost.

use crate::common::{Folder, read, root};
use grader::Kit;
use grader::records::attempt::listing;

/// What following the first release's guide to authoring left in a kit.
const TEACHER: &str = "xtask/tests/release/teacher";

/// Today's lessons under the first release's own `course.toml`, which has the lesson `paging` added.
fn old_course(edits: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for lesson in Kit::at(root()).unwrap().course.lessons {
        folder.write(&lesson.file, read(&lesson.file));
    }
    let mut course = read(&format!("{TEACHER}/course.toml"));
    for (from, to) in edits {
        assert!(course.contains(from), "{from}");
        course = course.replace(from, to);
    }
    folder.write("course.toml", course);
    folder
}

fn open(folder: &Folder) -> Kit {
    Kit::at(&folder.path("")).unwrap()
}

/// The text of the one file in `parent` whose name has `part` in it.
fn kept_file(folder: &Folder, parent: &str, part: &str) -> String {
    let mut files = listing(&folder.path(parent));
    files.retain(|file| file.file_name().unwrap().to_string_lossy().contains(part));
    assert_eq!(files.len(), 1, "{files:?}");
    std::fs::read_to_string(&files[0]).unwrap()
}

#[test]
fn the_kits_own_lessons_are_left_as_they_are_and_the_old_file_is_kept() {
    let folder = old_course(&[]);
    let old = folder.read("course.toml");
    let course = open(&folder).course;
    let ids: Vec<&str> = course.lessons.iter().map(|one| one.id.as_str()).collect();
    assert_eq!(
        ids,
        ["20", "a", "b", "c", "policy", "memory", "rover", "paging"]
    );
    for lesson in &course.lessons[..7] {
        assert_eq!(folder.read(&lesson.file), read(&lesson.file));
    }
    let migrated = folder.read("course.toml");
    assert!(migrated.starts_with("version = 2"));
    open(&folder);
    assert_eq!(folder.read("course.toml"), migrated);
    assert_eq!(kept_file(&folder, "", "course.toml.old-"), old);
}

#[test]
fn a_teachers_words_exercises_and_paths_are_carried_over() {
    let further = "[[lesson.exercise]]\nname = \"mine\"\nsignature = \"fn mine() -> bool\"\n\
                   solution = \"solutions/unit-b/mine.rs\"\nhints = ['\"é\" \\']\n\n\
                   [[lesson.exercise]]\nname = \"problems\"";
    let folder = old_course(&[
        ("title = \"Unit A\"", "title = \"Week 2\""),
        (
            "\"Leave out a tool that",
            "\"My hint. Leave out a tool that",
        ),
        ("[[lesson.exercise]]\nname = \"problems\"", further),
        (
            "name = \"following_page\"",
            "name = \"following_page\"\nscenarios = [\"my own\"]",
        ),
    ]);
    let course = open(&folder).course;
    let today = Kit::at(root()).unwrap().course;
    let unit_a = course.lesson("a").unwrap();
    assert_eq!(unit_a.title, "Week 2");
    assert!(
        unit_a
            .exercise("offer")
            .unwrap()
            .hints
            .concat()
            .contains("My hint.")
    );
    let todays_unit_a = today.lesson("a").unwrap();
    assert_eq!(unit_a.exercises[0].hints, todays_unit_a.exercises[0].hints);
    assert_eq!(unit_a.prompts().count(), todays_unit_a.prompts().count());
    let added = course.lesson("b").unwrap().exercise("mine").unwrap();
    assert_eq!(added.solution, "solutions/unit-b/mine.rs");
    assert_eq!(added.hints, ["\"é\" \\"]);
    let paging = course.lesson("paging").unwrap();
    assert_eq!(paging.exercises[0].solution, "solutions/paging/paging.rs");
    assert_eq!(paging.exercises[0].refusal.as_ref().unwrap().at, "/Err");
    assert!(course.lesson("20").unwrap().exercises[0].driver.is_some());
}

#[test]
fn cases_and_starters_move_and_an_edited_case_file_still_counts() {
    let folder = old_course(&[]);
    let moves = [
        ("checks/guard.toml", "lessons/20/checks/guard.toml"),
        (
            "checks/following_page.toml",
            "lessons/paging/checks/following_page.toml",
        ),
        (
            "holdouts/guard/wrong/mine.rs",
            "holdouts/20/guard/wrong/mine.rs",
        ),
        (
            "holdouts/following_page/cases.toml",
            "holdouts/paging/following_page/cases.toml",
        ),
        (
            "starters/practical-work/paging/paging.rs",
            "lessons/paging/starters/paging.rs",
        ),
    ];
    for (old, _) in moves {
        folder.write(old, old);
    }
    folder.write("lessons/20/checks/guard.toml", "the kit's");
    open(&folder);
    for (old, new) in moves {
        assert_eq!(folder.read(new), old);
        assert!(!folder.path(old).exists(), "{old}");
    }
    assert_eq!(
        kept_file(&folder, "lessons/20/checks", ".new-"),
        "the kit's"
    );

    // An update replaces an unedited course.toml, and leaves an edited case file in its old place.
    folder.write("checks/offer.toml", "edited");
    open(&folder);
    assert_eq!(folder.read("lessons/a/checks/offer.toml"), "edited");
}

#[test]
fn a_course_that_cannot_be_migrated_is_not_changed() {
    for (from, to, complaint) in [
        ("id = \"paging\"", "id = \"../paging\"", "name of a folder"),
        ("id = \"paging\"", "id = \"paging\"\ncolour = 1", "`colour`"),
        (
            "name = \"following_page\"",
            "name = \"guard\"",
            "two exercises",
        ),
        ("version = 1", "version = 3", "Update the kit"),
    ] {
        let folder = old_course(&[(from, to)]);
        folder.write("checks/guard.toml", "edited");
        let before = folder.read("course.toml");
        let error = format!("{:#}", Kit::at(&folder.path("")).err().unwrap());
        assert!(error.contains(complaint), "{error}");
        assert_eq!(folder.read("course.toml"), before);
        assert!(
            folder.path("checks/guard.toml").exists() && !folder.path("lessons/paging").exists()
        );
    }
}
