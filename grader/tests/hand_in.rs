//! Whatever state things are in, a hand-in gives a ZIP and the truth about it.
//! `xtask/tests/notebooks.rs` has the real kernel.

mod common;
mod companion;

use common::{Folder, UNIT_A, notebook, solution};
use companion::Kernel;
use mcp_lab::ipc::companion::{self as ipc, Request};
use serde_json::{Value, json};
use std::fs;
use std::io::Read;

const LESSON: &str = "practical-work/ch14-a";
const ATTEMPT: &str = "practical-work/ch14-a/attempt-001";

fn right() -> String {
    ["answer_for", "authorize", "offer"]
        .map(|name| solution(&format!("a/{name}")))
        .concat()
}

/// A folder whose saved notebook has the code that its kernel ran.
fn finished() -> (Folder, Kernel) {
    let folder = Folder::new();
    folder.write(UNIT_A, notebook(&[right()]));
    let kernel = Kernel::start(&folder, "a", &right());
    (folder, kernel)
}

struct HandedIn {
    reply: ipc::HandedIn,
    record: Value,
    zip: zip::ZipArchive<fs::File>,
}

impl HandedIn {
    /// Also holds the record in the ZIP to what `check --from` says of the notebook in it.
    fn by(kernel: &mut Kernel, folder: &Folder) -> HandedIn {
        let reply: ipc::HandedIn = kernel.ask(Request::HandIn);
        let path = folder.path(&reply.zip);
        let linked = folder.path("notebooks").join(reply.link.as_ref().unwrap());
        assert_eq!(fs::read(linked).unwrap(), fs::read(&path).unwrap());
        let zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
        let mut handed_in = HandedIn {
            reply,
            zip,
            record: Value::Null,
        };
        let manifest: Value = serde_json::from_slice(&handed_in.file("hand-in.json")).unwrap();
        let mut named = |key: &str| handed_in.file(manifest[key].as_str().unwrap());
        folder.write("unpacked/it.ipynb", named("notebook"));
        let record: Value = serde_json::from_slice(&named("submission")).unwrap();
        for (name, score, _) in &handed_in.reply.scores {
            assert_eq!(
                *score,
                serde_json::from_value::<grader::LessonReport>(record["results"].clone())
                    .unwrap()
                    .score(name)
            );
        }
        let fresh = folder.report("a --from unpacked/it.ipynb");
        assert_eq!(record["results"]["checks"], json!(fresh.checks));
        HandedIn {
            record,
            ..handed_in
        }
    }

    fn file(&mut self, name: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut file = self.zip.by_name(name).unwrap();
        file.read_to_end(&mut bytes).unwrap();
        bytes
    }

    fn passes(&self) -> bool {
        let results = &self.record["results"];
        results["passed"] == results["total"]
    }

    fn note(&self, name: &str) -> &Value {
        let mut notes = self.record["notes"].as_array().unwrap().iter();
        &notes.find(|note| note["name"] == name).unwrap()["text"]
    }

    #[track_caller]
    fn warns(&self, words: &str) {
        let warnings = self.reply.warnings.concat();
        assert!(warnings.contains(words), "{warnings}");
    }
}

#[test]
fn the_saved_code_is_graded_and_not_the_kernels() {
    let folder = Folder::new();
    let helper = "fn keep(n: usize) -> bool { BTreeMap::from([(n, n)]).len() == 1 }\n";
    let code = right().replace("pub fn offer(", "fn inner(")
        + "fn offer(t: &[Value], a: &[&str]) -> Vec<Value> { assert!(keep(1)); inner(t, a) }";
    let import = "use std::collections::BTreeMap;\n";
    let mut kernel = Kernel::start(&folder, "a", &format!("{import}{helper}{code}"));

    folder.write(UNIT_A, notebook(&[helper, &code]));
    let deleted = HandedIn::by(&mut kernel, &folder);
    assert!(!deleted.passes());
    deleted.warns("the saved notebook lacks: `BTreeMap`");

    folder.write(
        UNIT_A,
        notebook(&[import, &helper.replace("== 1", "== 2"), &code]),
    );
    let edited = HandedIn::by(&mut kernel, &folder);
    assert!(!edited.passes());
    edited.warns("differs from what last ran: `keep`");

    let commented = format!("/// The kernel drops this line.\n{helper}");
    folder.write(UNIT_A, notebook(&[import, &commented, &code]));
    let mut same = HandedIn::by(&mut kernel, &folder);
    assert!(same.passes());
    assert!(same.reply.warnings.is_empty());
    assert_eq!(same.file("unit-a.ipynb"), folder.read(UNIT_A).as_bytes());
}

