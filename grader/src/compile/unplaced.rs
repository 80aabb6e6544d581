//! Finds the item behind an error that names none, such as the linker's or one in a `#[path]` file.

use super::Target;
use super::rustc::{Complaint, Site};
use super::selection::Selection;
use crate::source::Item;
use crate::text::words;
use anyhow::Result;

/// Each costs a run of the compiler.
const MAX_MODULES_TRIED: usize = 8;

/// Compiles each module alone, then each target, and gives the errors to the first that repeats them.
pub fn place(
    complaints: &mut [Complaint],
    items: &[Item],
    selection: &Selection,
    targets: &[&Target],
    compile: impl Fn(&[usize], &[&Target]) -> Result<Vec<Complaint>>,
) -> Result<()> {
    if complaints.iter().any(|error| error.site != Site::Nowhere) {
        return Ok(());
    }
    let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
    let modules = (selection.to_compile(&names).into_iter())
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
        for error in complaints.iter_mut() {
            if alone.iter().any(|again| again.message == error.message) {
                let line = items[index].first_line;
                (error.site, placed) = (Site::Item { index, line }, true);
            }
        }
        if placed {
            break;
        }
    }
    Ok(())
}
