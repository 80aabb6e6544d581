//! Finds the item behind an error that names none, such as the linker's or one in a `#[path]` file.

use super::Target;
use super::rustc::{Diagnostic, Site};
use super::selection::Selection;
use crate::source::Item;
use crate::text::words;
use anyhow::Result;

/// Each module that is tried costs one run of the compiler.
const MAX_MODULES_TRIED: usize = 8;

/// Compiles each module alone, and then each target alone. The first one that gives the same
/// errors again is recorded as their site.
pub fn find_items(
    diagnostics: &mut [Diagnostic],
    items: &[Item],
    selection: &Selection,
    targets: &[&Target],
    compile: impl Fn(&[usize], &[&Target]) -> Result<Vec<Diagnostic>>,
) -> Result<()> {
    if diagnostics.iter().any(|error| error.site != Site::Nowhere) {
        return Ok(());
    }
    let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
    let modules = selection
        .to_compile(&names)
        .into_iter()
        .filter(|&index| words(&items[index].code).any(|word| word == "mod"))
        .take(MAX_MODULES_TRIED)
        .map(|index| (index, vec![index], None));
    let functions = targets.iter().filter_map(|&target| {
        let index = selection.definition(&target.name)?;
        Some((index, selection.to_compile(&[&target.name]), Some(target)))
    });
    for (index, chosen, target) in modules.chain(functions) {
        let alone = compile(&chosen, target.as_slice())?;
        let mut placed = false;
        for error in diagnostics.iter_mut() {
            if alone.iter().any(|again| again.message == error.message) {
                let line = items[index].first_line;
                error.site = Site::Item { index, line };
                placed = true;
            }
        }
        if placed {
            break;
        }
    }
    Ok(())
}
