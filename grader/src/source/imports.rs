//! Takes `use a::{b, c};` apart, so that a later cell can repeat or replace one name of it.

use syn::UseTree;

/// An import with a longer path is not taken apart, because each name would get a copy of the path.
const MAX_PATH_BYTES: usize = 500;

/// The name that an import binds, if any, and its code.
type Import = (Option<String>, String);

/// Each import as a statement of its own.
pub(super) fn one_by_one(import: &syn::ItemUse) -> Option<Vec<Import>> {
    let root = if import.leading_colon.is_some() {
        "::"
    } else {
        ""
    };
    let mut found = Vec::new();
    walk(&import.tree, root, &mut found)?;
    Some(found)
}

fn walk(tree: &UseTree, prefix: &str, found: &mut Vec<Import>) -> Option<()> {
    let (name, leaf) = match tree {
        _ if prefix.len() > MAX_PATH_BYTES => return None,
        UseTree::Path(step) => {
            return walk(&step.tree, &format!("{prefix}{}::", step.ident), found);
        }
        UseTree::Group(group) => {
            return group
                .items
                .iter()
                .try_for_each(|tree| walk(tree, prefix, found));
        }
        UseTree::Glob(_) => (None, "*".to_string()),
        UseTree::Name(leaf) if leaf.ident == "self" => (
            prefix.rsplit("::").nth(1).map(String::from),
            "{self}".to_string(),
        ),
        UseTree::Name(leaf) => (Some(leaf.ident.to_string()), leaf.ident.to_string()),
        UseTree::Rename(leaf) => (
            Some(leaf.rename.to_string()).filter(|name| name != "_"),
            format!("{{{} as {}}}", leaf.ident, leaf.rename),
        ),
    };
    found.push((name, format!("use {prefix}{leaf};")));
    Some(())
}
