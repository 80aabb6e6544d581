//! The items of a file or notebook (functions, types, imports), without its statements.

use crate::report::Place;
use crate::text::one_line;

/// The most items that a submission may have. A finished unit has about ten.
pub(super) const MAX_ITEMS: usize = 2_000;

/// A run of code that is accepted or refused as one: a notebook's cell, or a `.rs` file.
pub struct Cell {
    pub label: String,
    pub code: String,
    /// The crates that it asks the kernel for.
    pub(crate) crates: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A `macro_rules!` definition. It sorts first, because a macro must come before its uses.
    Macro,
    /// A `use` item. It is always compiled, since a trait or a glob is used without being named.
    Import,
    /// A function, type, constant or module. It is compiled if other compiled code names it.
    Named,
    /// An `impl` block, which is compiled whenever one of its `names` is needed. A macro call in a
    /// `.rs` file also has this kind. It has no names, and is always compiled.
    Attachment,
    /// Text that `syn` could not parse. The compiler decides whether it is an error.
    Unparsed,
    /// A notebook's cell with a syntax error, from the item that has the error. It replaces
    /// nothing, and is compiled only to get the compiler's message.
    BrokenItem,
    /// The same, when the error is in a statement.
    BrokenStatement,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    /// The item's own name comes first. A trait's methods follow, since a caller need not name the trait.
    pub names: Vec<String>,
    /// A later item with the same key replaces this one, unless they are attachments.
    pub key: String,
    pub code: String,
    /// Items with the same number are accepted or refused together.
    pub cell: usize,
    pub label: String,
    pub first_line: usize,
    /// What an `impl` block provides, such as `List::len` or `Display for List`. No two blocks that
    /// provide the same thing can be compiled together.
    pub(crate) provides: Vec<String>,
}

impl Item {
    pub(super) fn whole(cell: &Cell) -> Item {
        Item {
            kind: Kind::Named,
            names: Vec::new(),
            key: String::new(),
            code: cell.code.clone(),
            cell: 0,
            label: cell.label.clone(),
            first_line: 1,
            provides: Vec::new(),
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        match self.kind {
            Kind::Attachment => false,
            Kind::Named => self.names.first().is_some_and(|own| own == name),
            _ => self.names.iter().any(|own| own == name),
        }
    }

    pub fn is_broken_cell(&self) -> bool {
        matches!(self.kind, Kind::BrokenItem | Kind::BrokenStatement)
    }

    /// Whether the kernel's item `live` came from this one. Only the ends are compared, because the
    /// kernel drops the comments at the top of a cell.
    pub fn ran_as(&self, live: &Item) -> bool {
        self.key == live.key && self.code.ends_with(&live.code)
    }

    /// The place of a line, counted in the item's cell or file.
    pub fn place(&self, line: usize) -> Place {
        let last = self.first_line + self.code.lines().count().saturating_sub(1);
        let line = line.clamp(self.first_line, last);
        let code = self.code.lines().nth(line - self.first_line).unwrap_or("");
        Place {
            source: self.label.clone(),
            line,
            code: one_line(code.trim(), 120),
        }
    }
}
