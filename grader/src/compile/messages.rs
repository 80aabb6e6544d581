//! What a learner reads when a function can't be run.

use super::glue::Target;
use super::rustc::{Diagnostic, Site, with_labels};
use crate::report::{BuildError, Place};
use crate::source::{Item, Kind, Submission};
use crate::text::{nearest, one_line, words};
use learner_file::GRADED_ALONE;
use std::collections::BTreeSet;

const MAX_ERRORS_SHOWN: usize = 3;
const MAX_LINES_SHOWN: usize = 60;
pub const MAX_NOTES: usize = 5;
const NO_OTHER_CRATE: &str = "Graded code can use std, serde_json and mcp_lab, and no other crate.";

pub fn plain(message: String) -> BuildError {
    BuildError {
        exercises: Vec::new(),
        message,
        place: None,
        compiler: String::new(),
    }
}

pub fn compile_error(diagnostics: &[&Diagnostic], items: &[Item]) -> BuildError {
    let first = diagnostics[0];
    let site = match first.site {
        Site::Item { index, line } => items.get(index).map(|item| (item, line)),
        _ => None,
    };
    let place = site.map(|(item, line)| item.place(line));
    // Only a broken cell's first error is real. The others come from compiling it outside a kernel.
    let is_broken_cell = site.is_some_and(|(item, _)| item.is_broken_cell());
    let shown = diagnostics
        .iter()
        .take(if is_broken_cell { 1 } else { MAX_ERRORS_SHOWN });
    let rendered: String = shown
        .map(|diagnostic| with_labels(&diagnostic.rendered, items))
        .collect();
    let mut lines: Vec<String> = rendered
        .trim_end()
        .lines()
        .take(MAX_LINES_SHOWN)
        .map(|line| one_line(line, 200))
        .collect();
    if rendered.contains("unlinked crate") || rendered.contains("can't find crate") {
        lines.push(NO_OTHER_CRATE.into());
    }
    let mut message = one_line(&first.message, 200) + &at(place.as_ref());
    if needs_another_file(&first.message) {
        message += &format!(". {GRADED_ALONE}");
    }
    BuildError {
        place,
        compiler: lines.join("\n"),
        ..plain(message)
    }
}

/// This depends on the compiler's wording. If that changes, only a sentence of advice is lost.
fn needs_another_file(message: &str) -> bool {
    let signs = [
        "file not found for module",
        "couldn't read",
        "couldn't find file",
        "unresolved import `crate::",
        "unresolved import `super::",
        "in the crate root",
        "in `crate`",
        "in `super`",
    ];
    signs.iter().any(|sign| message.contains(sign))
}

fn at(place: Option<&Place>) -> String {
    place.map_or(String::new(), |place| format!(" ({place})"))
}

pub fn other_signature(target: &Target, place: Place, items: &[Item]) -> BuildError {
    let Target {
        name, signature, ..
    } = target;
    let definitions = target.definitions();
    let mut kits_types = words(signature).filter(|word| !target.defines(word));
    let (message, place) = match kits_types.find_map(|word| copied_type(word, items)) {
        Some(copy) => copy,
        None if !definitions.is_empty() => (
            format!(
                "`{name}` ({place}) or one of its types is not as the starter has it. It must be `{signature}`, with these types"
            ),
            place,
        ),
        None => (
            format!("`{name}` has another signature ({place}). It must be `{signature}`"),
            place,
        ),
    };
    BuildError {
        place: Some(place),
        compiler: definitions,
        ..plain(message)
    }
}

/// Finds the learner's own type called `name`, and explains that even an exact copy of one of the
/// kit's types is a different type.
fn copied_type(name: &str, items: &[Item]) -> Option<(String, Place)> {
    let declares = |line: &str| {
        let line = line.split("//").next().unwrap_or(line);
        let is_alias_of_ours = line.contains("mcp_lab::") || line.contains("= serde_json::");
        let mut pairs = words(line).zip(words(line).skip(1));
        pairs.any(|pair| match pair {
            ("struct" | "enum", declared) => declared == name,
            ("type", declared) => declared == name && !is_alias_of_ours,
            _ => false,
        })
    };
    let place = items.iter().rev().find_map(|item| {
        Some(item.place(item.first_line + item.code.lines().position(declares)?))
    })?;
    let mut message = format!(
        "your own `{name}` ({place}) hides the kit's, and a copy is a different type. Delete it: \
         `use mcp_lab::prelude::*;` is all you need"
    );
    if place.source.contains("cell") {
        message += ". Then restart the kernel, which remembers it";
    }
    Some((message, place))
}

/// Returns a note if a copy of one of the kit's types may have caused one of the errors.
pub fn copied_type_note(
    errors: &[BuildError],
    targets: &[Target],
    items: &[Item],
) -> Option<String> {
    let is_in_a_signature = |name: &str| {
        let mut signatures = targets.iter().flat_map(|target| words(&target.signature));
        signatures.any(|word| word == name)
    };
    errors.iter().find_map(|error| {
        let quoted = error.compiler.split('`').skip(1).step_by(2).flat_map(words);
        let clashes = error.compiler.contains("crate `mcp_lab`");
        let types = quoted.filter(|name| name.starts_with(char::is_uppercase));
        let types = types.filter(|name| !targets.iter().any(|target| target.defines(name)));
        let suspects: BTreeSet<_> = types
            .filter(|name| clashes || is_in_a_signature(name))
            .collect();
        Some(suspects.iter().find_map(|name| copied_type(name, items))?.0)
    })
}

pub fn missing(target: &Target, submission: &Submission) -> BuildError {
    let Target {
        name, signature, ..
    } = target;
    let items = &submission.items;
    let named = || {
        items
            .iter()
            .filter(|item| item.kind == Kind::Named && item.key.len() < 2 * name.len())
    };
    let nested = items.iter().rfind(|item| {
        let declares = |line: &str| {
            !line.trim_start().starts_with("//") && line.contains(&format!("fn {name}("))
        };
        item.code.lines().any(declares)
    });
    let advice = match (nearest(name, named().map(|item| item.key.as_str())), nested) {
        // An item's code includes the block comment above it, and the function may be in there.
        (_, Some(outer)) if !outer.code.trim_start().starts_with("/*") => {
            format!(
                "Move it out of the item around it ({})",
                outer.place_of_function(name)
            )
        }
        _ if submission.inactive.contains_key(name) => submission.inactive[name].clone(),
        (Some(other), _) if other != name => format!("There is a `{other}`: check its spelling"),
        _ if submission.is_saved_notebook => format!(
            "Its cell seems to have been deleted. Undo that, copy the cell from \
             the lesson's page, or write `{signature}` in a new code cell"
        ),
        _ => format!("Write `{signature}`"),
    };
    plain(format!("{} `{name}`. {advice}", BuildError::NO_FUNCTION))
}

pub fn earlier_counts(name: &str, counted: &Place, error: &BuildError) -> String {
    format!(
        "the last `{}` does not count, because of an error: {}. As in the kernel, an earlier one counts ({counted})",
        one_line(name, 100),
        error.message
    )
}

pub fn missing_crate(name: &str) -> String {
    format!(
        "the notebook uses `{}`. {NO_OTHER_CRATE}",
        one_line(name, 100)
    )
}

pub fn too_many_errors() -> BuildError {
    plain("too many cells don't compile. Mend or delete those that you no longer need".into())
}

pub fn notebook_in_rust_file() -> BuildError {
    plain("it holds a notebook's JSON, and not Rust. Put only the code in it".into())
}
