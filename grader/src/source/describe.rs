//! Works out the kind and the names of the item that a parsed statement defines.

use super::item::{Item, Kind};
use crate::text::{checksum, words};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// Fills in the kind, names and key of `blank`. Returns `None` if the statement defines nothing.
pub(super) fn describe(statement: &syn::Stmt, blank: Item, is_notebook: bool) -> Option<Item> {
    let (kind, names): (Kind, Vec<String>) = match statement {
        syn::Stmt::Item(syn::Item::Impl(block)) => return Some(describe_impl(block, blank)),
        syn::Stmt::Item(item) => {
            let (kind, name) = kind_and_name(item)?;
            let names = std::iter::once(name).chain(trait_methods(item));
            (kind, names.map(|name| name.unraw().to_string()).collect())
        }
        // The kernel runs a macro call as a statement, and what it makes ends with the cell.
        syn::Stmt::Macro(_) if !is_notebook => {
            return Some(Item {
                kind: Kind::Attachment,
                ..blank
            });
        }
        _ => return None,
    };
    Some(Item {
        kind,
        key: names.first()?.clone(),
        names,
        ..blank
    })
}

fn kind_and_name(item: &syn::Item) -> Option<(Kind, &syn::Ident)> {
    use syn::Item::*;
    let name = match item {
        Fn(item) => &item.sig.ident,
        Const(item) => &item.ident,
        Static(item) => &item.ident,
        Struct(item) => &item.ident,
        Enum(item) => &item.ident,
        Union(item) => &item.ident,
        Type(item) => &item.ident,
        Trait(item) => &item.ident,
        Mod(item) => &item.ident,
        ExternCrate(item) => item.rename.as_ref().map_or(&item.ident, |(_, name)| name),
        Macro(item) => return Some((Kind::Macro, item.ident.as_ref()?)),
        _ => return None,
    };
    Some((Kind::Named, name))
}

fn trait_methods(item: &syn::Item) -> impl Iterator<Item = &syn::Ident> {
    let members = match item {
        syn::Item::Trait(item) => &item.items[..],
        _ => &[],
    };
    members.iter().filter_map(|member| match member {
        syn::TraitItem::Fn(method) => Some(&method.sig.ident),
        _ => None,
    })
}

fn describe_impl(block: &syn::ItemImpl, blank: Item) -> Item {
    let text = |span: proc_macro2::Span| span.source_text().unwrap_or_default();
    let of_trait = block.trait_.as_ref().map(|(path, _)| text(path.span()));
    let of_trait = of_trait.map_or(String::new(), |name| name + " for ");
    let header = without_lifetimes(&(of_trait + &text(block.self_ty.span())));
    let members = block.items.iter().filter_map(|member| match member {
        syn::ImplItem::Fn(method) => Some(method.sig.ident.to_string()),
        syn::ImplItem::Const(constant) => Some(constant.ident.to_string()),
        _ => None,
    });
    let members: Vec<_> = members.filter(|_| block.trait_.is_none()).collect();
    // The header can be of any length, so each member holds its checksum and not a copy.
    let prefix = checksum(header.replace(char::is_whitespace, ""));
    let names = words(&header).filter(|word| *word != "for");
    Item {
        kind: Kind::Attachment,
        names: names.map(String::from).collect(),
        key: format!("impl {header} {}", members.first().map_or("", |name| name)),
        provides: match block.trait_ {
            Some(_) => vec![prefix],
            None => members
                .iter()
                .map(|name| format!("{prefix}::{name}"))
                .collect::<Vec<_>>(),
        },
        ..blank
    }
}

/// Removes the names of lifetimes, because `List<'a>` and `List<'_>` are the same type.
fn without_lifetimes(header: &str) -> String {
    let mut pieces = header.split('\'');
    let first = pieces.next();
    let rest =
        pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'));
    first.into_iter().chain(rest).collect()
}
