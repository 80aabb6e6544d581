//! Follows a program's imports, from its main file through the student's other files.

use super::lexer::{Kind, Token, tokens};
use crate::interpreters::Runtime;
use grader::course::{folder_of, resolve};
use std::collections::{BTreeMap, BTreeSet};

/// A real program has under a hundredth of either. They bound the time that a hostile one can take.
const MAX_IMPORTS: usize = 2_000;
const MAX_BYTES: usize = 4 << 20;
/// A Python import under one of these may be meant to fail, or may never be reached.
const CONDITIONS: [&str; 5] = ["elif", "else", "except", "if", "try"];
/// What Node's `require` may add to a path.
const NODE_ENDINGS: [&str; 4] = ["", ".js", ".json", "/index.js"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// Such as `mcp.server`, `node:fs` or `./tools.ts`.
    pub module: String,
    /// The names that Python's `from` takes out of the module.
    pub names: Vec<String>,
    /// Whether it is under a `try` or an `if`, so that the program may do without it.
    pub is_optional: bool,
}

/// All that one program imports.
#[derive(Default)]
pub struct Imports<'a> {
    /// The student's files that the main file leads to, including itself.
    pub files: BTreeSet<&'a str>,
    /// The imports that none of the student's files answers.
    pub outside: BTreeSet<Import>,
}

impl<'a> Imports<'a> {
    /// `files` has the contents of each of the student's files, by its path.
    pub fn of(main: &'a str, files: &BTreeMap<&'a str, &[u8]>) -> Imports<'a> {
        let mut found = Imports::default();
        let mut waiting = vec![main];
        let mut imports_left = MAX_IMPORTS;
        let mut bytes_left = MAX_BYTES;
        while let Some(path) = waiting.pop() {
            let (true, Some(runtime), Some(bytes)) = (
                found.files.insert(path),
                Runtime::of_file(path),
                files.get(path),
            ) else {
                continue;
            };
            let bytes = &bytes[..bytes.len().min(bytes_left)];
            bytes_left -= bytes.len();
            let code = String::from_utf8_lossy(bytes);
            let tokens = tokens(code.trim_start_matches('\u{feff}'), runtime);
            let imports = match runtime {
                Runtime::Python => in_python(&tokens),
                Runtime::Node => in_javascript(&tokens),
            };
            for import in imports.into_iter().take(imports_left) {
                imports_left -= 1;
                let own = match runtime {
                    Runtime::Python => python_files(&import, files),
                    Runtime::Node => node_files(&import, path, files),
                };
                if own.is_empty() {
                    found.outside.insert(import);
                }
                waiting.extend(own);
            }
        }
        found
    }
}

/// A program can add any of its folders to Python's search path, so a module counts in any of them.
fn python_files<'a>(import: &Import, files: &BTreeMap<&'a str, &[u8]>) -> Vec<&'a str> {
    let module = import.module.trim_start_matches('.').replace('.', "/");
    let packages = module
        .match_indices('/')
        .map(|(end, _)| module[..end].to_string());
    let members = import.names.iter().map(|name| format!("{module}/{name}"));
    let endings: Vec<String> = packages
        .chain([module.clone()])
        .chain(members)
        .map(|stem| stem.trim_start_matches('/').to_string())
        .flat_map(|stem| [format!("{stem}.py"), format!("{stem}/__init__.py")])
        .collect();
    let is_meant = |path: &&str| {
        let mut starts = endings
            .iter()
            .filter_map(|ending| path.strip_suffix(ending));
        starts.any(|start| start.is_empty() || start.ends_with('/'))
    };
    files.keys().copied().filter(is_meant).collect()
}

fn node_files<'a>(
    import: &Import,
    importer: &str,
    files: &BTreeMap<&'a str, &[u8]>,
) -> Vec<&'a str> {
    if !import.module.starts_with('.') {
        return Vec::new();
    }
    let path = resolve(folder_of(importer), import.module.trim_end_matches('/'));
    let paths = NODE_ENDINGS.iter().map(|ending| format!("{path}{ending}"));
    let found = paths.filter_map(|path| files.get_key_value(path.as_str()));
    found.map(|(path, _)| *path).collect()
}