#[test]
fn a_note_is_packed_as_it_was_saved_whatever_it_holds() {
    let (folder, mut kernel) = finished();
    kernel.note("limit", "the old text");
    kernel.note("wire", "made by code");
    let texts = [
        "the id \"#3\" came first",
        "one \"# alone, a \\ and a { and a (",
        "\"#)\nand more",
        "\"### Heading\" \"#b\" é 🍦",
        "I typed lab.note(\"wire\", r#\"x\"#) there",
        "my \"# in\nfn offer(tools: &[Value]) {\nwas wrong",
    ];
    let cells = texts.map(|text| (format!("lab.note(\"limit\", r#\"\n{text}\n\"#)"), text));
    let unclosed = (
        "lab.note(\"limit\", r#\"\nno last line".into(),
        "no last line",
    );
    for (cell, text) in cells.into_iter().chain([unclosed]) {
        let built = "lab.note(\"wire\", &format!(\"made by {}\", \"code\"))".into();
        folder.write(UNIT_A, notebook(&[right(), cell, built]));
        let handed_in = HandedIn::by(&mut kernel, &folder);
        assert_eq!(handed_in.note("limit"), text);
        assert_eq!(handed_in.note("wire"), "made by code");
        assert!(handed_in.passes());
        handed_in.warns("the note `limit`");
    }
}

#[test]
#[ignore = "slow"]
fn a_saved_file_that_is_lost_or_damaged_gives_way_to_what_ran() {
    let (folder, mut kernel) = finished();
    kernel.note("limit", "a \"#\nb");
    let whole = folder.read(UNIT_A);
    for damaged in [Some(&whole[..100]), Some(""), None] {
        match damaged {
            Some(text) => fs::write(folder.path(UNIT_A), text).unwrap(),
            None => fs::remove_file(folder.path(UNIT_A)).unwrap(),
        }
        let mut handed_in = HandedIn::by(&mut kernel, &folder);
        assert!(handed_in.passes());
        assert_eq!(handed_in.note("limit"), "a \"#\nb");
        handed_in.warns("`notebooks/unit-a.ipynb` can't be read");
        if let Some(text) = damaged {
            assert_eq!(handed_in.file("unreadable-notebook.log"), text.as_bytes());
        }
    }
}

#[test]
fn a_notebook_flooded_with_output_is_packed_without_it() {
    let folder = Folder::new();
    let flood = json!({"cell_type": "code", "source": right(), "outputs": [{"text": "x".repeat(33 << 20)}]});
    folder.write(UNIT_A, json!({"cells": [flood]}).to_string());
    let handed_in = HandedIn::by(&mut Kernel::start(&folder, "a", "use std::fmt;"), &folder);
    assert!(handed_in.passes());
    handed_in.warns("its code cells");
}

#[test]
fn a_notebook_is_followed_to_its_new_name() {
    let folder = Folder::new();
    let mut kernel = Kernel::start(&folder, "a", &right());
    let showing = |attempt: &str| {
        let welcome = json!({"data": {"text/plain": format!("evidence in `{attempt}`.")}});
        json!({"cells": [{"cell_type": "code", "source": right(), "outputs": [welcome]}]})
            .to_string()
    };
    folder.write("notebooks/Zoë's unit A.ipynb", showing(ATTEMPT));
    folder.write("notebooks/another.ipynb", showing("attempt-009"));
    let handed_in = HandedIn::by(&mut kernel, &folder);
    assert_eq!(
        handed_in.reply.notebook.as_ref().unwrap().0,
        "notebooks/Zoë's unit A.ipynb"
    );
    assert!(handed_in.passes());
}

