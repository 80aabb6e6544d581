//! Packs the kit into a release build of `check`, so that `cargo install` needs no checkout.
//!
//! A debug build is run from its checkout, and shouldn't be rebuilt whenever any file changes.

#[path = "src/package/listing.rs"]
mod listing;

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/package/listing.rs");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut entries = String::new();
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        for path in listing::listing(&root).unwrap_or_default() {
            // Anyone can read a program's strings. Files that people edit come from their twins.
            let is_notebook = path.ends_with(".ipynb") && path.matches('/').count() == 1;
            if path.starts_with("holdouts/") || path.starts_with("practical-work/") || is_notebook {
                continue;
            }
            let source = root.join(&path);
            println!("cargo::rerun-if-changed={}", source.display());
            entries += &format!("({path:?}, include_bytes!({source:?})),\n");
        }
    }
    let out = env::var("OUT_DIR").expect("cargo sets this");
    fs::write(Path::new(&out).join("packed.rs"), format!("&[{entries}]"))
        .expect("a writable target folder");
}
