//! The learner's items in the file that the kernel compiles, without the kernel's own.

use crate::Submission;
use crate::source::{Item, Kind};

/// The items that evcxr puts after the learner's. They must be removed. The first has a generic
/// `impl`, so any function with a `T` or a `From` in it would seem to need it.
const KERNELS_NAMES: [&str; 4] = [
    "EvcxrUserCodeError",
    "evcxr_internal_runtime",
    "evcxr_variable_store",
    "evcxr_analysis_wrapper",
];
/// The function that holds a cell's statements has this name, followed by a number.
const CELL_FUNCTION: &str = "run_user_code_";
/// `cells.py` adds this attribute to each of the learner's macros.
const EXPORTED: &str = "#[macro_export] macro_rules!";

pub fn learners_items(name: &str, code: &[u8]) -> Submission {
    let mut submission = Submission::from_bytes(name, code);
    submission.items.retain(|item| !is_the_kernels(item));
    for item in &mut submission.items {
        if item.kind == Kind::Macro {
            item.code = item.code.replacen(EXPORTED, "macro_rules!", 1);
        }
    }
    submission
}

fn is_the_kernels(item: &Item) -> bool {
    let mut names = item.names.iter();
    names.any(|name| KERNELS_NAMES.contains(&name.as_str()) || name.starts_with(CELL_FUNCTION))
}
