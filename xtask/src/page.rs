//! A lesson's Markdown page, which has the prose, the starter code and each cell's real output.

use grader::course::{Lesson, file_name};
use grader::starters::{Block, Edition, LessonSource};
use mcp_lab::ipc::editor::FOLDED;
use std::collections::BTreeMap;

/// `outputs` has the lines of each cell that the editor file runs.
pub fn text(source: &LessonSource, outputs: &[Vec<String>]) -> String {
    let lesson = source.lesson;
    let mut parts = vec![format!(
        "<!-- Generated from {} by `cargo xtask generate`. -->",
        lesson.source
    )];
    let mut output_by_cell = BTreeMap::new();
    if let Some(editor_file) = lesson.editor_file() {
        parts.push(how_to_open(lesson, &editor_file));
        let numbers = source.editor_file(Edition::Student).cells;
        output_by_cell.extend(numbers.into_iter().zip(outputs));
    }
    for (block, number) in source.blocks.iter().zip(1..) {
        parts.push(match block {
            Block::Prose(text) => text.trim().to_string(),
            Block::Code(code) | Block::Exercise(code) => format!("```rust\n{}```", code.starter),
        });
        if let Some(lines) = output_by_cell.get(&number)
            && !lines.is_empty()
        {
            let (words, shown): (Vec<&str>, Vec<&str>) = lines
                .iter()
                .map(String::as_str)
                .partition(|line| line.starts_with(FOLDED));
            parts.push(folded(
                &format!("Output of cell {number}"),
                &shown.join("\n"),
            ));
            if !words.is_empty() {
                let summary = format!("What cell {number} draws, in words");
                parts.push(folded(
                    &summary,
                    words.join("\n").replace(FOLDED, "").trim(),
                ));
            }
        }
    }
    parts.join("\n\n") + "\n"
}

fn how_to_open(lesson: &Lesson, editor_file: &str) -> String {
    let id = &lesson.id;
    let notebook = file_name(&lesson.work);
    format!(
        "> **In JupyterLab**, open [{notebook}]({notebook}) with `cargo run --bin check notebook {id}`.
>
> **In an editor**, with no kernel, read this page and write in [{editor_file}](../{editor_file}).
> `cargo run --bin check run {id}` runs its cells one at a time: press Enter where this page says Shift+Enter, and pass
> over what it says of the kernel. Add a cell's number to start there.
>
> Each output here is folded, so that you can predict it first. It is from a real run, with right answers for the
> functions and no notes written. A line with ▸ opens in JupyterLab or the terminal."
    )
}

fn folded(summary: &str, text: &str) -> String {
    // The fence must be longer than any run of backticks in the output.
    let mut fence = String::from("```");
    while text.contains(&fence) {
        fence.push('`');
    }
    format!("<details><summary>{summary}</summary>\n\n{fence}text\n{text}\n{fence}\n\n</details>")
}
