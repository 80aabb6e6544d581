//! Turns a learner's file into a module. The grader and the real programs both use this crate, so a
//! file builds in its program exactly when `check` can compile it.
//!
//! A program's build script calls [`LearnerFile::prepare`], and its `main.rs` calls [`module!`]. Most files are
//! compiled where they are. One that is UTF-16, or that lacks a `pub`, is compiled from a copy with
//! the same name and lines.

mod outside;
mod tokens;
mod visibility;

pub use visibility::{is_private, with_public};

use std::path::Path;
use std::{env, fs, io};

/// The `cfg` that tells [`module!`] to use the copy.
pub const FROM_COPY: &str = "from_copy";

/// The message that `check` and the program both give if the file depends on another file or crate.
pub const GRADED_ALONE: &str = "Your file is graded alone, with std, serde_json and mcp_lab. \
    Move the code that it needs into it, inside `mod name { … }` if you like";

/// Declares the file `NAME.rs` as a module, and imports its functions.
#[macro_export]
macro_rules! module {
    ($name:ident) => {
        #[cfg(not(from_copy))]
        #[allow(unused, reason = "an unwritten function uses nothing yet")]
        mod $name;
        #[cfg(from_copy)]
        include!(concat!(env!("OUT_DIR"), "/declare-copy.rs"));
        use self::$name::*;
    };
}

/// The graded file of a program.
pub struct LearnerFile<'a> {
    pub path: &'a Path,
    /// The exercises in it.
    pub functions: &'a [&'a str],
    /// The program's other modules and crates, which the grader doesn't have.
    pub neighbours: &'a [&'a str],
}

impl LearnerFile<'_> {
    /// Does all that the program's build script needs to do.
    pub fn prepare(&self) -> io::Result<()> {
        let shown = self.path.strip_prefix("../..").unwrap_or(self.path);
        println!("cargo::rerun-if-changed={}", self.path.display());
        let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
        if self.copy_if_needed(out.as_ref())? {
            println!("cargo::rustc-cfg={FROM_COPY}");
            println!(
                "cargo::warning=an error below may name a copy of your file. Edit {} itself",
                shown.display()
            );
        }
        if self.path.with_file_name("Cargo.toml").exists() {
            println!(
                "cargo::warning={} is not read. To use a crate, add it to crates/{}/Cargo.toml",
                shown.with_file_name("Cargo.toml").display(),
                env::var("CARGO_PKG_NAME").unwrap_or_default()
            );
        }
        Ok(())
    }

    /// Returns whether it made a copy in `out`. A file that can't be read is left to the compiler.
    pub fn copy_if_needed(&self, out: &Path) -> io::Result<bool> {
        let bytes = fs::read(self.path).unwrap_or_default();
        let text = decode(&bytes).unwrap_or_default();
        let name = self.path.file_stem().unwrap_or_default().display();
        let copy = with_public(&text, self.functions);
        let mut declaration = format!("#[allow(unused)] pub mod {name};");
        if let Some((other, line)) = outside::first_use(&text, self.neighbours) {
            let refusal = format!("{name}.rs, line {line}, uses `{other}`. {GRADED_ALONE}");
            declaration += &format!("\ncompile_error!({refusal:?});");
        } else if copy.is_empty() || copy.as_bytes() == bytes.strip_prefix(BOM).unwrap_or(&bytes) {
            return Ok(false);
        }
        fs::write(out.join(format!("{name}.rs")), copy)?;
        fs::write(out.join("declare-copy.rs"), declaration)?;
        Ok(true)
    }
}

const BOM: &[u8] = "\u{feff}".as_bytes();

/// Text from UTF-8 with or without a byte-order mark, or from the UTF-16 that Windows tools save.
///
/// `encoding_rs` does the same, but it would add seconds to a learner's first build.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (utf16, to_unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, rest @ ..] => (rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => (rest, u16::from_be_bytes),
        _ => return String::from_utf8(bytes.strip_prefix(BOM).unwrap_or(bytes).to_vec()).ok(),
    };
    let (pairs, []) = utf16.as_chunks() else {
        return None;
    };
    let units: Vec<u16> = pairs.iter().copied().map(to_unit).collect();
    String::from_utf16(&units).ok()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn each_encoding_gives_the_same_text_and_damaged_text_gives_none() {
        let text = "é 🦀";
        let with_mark = format!("\u{feff}{text}");
        let little: Vec<u8> = with_mark
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let big: Vec<u8> = with_mark
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect();
        for bytes in [text.as_bytes(), with_mark.as_bytes(), &little, &big] {
            assert_eq!(decode(bytes).as_deref(), Some(text));
            // Both cuts fall inside the last character.
            assert_eq!(decode(&bytes[..bytes.len() - 1]), None);
            assert_eq!(decode(&bytes[..bytes.len() - 2]), None);
        }
    }
}