#[test]
#[ignore = "slow"]
fn no_damage_to_the_evidence_or_the_kernels_code_stops_it() {
    let (folder, mut kernel) = finished();
    let newer = "{\"version\": 9, \"kind\": \"opened\"}\n";
    folder.write(&format!("{ATTEMPT}/events.jsonl"), newer);
    folder.write("practical-work/progress.jsonl", newer);
    folder.write(&format!("{ATTEMPT}/a.log"), vec![b'x'; 25 << 20]);
    folder.write(&format!("{ATTEMPT}/b.log"), "kept");
    folder.write(&format!("{ATTEMPT}/stray.ipynb"), "{}");
    fs::remove_file(folder.path("lib.rs")).unwrap();
    let mut handed_in = HandedIn::by(&mut kernel, &folder);
    assert!(handed_in.passes());
    handed_in.warns("`attempt-001/a.log` was left out");
    assert_eq!(handed_in.file("attempt-001/b.log"), b"kept");
    assert!(handed_in.zip.by_name("attempt-001/stray.ipynb").is_err());

    let mut next = Kernel::start(&folder, "a", "fn broken( {");
    fs::remove_dir_all(folder.path("practical-work")).unwrap();
    assert!(HandedIn::by(&mut next, &folder).passes());

    fs::remove_dir_all(folder.path(LESSON)).unwrap();
    folder.write(LESSON, "a file, where the folder was");
    let handed_in = HandedIn::by(&mut next, &folder);
    assert_eq!(handed_in.reply.zip, "notebooks/hand-in-001/hand-in-a.zip");
    handed_in.warns("may be incomplete");
}

#[test]
#[ignore = "slow"]
fn one_zip_counts_and_the_older_ones_are_kept() {
    let (folder, mut kernel) = finished();
    // As the first release of the kit left them.
    folder.write(&format!("{ATTEMPT}/hand-in-a.zip"), "first");
    folder.write(&format!("{ATTEMPT}/hand-in-a-2.zip"), "second");
    let third = HandedIn::by(&mut kernel, &folder).reply;
    assert_eq!(third.zip, format!("{ATTEMPT}/hand-in-a.zip"));
    assert_eq!(third.moved_to.unwrap(), format!("{LESSON}/replaced"));
    let third = fs::read(folder.path(&third.zip)).unwrap();

    HandedIn::by(&mut Kernel::start(&folder, "a", &right()), &folder);
    let mut worked = Kernel::start(&folder, "a", &right());
    worked.tell(Request::Record(json!({"kind": "worked-example"})));
    HandedIn::by(&mut worked, &folder);

    let zips_in = |path: &str| {
        let listing = grader::records::attempt::listing;
        let folders = listing(&folder.path(path)).into_iter();
        let files = folders.flat_map(|folder| listing(&folder));
        files
            .filter(|file| file.extension().is_some_and(|end| end == "zip"))
            .collect::<Vec<_>>()
    };
    let in_attempt = |number| folder.path(&format!("{LESSON}/attempt-00{number}/hand-in-a.zip"));
    assert_eq!(zips_in(LESSON), [in_attempt(2), in_attempt(3)]);
    let kept = zips_in(&format!("{LESSON}/replaced")).into_iter();
    assert_eq!(
        kept.map(|file| fs::read(file).unwrap()).collect::<Vec<_>>(),
        [b"second".to_vec(), b"first".to_vec(), third]
    );
}

