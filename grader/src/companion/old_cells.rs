//! An earlier release compiled the files in `lessons/ID/cells/` into `mcp_lab`. A teacher who still
//! has such a file is told where it belongs now.

use crate::records::attempt::listing;
use anyhow::{Result, bail};
use std::path::Path;

const NOTEBOOK_MODULE: &str = "mcp_lab/src/notebook";

/// Returns an error if the lesson has code in `cells/` that `mcp_lab` lacks. A file that `mcp_lab`
/// has under the same name is only left over, as it is when a kit is unpacked over an older one.
pub fn refuse_old_cells(kit: &Path, lesson: &str) -> Result<()> {
    let cells = format!("lessons/{lesson}/cells");
    let mut modules = listing(&kit.join(NOTEBOOK_MODULE));
    modules.extend(listing(&kit.join(NOTEBOOK_MODULE).join("custom")));
    for path in listing(&kit.join(&cells)) {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let is_module = file.ends_with(".rs") || path.join("mod.rs").is_file();
        let has_moved = modules
            .iter()
            .any(|module| module.file_stem() == path.file_stem());
        if is_module && !has_moved && !file.starts_with('.') {
            let name = file.trim_end_matches(".rs");
            bail!(
                "{cells}/{file} is no longer compiled from that folder, so notebooks cannot call it. \
                 The course's teacher must move it to {NOTEBOOK_MODULE}/custom/, and add the lines \
                 `pub mod {name};` and `pub use {name}::*;` to the mod.rs there"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kit::write_atomically;

    #[test]
    fn only_a_file_that_has_not_moved_is_refused() {
        let kit = tempfile::tempdir().unwrap();
        let add = |path: &str| write_atomically(&kit.path().join(path), b"").unwrap();
        let check = || refuse_old_cells(kit.path(), "x").map_err(|error| error.to_string());
        add("lessons/x/cells/shipped/mod.rs");
        add("lessons/x/cells/notes.txt");
        add("mcp_lab/src/notebook/shipped.rs");
        assert_eq!(check(), Ok(()));
        add("lessons/x/cells/cursors.rs");
        assert!(check().unwrap_err().contains("`pub mod cursors;`"));
        add("mcp_lab/src/notebook/custom/cursors.rs");
        assert_eq!(check(), Ok(()));
    }
}
