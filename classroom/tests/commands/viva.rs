//! The oral check: its key is true of each student's own code, and its sheets give nothing away.

use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// Its lines are numbered from the `use`. It is wrong only in allowing call 41.
const OFF_BY_ONE: &str = r#"use mcp_lab::prelude::*;
pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() > MAX_CALLS {
        return Err("too many calls".into());
    }
    match args["object"].as_str() {
        Some("green block") if name == "pick_up" => Err("protected".into()),
        _ => Ok(()),
    }
}
"#;

fn without_tags(html: &str) -> String {
    let pieces = html
        .split('<')
        .map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    let text: String = pieces.collect();
    text.replace("&quot;", "\"")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

/// The text of each student's part of a page, under their name.
fn parts(folder: &Folder, page: &str) -> BTreeMap<String, String> {
    let html = folder.read(&format!("out/viva/{page}.html"));
    let start = if page == "key" {
        "<h2><bdi>"
    } else {
        " for <bdi>"
    };
    let part = |part: &str| {
        let (name, rest) = part.split_once("</bdi>").unwrap();
        (without_tags(name), without_tags(rest))
    };
    html.split(start).skip(1).map(part).collect()
}

fn questions(sheet: &str) -> &str {
    let (_, rest) = sheet.split_once("Questions").unwrap();
    rest.split("Your code").next().unwrap()
}

fn assert_prints_a_page_each(folder: &Folder) {
    let mut browser = testkit::python().unwrap();
    browser.arg(kit().join("classroom/tests/print_sheets.py"));
    browser.args([
        testkit::chromium().unwrap(),
        folder.path("out/viva/sheets.html"),
    ]);
    testkit::run(&mut browser).unwrap();
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn the_key_is_true_of_code_that_is_wrong_crashes_hangs_or_is_unwritten() {
    let folder = Folder::sandboxed();
    let doing = |line: &str| OFF_BY_ONE.replacen("{\n", &format!("{{\n{line}\n"), 1);
    let long_comment = format!("// {}\n", "茶 and tea ".repeat(12)).repeat(90);
    folder.put("secret.txt", "the teacher's");
    let reads = format!(
        "return Err(format!(\"{{:?}}\", std::fs::read_to_string({:?}).ok()));",
        folder.path("secret.txt")
    );
    for (name, code) in [
        ("wrong", OFF_BY_ONE.into()),
        ("crashes", doing("panic!(\"</pre><img src=x>\");")),
        ("hangs", doing("loop { std::thread::park() }")),
        ("broken", doing("let _: u8 = \"no\";")),
        ("reads", doing(&reads)),
        ("long", doing(&long_comment)),
        ("unwritten", untouched("practical-work/lesson20/guard.rs")),
        ("empty", String::new()),
    ] {
        folder.put(&format!("in/{name}.rs"), code);
    }
    folder.grade("20", "in");
    let stored = fs::read(folder.path("out/class.sqlite")).unwrap();
    assert_has(&folder.run("viva out"), "empty: sent an unreadable file");
    assert!(stored == fs::read(folder.path("out/class.sqlite")).unwrap());

    let key = parts(&folder, "key");
    for (name, words) in [
        ("wrong", "; 40])Their codeIt returns "),
        (
            "wrong",
            "Their result differs. A right version returns Err(",
        ),
        ("wrong", "The test that leads there is at line "),
        ("crashes", "crashed with </pre><img src=x>"),
        ("crashes", "The run stopped at line 3, panic!"),
        ("hangs", "It does not return: timed out"),
        ("broken", "It cannot run: "),
        ("broken", "mismatched types"),
        ("reads", "It returns Err(\"None\")"),
        (
            "reads",
            "The last statement to run is at line 3, return Err",
        ),
        ("unwritten", "not written yet"),
    ] {
        assert_has(&key[name], words);
    }
    // Each result in the key comes with the line that gives that result.
    for answer in key["wrong"].split("Their codeIt returns ").skip(1).take(2) {
        let line = match answer.split("The line").next().unwrap() {
            "Err(\"too many calls\")" => 4,
            "Err(\"protected\")" => 7,
            "Ok(())" => 8,
            other => panic!("{other}"),
        };
        assert_has(
            answer,
            &format!("The last statement to run is at line {line},"),
        );
    }

    let sheets = parts(&folder, "sheets");
    assert_eq!(sheets.len(), 7);
    assert_has(&sheets["wrong"], "   3      if calls.len() > MAX_CALLS {\n");
    assert_has(&sheets["wrong"], "Calls before it: 40");
    assert_has(
        &sheets["wrong"],
        "Imagine a version of guard with one mistake",
    );
    assert_has(&sheets["long"], "The parts of your code that fit");
    let page = folder.read("out/viva/sheets.html");
    for secret in [
        "It returns",
        "right version returns",
        "statement",
        "PROTECTED.contains",
        "<img",
    ] {
        assert!(!page.contains(secret), "{secret}");
    }
    assert!(!folder.read("out/viva/key.html").contains("<img"));
    assert_prints_a_page_each(&folder);
}

#[test]
#[ignore = "slow"]
fn each_person_gets_questions_of_their_own_and_keeps_them() {
    let folder = Folder::new();
    let people = [
        "\"Lee, Sam\",1",
        "\"Lee, Sam\",2",
        "\"Ng, Ada\",3",
        "\"Oz, Bo\",4",
        "\"Absent, Cy\",5",
        "\"Aa, Di\",6",
    ];
    folder.put("roster.csv", canvas_gradebook(&people));
    folder.scheme(
        "roster = 'roster.csv'",
        "[[group]]\nname = 'team'\nmembers = ['3', '4']",
    );
    for name in ["leesam_1_11", "leesam_2_12", "ngada_3_13"] {
        folder.put(
            &format!("in/{name}_guard.rs"),
            format!(
                "// by {name}\n{}",
                OFF_BY_ONE.replace("\"protected", &format!("\"{name} protected"))
            ),
        );
    }
    folder.grade("20", "in");
    assert_has(&folder.run("viva out"), "Absent, Cy: no submission");
    let first = parts(&folder, "sheets");
    assert_has(&first["Lee, Sam (1)"], "leesam_1_11 protected");
    assert_has(&first["Lee, Sam (2)"], "leesam_2_12 protected");
    let members = first
        .values()
        .filter(|sheet| sheet.contains("ngada_3_13 protected"));
    assert_eq!(members.count(), 2);
    let different: BTreeSet<&str> = first.values().map(|sheet| questions(sheet)).collect();
    assert_eq!(different.len(), 4);

    // A latecomer sorts first, and the first download has moved.
    folder.put("late/aadi_6_14_guard.rs", OFF_BY_ONE);
    folder.grade("20", "late");
    fs::rename(folder.path("in"), folder.path("moved")).unwrap();
    assert_has(
        &folder.refusal("viva out"),
        "4 of the sheets could not be made",
    );
    assert_eq!(parts(&folder, "sheets"), first);
    folder.run("viva out --download moved");
    let second = parts(&folder, "sheets");
    for (name, sheet) in &first {
        assert_eq!(questions(sheet), questions(&second[name]), "{name}");
    }
    assert_eq!(
        fs::read_dir(folder.path("out/viva/students"))
            .unwrap()
            .count(),
        5
    );

    // Files that have changed since they were graded are not the submission that counts.
    folder.put("moved/leesam_1_11_guard.rs", right_guard());
    fs::remove_file(folder.path("out/viva/key.html")).unwrap();
    assert_has(
        &folder.refusal("viva out --download moved --seed 2"),
        "1 of the sheets",
    );
    let third = parts(&folder, "sheets");
    assert!(!third.contains_key("Lee, Sam (1)"));
    assert_ne!(
        questions(&third["Lee, Sam (2)"]),
        questions(&first["Lee, Sam (2)"])
    );
    assert_eq!(
        fs::read_dir(folder.path("out/viva/students"))
            .unwrap()
            .count(),
        4
    );
}

#[test]
#[ignore = "slow"]
fn the_sheet_is_on_the_attempt_that_counts() {
    let folder = Folder::new();
    folder.scheme("attempts = 'best'", "");
    folder.put(
        "first/ada_1_11_guard.rs",
        guard_doing("// the better attempt"),
    );
    folder.put("second/ada_1_12_guard.rs", OFF_BY_ONE);
    folder.grade("20", "first");
    folder.grade("20", "second");
    assert_has(
        &folder.run("viva out"),
        "Their mark is for an earlier attempt",
    );
    assert_has(&parts(&folder, "sheets")["ada"], "calls.len() > MAX_CALLS");
    assert!(
        !folder
            .run("viva out --download first")
            .contains("earlier attempt")
    );
    assert_has(&parts(&folder, "sheets")["ada"], "the better attempt");
}

#[test]
#[ignore = "slow"]
fn a_notebooks_sheet_has_the_copy_that_ran() {
    let folder = Folder::new();
    let cell = |body: &str| {
        let code = format!(
            "pub fn authorize(name: &str, advertised: &[&str], allowed: &[&str]) -> Result<(), String> {{\n{body}\n}}"
        );
        serde_json::json!({"cell_type": "code", "source": code})
    };
    let cells = [
        cell("Err(\"the older copy\".into())"),
        cell("the_newer_copy"),
    ];
    folder.put(
        "in/ada.ipynb",
        serde_json::json!({"nbformat": 4, "cells": cells}).to_string(),
    );
    folder.grade("a", "in");
    folder.run("viva out");
    let sheet = &parts(&folder, "sheets")["ada"];
    assert!(
        sheet.contains("the older copy") && !sheet.contains("the_newer_copy"),
        "{sheet}"
    );
    assert_has(
        &parts(&folder, "key")["ada"],
        "It returns Err(\"the older copy\")The lineThe last statement to run is at line 2",
    );
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn a_servers_key_has_its_own_replies() {
    let folder = Folder::sandboxed();
    let echo = "fn main() { for line in std::io::stdin().lines() { println!(\"{}\", line.unwrap().replace(\"method\", \"echoed\")) } }";
    folder.put(
        "in/right/src/main.rs",
        kit_file("solutions/server/src/main.rs"),
    );
    folder.put("in/echo/src/main.rs", echo);
    folder.put("in/unwritten/src/main.rs", "fn main() { todo!() }");
    folder.put("in/broken/src/main.rs", "fn main() { missing() }");
    let python =
        "import sys\nfor line in sys.stdin:\n    print('not JSON', flush=True)\nsys.exit(3)";
    folder.put("in/python/abacus.py", python);
    folder.grade("server", "in");
    folder.run("viva out");
    let key = parts(&folder, "key");
    assert_has(&key["right"], "It prints:{\"");
    assert!(!key["right"].contains("It ends with") && !key["right"].contains("Only when"));
    assert_has(&key["echo"], "\"id\":0,\"echoed\":\"ping\"}");
    assert_has(&key["python"], "It prints:not JSON\nIt ends with status 3");
    assert_has(
        &parts(&folder, "sheets")["python"],
        "   2  for line in sys.stdin:",
    );
    assert_has(
        &key["unwritten"],
        "It prints nothing. It ends with status 101: not written yet",
    );
    assert_has(&key["broken"], "It cannot run, so the key has no reply");
    assert!(!folder.read("out/viva/sheets.html").contains("It prints"));
    assert_prints_a_page_each(&folder);
}

#[test]
#[ignore = "slow"]
fn a_clients_key_has_what_it_sent_and_printed() {
    let folder = Folder::sandboxed();
    // It believes the first line that it reads after each request, and prints the last one.
    let hasty = r#"use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
fn main() {
    let path = std::env::args().nth(1).unwrap();
    let server = Command::new(path).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.unwrap();
    let mut lines = BufReader::new(server.stdout.unwrap()).lines();
    let replies = ["initialize", "tools/list", "tools/call"].map(|method| {
        writeln!(input, "{}", serde_json::json!({"jsonrpc": "2.0", "id": method, "method": method})).unwrap();
        lines.next().unwrap().unwrap()
    });
    println!("got {}", replies[2]);
    std::process::exit(7);
}"#;
    folder.put("in/hasty/src/main.rs", hasty);
    folder.put("in/idle/src/main.rs", "fn main() {}");
    folder.grade("client", "in");
    folder.run("viva out");
    let key = parts(&folder, "key");
    assert_has(
        &key["hasty"],
        "← {\"jsonrpc\":\"2.0\",\"id\":\"tools/call\",\"result\"",
    );
    assert_has(
        &key["hasty"],
        "It prints:got {\"jsonrpc\":\"2.0\",\"id\":\"tools/call\"",
    );
    assert_has(&key["hasty"], "It ends with status 7");
    assert_has(
        &key["idle"],
        "It never sends tools/call, so it never reads this. It ends with status 0.",
    );
}