/// Does all that Unit A asks for besides its code.
fn do_the_rest(kernel: &mut Kernel) {
    let notes = [
        "prediction",
        "wire",
        "repair",
        "connection",
        "own-case",
        "revision",
        "limit",
    ];
    for name in notes {
        kernel.note(name, "mine");
    }
    let call = json!({"kind": "call", "outcome": {"text": "4"}, "functions_pass": true});
    kernel.tell(Request::Record(call));
    for call in ["lab.server", "lab.connect", "lab.offer"] {
        kernel.tell(Request::Ran(call.into()));
    }
}

#[test]
fn finished_work_is_still_finished_after_the_lab_is_opened_again() {
    let (folder, mut kernel) = finished();
    do_the_rest(&mut kernel);
    assert_eq!(
        HandedIn::by(&mut kernel, &folder).record["unfinished"],
        json!([])
    );

    let reworded = "lab.note(\"limit\", \"reworded\")".to_string();
    folder.write(UNIT_A, notebook(&[right(), reworded]));
    let mut again = HandedIn::by(&mut Kernel::start(&folder, "a", "use std::fmt;"), &folder);
    assert_eq!(again.record["unfinished"], json!([]));
    assert_eq!(again.note("limit"), "reworded");
    assert_eq!(again.reply.earlier_run.as_deref(), Some("attempt-001"));
    assert_eq!(again.reply.zip, format!("{ATTEMPT}/hand-in-a.zip"));
    assert!(!again.file("attempt-001/handoff.json").is_empty());
}

#[test]
fn a_worse_zip_leaves_the_better_one_counting() {
    let (folder, mut kernel) = finished();
    let good = HandedIn::by(&mut kernel, &folder).reply.zip;
    let bytes = fs::read(folder.path(&good)).unwrap();

    folder.write(UNIT_A, common::untouched("notebooks/unit-a.ipynb"));
    let worse = HandedIn::by(&mut kernel, &folder);
    worse.warns("`offer` passed 2 checks, and now passes 0");
    assert_eq!(worse.reply.better.unwrap().0, good);
    let printed = folder.check("hand-in a").stdout;
    assert!(printed.contains("worse than your earlier ZIP"), "{printed}");
    assert!(printed.contains("The file below is that earlier ZIP"));
    assert!(printed.contains("\nNotes to write: "), "{printed}");
    assert!(printed.ends_with(&format!("Hand in this file: {good}\n")));
    assert_eq!(fs::read(folder.path(&good)).unwrap(), bytes);

    // With a new note it is better in one way, so it counts, and the loss is told.
    let code = solution("a/answer_for") + &solution("a/authorize");
    folder.write(UNIT_A, notebook(&[&code, "lab.note(\"limit\", \"new\")"]));
    let mixed = HandedIn::by(&mut kernel, &folder);
    assert!(mixed.reply.better.is_none());
    mixed.warns("`offer` passed");
    let kept = "replaced/old-001/old-hand-in-a.zip";
    mixed.warns(kept);
    assert_eq!(fs::read(folder.path(LESSON).join(kept)).unwrap(), bytes);
}

#[test]
#[ignore = "slow"]
fn worse_code_never_becomes_the_newest_handoff() {
    let folder = Folder::new();
    folder.write(UNIT_A, common::untouched("notebooks/unit-a.ipynb"));
    let newest = || {
        let file = grader::records::handoff::newest_in(&folder.path(LESSON));
        fs::read_to_string(file.unwrap()).unwrap()
    };
    // The answers have run, and are not saved yet.
    HandedIn::by(&mut Kernel::start(&folder, "a", &right()), &folder);
    let good = newest();
    assert!(!good.contains("todo!"), "{good}");

    let careless = "fn authorize(_: &str, _: &[&str], _: &[&str]) -> Result<(), String> { Ok(()) }";
    let mut kernel = Kernel::start(&folder, "a", &(solution("a/answer_for") + careless));
    let finished = kernel.finish();
    assert!(finished.warnings[0].contains("Your handoff is still"));
    assert!(folder.read(&finished.handoff.unwrap()).contains(careless));
    HandedIn::by(&mut kernel, &folder).warns("Your handoff is still");
    assert_eq!(newest(), good);
}
