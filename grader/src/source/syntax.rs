//! Parses a stretch of code with `syn`, and says where that fails.

use super::describe::describe;
use super::imports;
use super::item::{Item, Kind, MAX_ITEMS};
use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;

const MAX_NESTING: usize = 2_000;
/// `syn` takes quadratic time over a number. The longest `u128` is 128 binary digits.
const MAX_NUMBER_BYTES: usize = 300;

pub(super) enum ParseError {
    /// A syntax error, with the byte at which its statement starts. That is unknown if brackets or
    /// quotes are unpaired.
    Syntax(Option<usize>),
    /// The code may be valid, but parsing it could take too long or overflow the stack.
    TooComplex,
}

/// Returns the items in `stretch`. It stops soon after `MAX_ITEMS`, which the caller reports.
pub(super) fn parse(stretch: &Item, is_notebook: bool) -> Result<Vec<Item>, ParseError> {
    let tokens: TokenStream = stretch.code.parse().map_err(|_| ParseError::Syntax(None))?;
    if is_too_complex(tokens.clone(), MAX_NESTING) {
        return Err(ParseError::TooComplex);
    }
    let cell_syntax = |input: ParseStream| {
        syn::Attribute::parse_inner(input)?;
        syn::Block::parse_within(input)
    };
    let statements = cell_syntax.parse2(tokens.clone());
    let mut items = Vec::new();
    for statement in statements.map_err(|_| ParseError::Syntax(first_faulty_statement(tokens)))? {
        if items.len() > MAX_ITEMS {
            break;
        }
        if is_never_built(&statement) {
            continue;
        }
        let span = statement.span();
        let code = stretch.code.get(span.byte_range()).unwrap_or_default();
        let blank = |line: usize, code: &str| Item {
            kind: Kind::Import,
            names: Vec::new(),
            key: code.into(),
            code: code.into(),
            cell: stretch.cell,
            label: stretch.label.clone(),
            first_line: stretch.first_line + line - 1,
            provides: Vec::new(),
        };
        let syn::Stmt::Item(syn::Item::Use(import)) = &statement else {
            let blank = blank(span.start().line, code);
            items.extend(describe(&statement, blank, is_notebook));
            continue;
        };
        match imports::one_by_one(import) {
            Some(imports) => items.extend(imports.into_iter().map(|(name, code)| Item {
                names: name.clone().into_iter().collect(),
                key: name.unwrap_or_else(|| code.clone()),
                ..blank(import.use_token.span.start().line, &code)
            })),
            None => items.push(blank(span.start().line, code)),
        }
    }
    Ok(items)
}

fn first_faulty_statement(tokens: TokenStream) -> Option<usize> {
    let mut start = None;
    let one_by_one = |input: ParseStream| {
        syn::Attribute::parse_inner(input)?;
        while !input.is_empty() {
            if input.parse::<Option<syn::Token![;]>>()?.is_none() {
                start = Some(input.span().byte_range().start);
                input.parse::<syn::Stmt>()?;
            }
        }
        Ok(())
    };
    let _ = one_by_one.parse2(tokens);
    start
}

/// Whether this is a test, or one of the placeholders that `cells.py` gives the kernel. Neither is
/// compiled, so neither may replace an item of the same name.
fn is_never_built(statement: &syn::Stmt) -> bool {
    let attributes = match statement {
        syn::Stmt::Item(syn::Item::Fn(item)) => &item.attrs,
        syn::Stmt::Item(syn::Item::Mod(item)) => &item.attrs,
        syn::Stmt::Item(syn::Item::Use(item)) => &item.attrs,
        _ => return false,
    };
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => {
            list.path.is_ident("cfg") && ["test", "false"].contains(&&*list.tokens.to_string())
        }
        other => other.path().is_ident("test"),
    })
}

/// Whether there is a huge number, or more levels of nesting than `allowed`.
/// Each token since the last `;` may have opened a level, as in `!!!!x`.
fn is_too_complex(tokens: TokenStream, allowed: usize) -> bool {
    let mut depth = 0;
    tokens.into_iter().any(|token| {
        depth += 1;
        match token {
            _ if depth > allowed => true,
            TokenTree::Group(group) => is_too_complex(group.stream(), allowed - depth),
            TokenTree::Literal(literal) => {
                let text = literal.to_string();
                text.len() > MAX_NUMBER_BYTES && text.starts_with(|c: char| c.is_ascii_digit())
            }
            TokenTree::Punct(mark) if mark.as_char() == ';' => {
                depth = 0;
                false
            }
            _ => false,
        }
    })
}
