//! Writes a report to a file, and never over a file of another kind.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;

pub struct Format {
    /// The option that asks for a report in this format.
    pub option: &'static str,
    /// How each such report begins.
    pub start: &'static str,
}

impl Format {
    pub fn require_replaceable(&self, path: &Path) -> Result<()> {
        let name = path.display();
        let old = match path.is_file() {
            true => fs::read(path).with_context(|| format!("cannot read {name}"))?,
            false => Vec::new(),
        };
        ensure!(
            !path.is_dir() && (old.is_empty() || old.starts_with(self.start.as_bytes())),
            "{name} is not an earlier report, and was left as it is. Give {} another name",
            self.option
        );
        Ok(())
    }

    pub fn write(&self, path: &Path, body: &str) -> Result<()> {
        self.require_replaceable(path)?;
        fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| fs::write(path, format!("{}{body}", self.start)))
            .with_context(|| {
                format!(
                    "cannot write {}. Give {} another name",
                    path.display(),
                    self.option
                )
            })
    }
}
