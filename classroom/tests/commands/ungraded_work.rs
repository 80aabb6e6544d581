//! Work that we didn't grade is listed, and never given 0.

use crate::support::*;
use crate::term_support::*;

#[test]
#[ignore = "slow"]
fn other_files_beside_a_starter_are_listed() {
    let folder = Folder::new();
    folder.scheme("", "");
    let untouched = hand_in(&starter_guard(), "2025-10-03T12:00:00Z");
    for name in ["alone", "cut", "kit", "later", "link", "python"] {
        folder.put(&format!("in/{name}/hand-in-20.zip"), &untouched);
    }
    folder.put("in/cut/real.zip", &untouched[..40]);
    folder.put("in/kit/mcp-lab/README.md", kit_file("README.md"));
    folder.put("in/link/onlinetext.html", "My work is in my repository.");
    folder.put("in/python/abacus.py", "print(1)");
    folder.put("in/right/guard.rs", right_guard());
    folder.put("in/right/helper.py", "print(1)");
    folder.grade("20", "in");
    folder.put("again/later/abacus.py", "print(2)");
    folder.grade("20", "again");
    assert_eq!(folder.lesson_marks(), ["0", "", "0", "", "", "", "10"]);
    let unmarked = |name| format!("{name}: The graded code earns nothing");
    let lines = ["cut", "later", "link", "python"].map(unmarked);
    folder.assert_to_do(&lines.each_ref().map(String::as_str));
    assert_has(&folder.to_do()[3], "python/abacus.py");
    folder.run("override out python --mark 9 --reason ran+it");
    assert_eq!(folder.lesson_marks()[5], "9");
}

#[test]
#[ignore = "slow"]
fn a_program_in_another_language_is_listed() {
    let folder = Folder::new();
    let scheme = "version = 1\n[[lesson]]\nid = 'server'\nweights.checks = 1";
    folder.put("scheme.toml", scheme);
    let starter = untouched("practical-work/server/src/main.rs");
    let zip = zipped(&[("src/main.rs", starter.as_bytes())]);
    folder.put("in/Ada_1_assignsubmission_file/hand-in-server.zip", zip);
    folder.put("in/Ada_1_assignsubmission_file/abacus.go", "package main");
    folder.grade("server", "in");
    assert_eq!(folder.marks()["Ada"]["server"], "");
    assert_has(&folder.to_do()[0], "abacus.go");
}

#[test]
#[ignore = "slow"]
fn a_build_folder_counts_towards_no_limit() {
    let folder = Folder::new();
    let code = right_guard();
    for (name, top) in [("bare", ""), ("nested", "work/")] {
        let built = (0..5_200).map(|number| format!("{top}target/debug/{number}.d"));
        let built: Vec<String> = built.collect();
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        for name in &built {
            zip.start_file(name, stored).unwrap();
        }
        if top.is_empty() {
            std::io::Write::write_all(&mut zip, &vec![0; 65 << 20]).unwrap();
        }
        zip.start_file(format!("{top}guard.rs"), stored).unwrap();
        std::io::Write::write_all(&mut zip, code.as_bytes()).unwrap();
        folder.put(
            &format!("in/{name}.zip"),
            zip.finish().unwrap().into_inner(),
        );
    }
    assert_eq!(
        column(&folder.grade("20", "in"), "status"),
        [("bare", "passed"), ("nested", "passed")]
    );
}
