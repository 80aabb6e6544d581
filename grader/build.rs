//! Packs the kit into a release build of `check`, so that `cargo install` needs no checkout.
//!
//! A debug build is run from its checkout, and shouldn't be rebuilt whenever any file changes.

#[path = "src/package/listing.rs"]
mod listing;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/package/listing.rs");
    let out = PathBuf::from(env::var("OUT_DIR").expect("cargo sets this"));
    let files = files();
    let mut entries = String::new();
    let is_undated = !files.is_empty() && files.iter().all(|(path, _)| path != listing::DATE);
    if is_undated && let Some(date) = listing::date_file_of_checkout(Path::new("..")) {
        entries += &format!("({:?}, &{date:?}),\n", listing::DATE);
    }
    for (path, source) in files {
        println!("cargo::rerun-if-changed={}", source.display());
        entries += &format!("({path:?}, include_bytes!({source:?})),\n");
    }
    fs::write(out.join("packed.rs"), format!("&[{entries}]")).expect("a writable target folder");
}

/// Each file's path in the kit, and where it is now.
fn files() -> Vec<(String, PathBuf)> {
    let grader = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = grader.join("..");
    let carried = grader.join(listing::CARRIED);
    if let Ok(paths) = fs::read_to_string(carried.join("paths")) {
        let numbered = paths.lines().zip(0_usize..);
        return numbered
            .map(|(path, number)| (path.into(), carried.join(number.to_string())))
            .collect();
    }
    let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
    let paths = is_release.then(|| listing::listing(&root).unwrap_or_default());
    let paths = paths.into_iter().flatten();
    paths
        .filter(|path| listing::is_carried(path))
        .map(|path| (path.clone(), root.join(path)))
        .collect()
}
