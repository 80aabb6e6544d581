//! `check hand-in`.

mod common;

use common::{Folder, GUARD, solution};
use std::collections::BTreeMap;

/// The files of the ZIP that `printed` names.
fn unpacked(folder: &Folder, printed: &str) -> BTreeMap<String, String> {
    let path = printed
        .split("Hand in this file: ")
        .nth(1)
        .expect(printed)
        .trim();
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path(path)).unwrap()).unwrap();
    let files = (0..zip.len()).map(|index| {
        let file = zip.by_index(index).unwrap();
        (
            file.name().to_string(),
            std::io::read_to_string(file).unwrap(),
        )
    });
    files.collect()
}

#[test]
fn every_lesson_packs_all_of_its_files() {
    let folder = Folder::new();
    let course = grader::Kit::at(common::root()).unwrap().course;
    let quick = std::env::var("MCP_LAB_LESSON").ok();
    for lesson in
        (course.lessons.iter()).filter(|one| quick.as_ref().is_none_or(|id| *id == one.id))
    {
        let outcome = folder.check(&format!("hand-in {}", lesson.id));
        assert_eq!(outcome.code, 0, "{}", outcome.stderr);
        let files = unpacked(&folder, &outcome.stdout);
        for (_, path) in lesson.sources_and_copies() {
            let packed = files
                .iter()
                .find(|(name, _)| path.ends_with(&format!("/{name}")));
            assert_eq!(
                packed.map(|(_, text)| text),
                Some(&folder.read(&path)),
                "{path}"
            );
        }
    }
}

#[test]
fn it_says_what_the_packed_work_scores_and_leaves_one_zip() {
    let folder = Folder::new();
    let first = folder.check("hand-in 20").stdout;
    assert!(first.contains("passes 0 of 4 visible checks"), "{first}");
    folder.write(
        GUARD,
        solution("20/guard") + "\nfn unused() -> u8 { \"four\" }\n",
    );
    for extra in ["more/helper.rs", "target/built.rs", "diary.txt"] {
        folder.write(&GUARD.replace("guard.rs", extra), "// mine");
    }
    let second = folder.check("hand-in 20").stdout;
    assert!(
        second.contains("passes 4 of 4") && second.contains("doesn't build as a whole"),
        "{second}"
    );
    let mut names: Vec<_> = unpacked(&folder, &second).into_keys().collect();
    names.retain(|name| !name.starts_with("attempt-"));
    assert_eq!(
        names,
        [
            "examples.txt",
            "guard.rs",
            "hand-in.json",
            "main.rs",
            "more/helper.rs",
            "service.rs",
            "tools.rs"
        ]
    );
    assert!(
        !folder
            .path(first.rsplit(' ').next().unwrap().trim())
            .exists()
    );
    std::fs::remove_file(folder.path(GUARD)).unwrap();
    assert!(
        folder
            .check("hand-in 20")
            .stderr
            .contains("nothing was packed")
    );
}
