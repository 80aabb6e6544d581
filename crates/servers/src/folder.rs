//! Reads files in one folder, and refuses any path that leads outside it.

use anyhow::{Context, Result, anyhow, ensure};
use cap_std::fs::Dir;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

pub const MAX_FILE_BYTES: u64 = 1024 * 1024;
pub const MAX_LISTED_NAMES: usize = 10_000;

/// An open folder. `cap-std` checks that a path stays inside it in the same step that opens the
/// file. With a separate check, someone could replace the file with a link between the two.
pub struct Folder(Dir);

impl Folder {
    pub fn open(path: &Path) -> Result<Folder> {
        let folder = Dir::open_ambient_dir(path, cap_std::ambient_authority());
        let problem = || format!("cannot open the folder {}. Check its path", path.display());
        Ok(Folder(folder.with_context(problem)?))
    }

    pub fn read(&self, path: &str) -> Result<String> {
        let explain = |error| explain(path, error);
        // Check the type first, because opening a named pipe would wait for ever.
        ensure!(
            self.0.metadata(path).map_err(explain)?.is_file(),
            "{path} is not a file"
        );
        let mut bytes = Vec::new();
        let file = self.0.open(path).map_err(explain)?;
        file.take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(explain)?;
        ensure!(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            "{path} is over the limit of {MAX_FILE_BYTES} bytes"
        );
        decode(&bytes).with_context(|| format!("{path} is not text. Save it as UTF-8"))
    }

    /// The names at the top of the folder, sorted. A folder's name ends with `/`.
    pub fn list(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.0.entries()? {
            ensure!(
                names.len() < MAX_LISTED_NAMES,
                "the folder has over {MAX_LISTED_NAMES} entries. Ask for a file by name"
            );
            let entry = entry?;
            let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
            names.push(format!("{}{slash}", entry.file_name().display()));
        }
        names.sort();
        Ok(names)
    }
}

/// Decodes text as UTF-8, or as UTF-16 if it starts with that encoding's byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    (!had_errors).then(|| text.into())
}

fn explain(path: &str, error: io::Error) -> anyhow::Error {
    match (error.kind(), error.raw_os_error()) {
        (ErrorKind::NotFound, _) => anyhow!("there is no file called {path}"),
        // An error with no code from the operating system is a refusal by `cap-std`.
        (ErrorKind::PermissionDenied, None) => {
            anyhow!("{path} leads outside the folder. Give a path inside it")
        }
        _ => anyhow!("cannot read {path}: {error}"),
    }
}
