//! `.kit-files`: the checksum that each file had when it was installed.

use super::listing::{DATE, MANIFEST, entries};
use crate::text::{one_line, require_version};
use anyhow::{Context, Result, anyhow, ensure};
use std::collections::BTreeMap;
use std::path::Path;

const HEADER: &str = "mcp-lab files, version ";

/// The checksum of each file, by its path.
#[derive(Default)]
pub struct Manifest(pub BTreeMap<String, String>);

impl Manifest {
    pub fn read(folder: &Path) -> Result<Manifest> {
        let file = folder.join(MANIFEST);
        let text = std::fs::read_to_string(&file)
            .with_context(|| format!("cannot read {}", file.display()))?;
        let version = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix(HEADER)?.parse().ok())
            .filter(|_| text.ends_with('\n'))
            .with_context(|| format!("{} is damaged or cut short", file.display()))?;
        require_version(MANIFEST, version, 1)?;
        let mut manifest = Manifest::default();
        for (checksum, path) in entries(&text) {
            require_installable(path).with_context(|| format!("cannot use {}", file.display()))?;
            manifest.0.insert(path.into(), checksum.into());
        }
        Ok(manifest)
    }

    /// Reads the manifest of a course that people work in. It can't be downloaded again, so the
    /// error gives other advice.
    pub fn of_course(folder: &Path) -> Result<Manifest> {
        Manifest::read(folder).map_err(|cause| {
            anyhow!(
                "{cause:#}. Nothing was changed. Copy {MANIFEST} from the last bundle that this \
                 course was updated from. Or unpack the new bundle somewhere else, and copy your own files \
                 from notebooks/ and practical-work/ into it"
            )
        })
    }

    pub fn to_text(&self) -> String {
        let mut text = format!("{HEADER}1\n");
        // The date comes last, so that a list which was cut short at a line's end lacks it.
        let files = self.0.iter().filter(|(path, _)| *path != DATE);
        for (path, checksum) in files.chain(self.0.get_key_value(DATE)) {
            text += &format!("{checksum} {path}\n");
        }
        text
    }
}

/// A path comes from a file that was downloaded, so it must not lead out of the course's folder.
pub fn require_inside(path: &str) -> Result<()> {
    let is_plain = |part: &str| {
        !["", ".", ".."].contains(&part)
            && !part.contains(|c: char| c == '\\' || c == ':' || c.is_control())
    };
    ensure!(
        path.split('/').all(is_plain),
        "`{}` is not a path inside the course",
        one_line(path, 200)
    );
    Ok(())
}

/// A package must also not write over the records that git and the update itself keep in the course.
pub fn require_installable(path: &str) -> Result<()> {
    require_inside(path)?;
    let top = path.split('/').next().unwrap_or(path).to_lowercase();
    ensure!(
        ![".git", MANIFEST, super::transaction::FOLDER].contains(&top.as_str()),
        "`{path}` is not a path that an update may write to"
    );
    Ok(())
}
