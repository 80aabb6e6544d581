//! Lints all Python, JavaScript and TypeScript with ruff and eslint, and checks types with mypy and tsc.
//!
//! Tests need no type annotations, so the type checkers leave them out.

use crate::{root, source_files};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

const NODE_TOOLS: [&str; 6] = [
    "@eslint/js@9.39.1",
    "@types/node@22.18.0",
    "eslint@9.39.1",
    "globals@16.5.0",
    "typescript@5.9.3",
    "typescript-eslint@8.46.4",
];

/// This is written into the tools' folder, because its imports are resolved from there.
const ESLINT_CONFIG: &str = "import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';
export default [
  js.configs.recommended,
  ...ts.configs.recommended.map((config) => ({ ...config, files: ['**/*.ts'] })),
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
";

pub fn check() -> Result<()> {
    let (python, python_source) = files_with_extension(&["py"])?;
    let module = |arguments: &[&str], files: &[PathBuf]| {
        run(testkit::python()?.arg("-m").args(arguments), files)
    };
    module(&["ruff", "check", "--no-cache"], &python)?;
    module(&["ruff", "format", "--check", "--no-cache"], &python)?;
    // Starters and worked answers share their names, and import the files beside them. So mypy
    // takes each of their folders alone.
    let is_a_lessons =
        |file: &PathBuf| file.starts_with("lessons") || file.starts_with("solutions");
    let (mut lessons, others): (Vec<_>, Vec<_>) = python_source.into_iter().partition(is_a_lessons);
    let mypy = [
        "mypy",
        "--strict",
        "--ignore-missing-imports",
        "--cache-dir=target/mypy",
    ];
    lessons.sort_by_key(|file| file.parent().map(Path::to_owned));
    for folder in lessons.chunk_by(|one, next| one.parent() == next.parent()) {
        module(&mypy, folder)?;
    }
    module(&mypy, &others)?;

    let (javascript, javascript_source) = files_with_extension(&["cjs", "js", "mjs"])?;
    let (typescript, typescript_source) = files_with_extension(&["ts"])?;
    let tools = testkit::node_modules_with(&NODE_TOOLS)?;
    let config = tools.with_file_name("eslint.config.mjs");
    std::fs::write(&config, ESLINT_CONFIG)?;
    run(
        Command::new(tools.join(".bin/eslint"))
            .arg("--config")
            .arg(config),
        &[javascript, typescript].concat(),
    )?;
    // The scripts of the pages end in `.js`, and the others run on Node.
    let (javascript_source, node_scripts): (Vec<_>, Vec<_>) = javascript_source
        .into_iter()
        .partition(|file| file.extension().is_some_and(|own| own == "js"));
    let strict = [
        "--allowJs",
        "--checkJs",
        "--strict",
        "--noEmit",
        "--target",
        "es2022",
        "--moduleDetection",
        "force",
    ];
    run(
        Command::new(tools.join(".bin/tsc")).args(strict),
        &javascript_source,
    )?;
    // The last two options allow only what Node can run by removing the types.
    let for_node = "--strict --noEmit --skipLibCheck --target es2022 --module nodenext --types node \
        --allowJs --checkJs --moduleDetection force --allowImportingTsExtensions \
        --erasableSyntaxOnly --verbatimModuleSyntax";
    let mut tsc = Command::new(tools.join(".bin/tsc"));
    tsc.args(for_node.split_whitespace());
    run(
        tsc.arg("--typeRoots").arg(tools.join("@types")),
        &[typescript_source, node_scripts].concat(),
    )
}

fn run(tool: &mut Command, files: &[PathBuf]) -> Result<()> {
    testkit::run(tool.args(files).current_dir(root()))
}

/// Returns every file with one of these extensions, and then those of them that are not tests.
fn files_with_extension(extensions: &[&str]) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut all = source_files(root())?;
    all.retain(|file| {
        !file.starts_with("practical-work")
            && extensions
                .iter()
                .any(|e| file.extension().is_some_and(|own| own == *e))
    });
    let is_test = |file: &Path| file.iter().any(|part| part == "tests");
    let source = all.iter().filter(|file| !is_test(file)).cloned().collect();
    Ok((all, source))
}
