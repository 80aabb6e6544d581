//! Follows `docs/authoring.md`, in a copy of the kit.

use grader::kit::write_atomically;
use mcp_lab::cargo::program;
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::kernel::{fresh_copy, run_all, shown};

/// Runs one of the guide's commands. It takes `xtask` and `check` from this checkout, to save
/// building the same programs in the copy.
fn run(kit: &Path, line: &str) -> String {
    let words: Vec<_> = line.split(' ').collect();
    let (program, arguments) = match &words[..] {
        ["cargo", "xtask", rest @ ..] => (env!("CARGO_BIN_EXE_xtask").into(), rest),
        ["cargo", "run", "--bin", name, rest @ ..] => (program(xtask::root(), name).unwrap(), rest),
        _ => (words[0].into(), &words[1..]),
    };
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(kit)
        .env_remove("CARGO_TARGET_DIR");
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    // `check` exits with 1 for unfinished work.
    let is_fine =
        output.status.success() || line.contains("--bin check") && output.status.code() == Some(1);
    if is_fine {
        printed
    } else {
        format!("FAILED\n{printed}")
    }
}

/// Does to one file what the table in section 5 says in words.
fn without_the_example(path: &str, text: &str) -> String {
    let (from, up_to) = match path.rsplit('/').next().unwrap() {
        "lesson.toml" => ("[[exercise]]", "\n[[exercise]]"),
        "answers.rs" => ("use mcp_lab", "\n/// How many pages"),
        "domain.rs" => ("use mcp_lab", "\npub fn may_go_on"),
        "mistakes.toml" => ("[wrong.next_page_paging", "\n[wrong.may_go_on"),
        "lesson.md" => ("<!-- hints: next_page_paging", "\n"),
        _ => panic!("the guide has a new row, for {path}"),
    };
    let start = text.find(from).expect(from);
    let end = start + text[start..].find(up_to).expect(up_to) + 1;
    let rest = format!("{}{}", &text[..start], &text[end..]);
    rest.replace("exercise: next_page_paging", "exercise: may_go_on")
}

#[test]
#[ignore = "builds in a copy of the kit, and needs the kernel"]
fn the_guide_gives_lessons_that_work() {
    let kit = fresh_copy("authoring").unwrap();
    let guide = fs::read_to_string(kit.join("docs/authoring.md")).unwrap();
    let mut lines = guide.lines();
    let mut steps = 0;
    while let Some(line) = lines.next() {
        match line.split('`').collect::<Vec<_>>()[..] {
            ["| ", command, " | ", expected, " |"] if command.contains("cargo ") => {
                let printed = run(&kit, command);
                assert!(
                    printed.contains(expected) && !printed.starts_with("FAILED"),
                    "{command}\n{printed}"
                );
            }
            ["| ", command, " | nothing |"] => assert_eq!(run(&kit, command), ""),
            ["| ", path, what, ..] if what.starts_with(" | Delete ") => {
                let text = fs::read_to_string(kit.join(path)).unwrap();
                fs::write(kit.join(path), without_the_example(path, &text)).unwrap();
            }
            ["", path, place @ ("" | ", at the end")] => {
                let fence = lines.by_ref().skip(2).take_while(|line| *line != "```");
                let text: String = fence.flat_map(|line| [line, "\n"]).collect();
                let before = match place {
                    "" => String::new(),
                    _ => fs::read_to_string(kit.join(path)).unwrap() + "\n",
                };
                write_atomically(&kit.join(path), (before + &text).as_bytes()).unwrap();
            }
            _ => continue,
        }
        steps += 1;
    }
    assert_eq!(steps, 26);
    let page = fs::read_to_string(kit.join("notebooks/paging.md")).unwrap();
    assert!(page.contains("pub fn may_go_on("), "{page}");

    let known_answers = |id: &str| {
        let command = format!("env MCP_LAB_LESSON={id} cargo test --test known_answers");
        run(&kit, &command)
    };
    let refusal = known_answers("pagign");
    assert!(
        refusal.contains("MCP_LAB_LESSON is wrong: there is no lesson"),
        "{refusal}"
    );
    for (file, right, slip, complaint) in [
        (
            "mistakes.toml",
            "<= most",
            "<= mots",
            "it does not compile, so",
        ),
        (
            "may_go_on/cases.toml",
            "'false'",
            "'true'",
            "to return true, and it returned false",
        ),
    ] {
        let file = kit.join("holdouts/paging").join(file);
        let text = fs::read_to_string(&file).unwrap();
        fs::write(&file, text.replace(right, slip)).unwrap();
        let refusal = known_answers("paging");
        assert!(refusal.contains(complaint), "{refusal}");
        fs::write(&file, text).unwrap();
    }

    let again = run(&kit, "cargo xtask new-lesson paging");
    assert!(
        again.starts_with("FAILED") && again.contains("already"),
        "{again}"
    );
    for (file, right, slip, complaint) in [
        (
            "holdouts/paging/domain.rs",
            "may_go_on_is_defined",
            "may_go_on_is_defind",
            "Call it `may_go_on_is_defined`",
        ),
        (
            "solutions/paging/answers.rs",
            "pages_read: usize",
            "pages_read: u8",
            "uses `u8`",
        ),
    ] {
        let text = fs::read_to_string(kit.join(file)).unwrap();
        fs::write(kit.join(file), text.replace(right, slip)).unwrap();
        let refusal = run(&kit, "cargo run --bin check paging --solutions --holdouts");
        assert!(
            refusal.starts_with("FAILED") && refusal.contains(complaint),
            "{refusal}"
        );
        fs::write(kit.join(file), text).unwrap();
    }
    let starter = kit.join("practical-work/paging/answers.rs");
    let changed = fs::read_to_string(&starter)
        .unwrap()
        .replace("pub most", "pub limit");
    fs::write(starter, changed).unwrap();
    let verdict = run(&kit, "cargo run --bin check paging");
    assert!(
        verdict.contains("not as the starter has it")
            && verdict.contains("pub most: Option<usize>"),
        "{verdict}"
    );

    for (notebook, verdict) in [
        ("notebooks", "This work is unfinished"),
        ("solutions", "The checks pass"),
    ] {
        let cells = run_all(&kit.join(notebook).join("cursors.ipynb")).unwrap();
        let outputs = cells
            .iter()
            .flat_map(|cell| cell["outputs"].as_array())
            .flatten();
        assert!(
            { outputs }
                .all(|output| output["output_type"] != "error" && output["name"] != "stderr")
        );
        assert!(
            shown(cells.last().unwrap()).contains(verdict),
            "{}",
            shown(cells.last().unwrap())
        );
    }
}
