//! Finds where a file relies on something that won't be there when it is handed in alone.

use crate::tokens::tokens;

const DEFINING: [&str; 6] = ["mod", "as", "fn", "struct", "enum", "type"];

/// Returns the first such name, and its line. `neighbours` are the program's other modules and crates.
pub fn first_use<'a>(source: &'a str, neighbours: &[&str]) -> Option<(&'a str, usize)> {
    let tokens = tokens(source);
    let texts: Vec<_> = tokens.iter().map(|token| token.text).collect();
    let is_neighbour = |name: &str| {
        let defines = |pair: &[&str]| DEFINING.contains(&pair[0]) && pair[1] == name;
        (neighbours.contains(&name) || name == "learner_file") && !texts.windows(2).any(defines)
    };
    let index = (0..texts.len()).find(|&index| match texts.split_at(index) {
        // Code that is switched off, such as `#[cfg(test)] mod tests;`, is never compiled.
        ([.., "test", ")", "]", "mod"], _) => false,
        ([.., "mod"], [_, ";", ..]) => true,
        (_, ["include" | "include_str" | "include_bytes", "!", "(", ..]) => true,
        (_, [_, ":", ":", ":" | "<", ..]) => false,
        (_, [name, ":", ":", ..]) => is_neighbour(name),
        ([.., "use" | "crate"] | [.., "crate" | "super", ":", ":"], [name, ..]) => {
            is_neighbour(name)
        }
        _ => false,
    })?;
    let line = 1 + source[..tokens[index].start].matches('\n').count();
    Some((texts[index], line))
}

#[cfg(test)]
mod tests {
    use super::first_use;

    #[test]
    fn another_file_or_a_neighbour_is_found() {
        for (source, name) in [
            ("pub mod helper;", "helper"),
            ("const S: &str = include_str!(\"s\");", "include_str"),
            ("use tools as t;", "tools"),
            ("use crate::tools;", "tools"),
            ("use super::{tools::X};", "tools"),
            ("extern crate tools;", "tools"),
            ("fn f() { ::tools::g() }", "tools"),
        ] {
            let source = format!("\n{source}");
            assert_eq!(first_use(&source, &["tools"]), Some((name, 2)));
        }
    }

    #[test]
    fn the_files_own_names_are_not() {
        for source in [
            "mod tools {} use tools::*;",
            "use std::fmt as tools; use tools::Write;",
            "fn f(tools: ::std::ops::Range<u8>, include: u8) { include != 1; \"mod a;\"; }",
            "#[cfg(test)] mod tests; // use tools::X;",
        ] {
            assert_eq!(first_use(source, &["tools"]), None);
        }
    }
}
