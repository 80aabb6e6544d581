//! What the lesson page quotes is what really happens.

use crate::support::*;
use grader::{Options, Submission};
use mcp_lab::prelude::*;

fn page() -> String {
    read("solutions/20/lesson.md")
}

#[test]
fn its_messages_are_this_servers() {
    let page = page();
    let fences = page.split("```json\n").skip(1);
    let messages: Vec<Value> = fences
        .map(|rest| serde_json::from_str(rest.split("```").next().unwrap()).unwrap())
        .collect();
    assert_eq!(messages.len(), 6);
    let mut server = Running::connected(solution(&[]));
    for pair in messages.chunks(2) {
        server.send(pair[0].to_string().as_bytes());
        assert_eq!(server.reply(), pair[1]);
    }
}

#[test]
fn its_selftest_and_limit_are_current() {
    assert!(page().contains(&read("crates/robo_helper/tests/selftest.txt")));
    assert!(page().contains("**1000**"));
    assert!(read("lessons/20/stretch/runaway.rs").contains("MOST_CALLS: usize = 1000;"));
}

#[test]
#[ignore = "slow"]
fn its_common_mistakes_earn_the_lines_that_it_shows() {
    let lesson = GRADER.kit.course.lesson("20").unwrap();
    let exam = GRADER.exam(lesson, &Options::default()).unwrap();
    let page = page();
    let section = page.split("### Common mistakes").nth(1).unwrap();
    let quotes = section.split("\n## ").next().unwrap().split("```text\n");
    let quotes: Vec<_> = quotes.skip(1).flat_map(|q| q.split("```").next()).collect();
    let wrong = |name| {
        let answer = GRADER.kit.wrong_answer(lesson, name).unwrap();
        answer.code(&GRADER.kit, lesson).unwrap()
    };
    let answers = [
        wrong("greater_than"),
        wrong("unwraps_object"),
        wrong("always_allows"),
        wrong("any_tool"),
        read("holdouts/20/guard/right/beginner.rs"),
    ];
    assert_eq!(quotes.len(), answers.len());
    for (quote, answer) in quotes.into_iter().zip(answers) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("guard.rs");
        std::fs::write(&file, answer).unwrap();
        let submission = Submission::read(&file, "guard.rs").unwrap();
        let report = GRADER.grade(&exam, &submission).unwrap();
        let checks = report.checks.iter();
        let mut lines: Vec<_> = checks
            .map(|c| format!("✗ {}: {}", c.name, c.message))
            .collect();
        lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
        for quoted in quote.lines() {
            assert!(
                lines.iter().any(|line| line.starts_with(quoted)),
                "{quoted}\n{lines:#?}"
            );
        }
    }
}
