//! No entry stops the batch, and no wrong call does harm.

use crate::support::*;
use std::io::Cursor;

#[test]
#[ignore = "slow"]
fn hostile_archives_are_refused_with_the_reason() {
    let folder = Folder::new();
    let right = right_guard();
    let plain = zipped(&[("guard.rs", right.as_bytes())]);
    let nest = |inner: Vec<u8>| zipped(&[("more.zip", &inner)]);
    let mut link = zip::ZipWriter::new(Cursor::new(Vec::new()));
    link.add_symlink(
        "guard.rs",
        "../decoy.rs",
        zip::write::SimpleFileOptions::default(),
    )
    .unwrap();
    let names: Vec<String> = (0..5_001).map(|number| number.to_string()).collect();
    let mut many = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in &names {
        many.add_directory(name, zip::write::SimpleFileOptions::default())
            .unwrap();
    }
    folder.put("decoy.rs", &right);
    folder.put("in/nested.zip", nest(nest(plain.clone())));
    folder.put("in/deep.zip", nest(nest(nest(plain.clone()))));
    folder.put("in/cut.zip", &plain[..plain.len() / 2]);
    folder.put(
        "in/escape.zip",
        zipped(&[("../escaped.rs", right.as_bytes())]),
    );
    folder.put("in/link.zip", link.finish().unwrap().into_inner());
    folder.put("in/many.zip", many.finish().unwrap().into_inner());
    folder.put(
        "in/class.zip",
        zipped(&[("a_1_2_guard.rs", b""), ("b_3_4_guard.rs", b"")]),
    );
    std::fs::File::create(folder.path("in/huge.rs"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    std::os::unix::fs::symlink(folder.path("decoy.rs"), folder.path("in/shortcut.rs")).unwrap();
    let sheet = folder.grade("20", "in");
    assert_eq!(sheet.len(), 9);
    for (student, status, reason) in [
        ("nested", "passed", ""),
        ("deep", "refused", "nested over 3 deep"),
        ("cut", "unreadable", "damaged or cut short"),
        ("escape", "refused", "leads out of the archive"),
        ("link", "refused", "it is a link"),
        ("many", "refused", "over 5000 entries"),
        ("class", "refused", "a whole class's download"),
        ("huge", "refused", "over 64 MB"),
        ("shortcut", "refused", "it is a link"),
    ] {
        assert_eq!(sheet[student]["status"], status, "{student}");
        assert_has(&sheet[student]["reason"], reason);
        assert_eq!(
            sheet[student]["passed"].is_empty(),
            status != "passed",
            "{student}"
        );
    }
    assert!(!folder.path("escaped.rs").exists() && !folder.path("in/escaped.rs").exists());
}

#[test]
fn wrong_calls_say_what_to_do() {
    let folder = Folder::new();
    folder.put("in/one.rs", "");
    folder.put("cut.zip", &zipped(&[("one.rs", b"")])[..20]);
    folder.put("mine/grades.csv", "mine");
    for (words, advice) in [
        ("grade 20 in", "--out <DIR>"),
        ("grade 21 in --out out", "Did you mean `20`?"),
        ("grade 20 absent --out out", "cannot open absent"),
        ("grade 20 cut.zip --out out", "Download it again"),
        ("grade 20 in/one.rs --out out", "neither a folder nor a ZIP"),
        ("grade 20 in --out in/out", "inside the submissions"),
        ("grade 20 in --out mine", "did not write"),
        (
            "grade 20 in --out out --seed x",
            "invalid value 'x' for '--seed",
        ),
        ("report out --port 1", "unexpected argument '--port'"),
        ("score out", "holds no graded class"),
        ("demo --out in", "is not empty"),
    ] {
        assert_has(&folder.refusal(words), advice);
    }
    assert_eq!(folder.read("mine/grades.csv"), "mine");
}
