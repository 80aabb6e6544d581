//! `check init`, and what an update does to edited and unedited files.

use crate::common::{Folder, GUARD, untouched};
use grader::package::{Package, install};

fn package(files: &[(&str, &str)]) -> Package {
    Package(
        files
            .iter()
            .map(|(path, text)| (path.to_string(), text.as_bytes().into()))
            .collect(),
    )
}

#[test]
fn an_update_changes_only_what_nobody_has_touched() {
    let folder = Folder::new();
    let course = folder.path("course");
    let all = |text| {
        [
            "untouched",
            "work",
            "starters/work",
            "library",
            "dropped",
            "dropped-but-edited",
        ]
        .map(|path| (path, text))
    };
    install(&package(&all("old")), &course).unwrap();
    for path in [
        "work",
        "library",
        "dropped-but-edited",
        "mine",
        "soon-the-kits",
    ] {
        folder.write(&format!("course/{path}"), "mine");
    }
    let newer = package(
        &[
            &all("new")[..4],
            &[("added", "new"), ("soon-the-kits", "new")],
        ]
        .concat(),
    );
    let changes = install(&newer, &course).unwrap();
    let read = |path: &str| folder.read(&format!("course/{path}"));
    assert_eq!(
        ["untouched", "starters/work", "added"].map(read),
        ["new"; 3]
    );
    assert_eq!(
        [
            "work",
            "library",
            "dropped-but-edited",
            "mine",
            "soon-the-kits"
        ]
        .map(read),
        ["mine"; 5]
    );
    assert!(!course.join("dropped").exists());
    assert_eq!(changes.kept.len(), 3);
    assert!(
        changes
            .kept
            .iter()
            .all(|(_, new_version)| read(new_version) == "new")
    );

    let again = install(&newer, &course).unwrap();
    assert_eq!((again.written, again.removed, again.kept.len()), (0, 0, 0));
    install(&package(&all("newest")), &course).unwrap();
    assert_eq!(["work", "library", "soon-the-kits"].map(read), ["mine"; 3]);
}

#[test]
fn a_folder_of_other_things_and_a_newer_course_are_left_alone() {
    let folder = Folder::new();
    folder
        .write("project/Cargo.lock", "theirs")
        .write("newer/.kit-files", "mcp-lab files, version 2\n");
    assert!(
        folder
            .check("init project")
            .stderr
            .contains("has other files in it")
    );
    assert!(folder.check("init newer").stderr.contains("Update the kit"));
    assert_eq!(folder.read("project/Cargo.lock"), "theirs");
    assert!(!folder.path("newer/course.toml").exists());
}

#[test]
fn init_gives_starters_and_a_students_course_stays_a_students() {
    let folder = Folder::new();
    assert_eq!(folder.check("init course --student").code, 0);
    let guard = format!("course/{GUARD}");
    assert_eq!(folder.read(&guard), untouched(GUARD));
    folder.write(&guard, "// mine");
    assert!(
        folder
            .check("init course")
            .stdout
            .ends_with("is already up to date.\n")
    );
    assert_eq!(folder.read(&guard), "// mine");
    let kit = grader::Kit::at(&folder.path("course")).unwrap();
    assert_eq!(kit.untouched(GUARD).unwrap(), untouched(GUARD));
    assert!(!folder.path("course/solutions").exists() && !folder.path("course/holdouts").exists());
}

#[test]
fn init_sets_up_the_program_lessons_in_the_language_that_is_given() {
    let folder = Folder::new();
    let first = folder.check("init course --student --language python");
    assert!(
        first.stdout.ends_with("check server`.\n"),
        "{}",
        first.stdout
    );
    let abacus = "course/practical-work/server/abacus.py";
    folder.write(abacus, "# Mine.");
    assert_eq!(folder.check("init course --language typescript").code, 0);
    let program = folder.read("course/practical-work/server/program.toml");
    assert!(program.contains("abacus.ts"), "{program}");
    assert_eq!(folder.read(abacus), "# Mine.");
    let repeated = folder.check("init course/course --language python");
    assert!(repeated.stderr.contains("init .`"), "{}", repeated.stderr);
    assert!(!folder.path("course/course").exists());
    let version = format!("check {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(folder.check("--version").stdout, version);
}

#[test]
fn an_update_refreshes_the_untouched_starters_of_a_chosen_language() {
    let folder = Folder::new();
    let course = folder.path("course");
    let mut package = crate::bundle(&["server", "client"]);
    install(&package, &course).unwrap();
    let work = |name: &str| format!("course/practical-work/{name}");
    let starter = |lesson: &str, name: &str| format!("lessons/{lesson}/starters/{name}");
    let copy = |path: String| folder.read(&format!("course/{path}"));
    let untouched = copy(starter("server", "abacus.py"));
    folder.write(&work("server/abacus.py"), untouched);
    let with_crlf = copy(starter("server", "abacus.ts")).replace('\n', "\r\n");
    folder.write(&work("server/abacus.ts"), with_crlf);
    folder.write(&work("client/client.py"), "# Mine.");
    assert_eq!(install(&package, &course).unwrap().to_text(), "");

    for (path, contents) in &mut package.0 {
        if path.contains("/starters/") && (path.ends_with(".py") || path.ends_with(".ts")) {
            *contents = b"new".into();
        }
    }
    let changes = install(&package, &course).unwrap();
    assert_eq!(folder.read(&work("server/abacus.py")), "new");
    assert_eq!(folder.read(&work("server/abacus.ts")), "new");
    assert_eq!(folder.read(&work("client/client.py")), "# Mine.");
    assert!(!folder.path(&work("client/client.ts")).exists());
    let mine = "practical-work/client/client.py".to_string();
    assert_eq!(changes.kept, [(mine, starter("client", "client.py"))]);
}
