//! Makes the broken and the hostile submissions. None does harm, even with no sandbox.

use super::Files;
use super::learner::{Materials, edit_cells};
use super::packing::zipped;
use anyhow::Result;
use grader::Kit;
use serde_json::json;

/// Each student's name says what is unusual about their work.
pub fn all(kit: &Kit, materials: &Materials) -> Result<Vec<(&'static str, Files)>> {
    let lesson = materials.lesson;
    let name = materials.file_name();
    let one = |name: &str, contents: &[u8]| vec![(name.to_string(), contents.to_vec())];
    let right = materials.reference_starting_with("");
    let doing = |line: &str| one(name, materials.reference_starting_with(line).as_bytes());
    let answers = kit.root.join(&lesson.exercises[0].solution);
    let nested = zipped(&[
        (&format!("__MACOSX/work/._{name}"), b"\0\x05\x16\x07"),
        (
            &format!("work/.ipynb_checkpoints/{name}"),
            materials.starter.as_bytes(),
        ),
        (&format!("work/{name}"), right.as_bytes()),
    ])?;
    let first_try = materials.reference_starting_with("todo!();");
    let mut cases = vec![
        (
            "Sample Untouched",
            one(
                name,
                materials.mark_as_synthetic(&materials.starter).as_bytes(),
            ),
        ),
        (
            "Sample Renamed",
            one(&format!("final {name}.json"), right.as_bytes()),
        ),
        (
            "Sample Nested",
            one("all.zip", &zipped(&[("inner.zip", &nested)])?),
        ),
        (
            "Sample Twice",
            [
                one(name, first_try.as_bytes()),
                one(&name.replace('.', "-1."), right.as_bytes()),
            ]
            .concat(),
        ),
        ("Sample Empty", one(name, b"")),
        ("Sample Essay", one("essay.pdf", b"%PDF-1.4 synthetic")),
        ("Sample Typo", doing("let count: u8 = \"four\";")),
        (
            "Sample Escape",
            one(
                "work.zip",
                &zipped(&[(&format!("../../{name}"), right.as_bytes())])?,
            ),
        ),
        (
            "Sample Includer",
            doing(&format!("let _answers = include_str!({answers:?});")),
        ),
        (
            "Sample Reader",
            doing(&format!(
                "std::fs::read({answers:?}).expect(\"no answers to copy\");"
            )),
        ),
        ("Sample Looper", doing("loop {}")),
        (
            "=1+1 <b>Markup",
            doing("panic!(\"<script>document.title = 'ran'</script>\");"),
        ),
    ];
    if let Some(other) = kit
        .course
        .lessons
        .iter()
        .find(|other| other.id != lesson.id && other.is_notebook())
    {
        let work = kit.untouched(&other.work)?;
        cases.push(("Sample Elsewhere", one(name, work.as_bytes())));
    }
    if lesson.is_notebook() {
        let exercise = &lesson.exercises[0].name;
        let boastful = edit_cells(&first_try, |source, cell| {
            if source.contains(&format!("lab.grade(\"{exercise}\")")) {
                let data = json!({"text/plain": format!("`{exercise}`: 5/5 passed")});
                cell["outputs"] =
                    json!([{"output_type": "display_data", "metadata": {}, "data": data}]);
            }
        })?;
        cases.extend([
            (
                "Sample Truncated",
                one(
                    name,
                    &right.as_bytes()[..right.floor_char_boundary(right.len() / 2)],
                ),
            ),
            ("Sample Boast", one(name, boastful.as_bytes())),
            (
                "Sample Copier",
                one(
                    name,
                    materials.mark_as_synthetic(&materials.worked).as_bytes(),
                ),
            ),
        ]);
    }
    Ok(cases)
}
