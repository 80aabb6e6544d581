//! The pages for teachers and the manual point only at things that exist.

use grader::Kit;
use std::fs;
use std::path::Path;
use xtask::{root, source_files};

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches('#').trim().to_lowercase();
        words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        words.replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut dead = Vec::new();
    let mut links = 0;
    for page in source_files(root()).unwrap() {
        let is_manual = page.starts_with("docs") || page.components().count() == 1;
        let is_markdown = page.extension().is_some_and(|extension| extension == "md");
        if !(is_manual && is_markdown || page.ends_with("teaching.md")) {
            continue;
        }
        let path = root().join(&page);
        for rest in fs::read_to_string(&path).unwrap().split("](").skip(1) {
            let address = rest.split(')').next().unwrap();
            if address.contains(':') {
                continue;
            }
            let (file, anchor) = address.split_once('#').unwrap_or((address, ""));
            let target = match file {
                "" => path.clone(),
                _ => path.with_file_name(file),
            };
            links += 1;
            if !target.exists() || !anchor.is_empty() && !anchors(&target).contains(&anchor.into())
            {
                dead.push(format!("{}: {address}", page.display()));
            }
        }
    }
    assert!(links > 200, "{links}");
    assert_eq!(dead, [""; 0]);
}

#[test]
fn teaching_notes_name_only_known_mistakes() {
    let kit = Kit::at(root()).unwrap();
    let mut named = 0;
    for lesson in &kit.course.lessons {
        // A teacher's own lesson need have no notes.
        let path = root().join(format!("solutions/{}/teaching.md", lesson.id));
        let notes = fs::read_to_string(path).unwrap_or_default();
        for rest in notes.split("--mistake ").skip(1) {
            let name = rest.split('`').next().unwrap();
            kit.wrong_answer(lesson, name).unwrap();
            named += 1;
        }
    }
    assert!(named > 15, "{named}");
}