fn in_python(tokens: &[Token]) -> Vec<Import> {
    let mut imports = Vec::new();
    // The indentation and the first word of each line that the present one is nested under.
    let mut blocks: Vec<(usize, &str)> = Vec::new();
    for line in tokens.chunk_by(|_, next| next.indent.is_none()) {
        let indent = line[0].indent.unwrap_or(0);
        blocks.retain(|(outer, _)| *outer < indent);
        blocks.push((indent, line[0].text));
        let is_optional = blocks.iter().any(|(_, word)| CONDITIONS.contains(word));
        let import = |module, names| Import {
            module,
            names,
            is_optional,
        };
        for call in line.windows(4) {
            let is_dynamic = call[0].is("import_module") || call[0].is("__import__");
            if is_dynamic
                && call[2].kind == Kind::Text
                && call[3].is(")")
                && !call[2].text.contains('{')
            {
                imports.push(import(call[2].text.into(), Vec::new()));
            }
        }
        for statement in line.split(|token| token.is(";") || token.is(":")) {
            let Some(keyword) = statement.iter().position(|token| token.is("import")) else {
                continue;
            };
            let listed = statement[keyword + 1..].split(|token| token.is(","));
            let listed = listed.map(dotted_name).filter(|name| !name.is_empty());
            if keyword == 0 {
                imports.extend(listed.map(|module| import(module, Vec::new())));
            } else if statement[0].is("from") {
                imports.push(import(
                    dotted_name(&statement[1..keyword]),
                    listed.collect(),
                ));
            }
        }
    }
    imports
}

/// Reads `mcp.server` out of `mcp.server as sdk`.
fn dotted_name(tokens: &[Token]) -> String {
    let before_alias = tokens.iter().take_while(|token| !token.is("as"));
    let parts = before_alias.filter(|token| token.kind == Kind::Word || token.is("."));
    parts.map(|token| token.text).collect()
}

fn in_javascript(tokens: &[Token]) -> Vec<Import> {
    let mut imports = Vec::new();
    // For each open brace, whether it is in a `try`.
    let mut braces = vec![false];
    let mut is_only_for_types = false;
    for (index, token) in tokens.iter().enumerate() {
        let follows = |back: usize, text: &str| {
            let earlier = index.checked_sub(back);
            earlier.is_some_and(|earlier| tokens[earlier].is(text))
        };
        let is_in_try = braces.last() == Some(&true);
        if token.is("{") {
            braces.push(is_in_try || follows(1, "try"));
        } else if token.is("}") {
            braces.pop();
        }
        if follows(1, "import") || follows(1, "export") {
            is_only_for_types = token.is("type");
        }
        let is_static = (follows(1, "from") || follows(1, "import")) && !is_only_for_types;
        let is_call = follows(1, "(") && (follows(2, "require") || follows(2, "import"));
        let is_whole_argument = tokens.get(index + 1).is_some_and(|next| !next.is("+"));
        let is_import = is_static || (is_call && is_whole_argument && !follows(3, "."));
        // A name that starts with `#` is an alias from the program's own `package.json`.
        let is_plain = !token.text.contains("${") && !token.text.starts_with('#');
        if token.kind == Kind::Text && is_import && is_plain {
            imports.push(Import {
                module: token.text.into(),
                names: Vec::new(),
                is_optional: is_in_try,
            });
        }
    }
    imports
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The files that the first one leads to, and then its other imports. `?` marks an optional one.
    fn imports(files: &[(&'static str, &str)]) -> String {
        let by_path = files.iter().map(|(path, code)| (*path, code.as_bytes()));
        let found = Imports::of(files[0].0, &by_path.collect());
        let mut words: Vec<String> = found.files.iter().map(|path| path.to_string()).collect();
        for import in found.outside {
            let names: String = import.names.iter().map(|name| format!(":{name}")).collect();
            let mark = if import.is_optional { "?" } else { "" };
            words.push(format!("{}{names}{mark}", import.module));
        }
        words.join(" ")
    }

    #[test]
    fn python_imports_are_followed_and_words_that_only_look_like_one_are_not() {
        let main = "\u{feff}import os, mcp.server as sdk; from tools import add\r\n\
            try: import orjson\nexcept ImportError:\n    from json import (\n  dumps as d,\n  loads,\n)\n\
            def late():\n    '''\nimport prose\n'''\n    import numpy # import comment\n\
            print(\"ModuleNotFoundError: No module named 'fake'\")";
        let files = [
            ("abacus.py", main),
            ("tools/add.py", "from . import shared\nimport abacus"),
            ("tools/shared.py", "importlib.import_module('anyio')"),
            ("test_abacus.py", "import pytest"),
        ];
        assert_eq!(
            imports(&files),
            "abacus.py tools/add.py tools/shared.py anyio json:dumps:loads? mcp.server numpy orjson? os"
        );
    }

    #[test]
    fn node_imports_are_followed_and_those_of_types_are_not() {
        let main = "import type { A } from 'types';\nimport { z } from \"zod\"\nimport './lib/a.ts';\n\
            // import 'comment'\ntry { if (x) { await import('maybe') } } catch {}\n\
            const b = require('./b'), c = Buffer.from('text'), d = require('./' + name);\n\
            export { e } from './gone.js'";
        let files = [
            ("abacus.ts", main),
            ("lib/a.ts", "import fs from 'node:fs'; import '../b.js'"),
            ("b.js", ""),
        ];
        assert_eq!(
            imports(&files),
            "abacus.ts b.js lib/a.ts ./gone.js maybe? node:fs zod"
        );
    }
}
