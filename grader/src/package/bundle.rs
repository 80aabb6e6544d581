//! Reads the files that an update comes from, and refuses them unless they are whole.

use super::files::Package;
use super::listing::{DATE, MANIFEST};
use super::manifest::Manifest;
use crate::text::checksum;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// The folder of an offline bundle's crates, kernel and wheels. The manifest doesn't list them.
pub const OFFLINE: &str = "offline";

pub struct Bundle {
    pub package: Package,
    pub offline: Option<PathBuf>,
}

impl Bundle {
    /// Reads an unpacked archive, in which every file must be as it was packed.
    pub fn verified(root: &Path, course: &Path) -> Result<Bundle> {
        let manifest = Manifest::read(root)?;
        let bundle = Bundle::with_every_file_of(&manifest, root)?;
        // Someone may have worked in the bundle's folder. Their files give way to the starters,
        // and cargo rewrites its lock file by itself.
        let editable = bundle.package.stored_copies();
        for (path, listed) in &manifest.0 {
            if !editable.contains_key(path) && path != "Cargo.lock" {
                ensure!(
                    checksum(fs::read(root.join(path))?) == *listed,
                    "its {path} is damaged or was edited"
                );
            }
        }
        // An update removes what the manifest leaves out, so a shortened manifest must be caught.
        // If the course's own manifest is damaged, the update itself reports that later.
        let installed = Manifest::read(course).unwrap_or_default();
        for path in installed.0.keys().map(String::as_str).chain([DATE]) {
            ensure!(
                manifest.0.contains_key(path) || !root.join(path).is_file(),
                "its {MANIFEST} leaves out {path}"
            );
        }
        Ok(bundle)
    }

    /// Reads a checkout, or a copy of the kit that its owner may have edited. It must lack no file.
    pub fn unverified(root: &Path) -> Result<Bundle> {
        let mut listed = Manifest::default();
        if root.join(MANIFEST).exists() {
            listed = Manifest::read(root)?;
        }
        Bundle::with_every_file_of(&listed, root)
    }

    fn with_every_file_of(listed: &Manifest, root: &Path) -> Result<Bundle> {
        let package = Package::read(root)?;
        let is_missing = |path: &&String| !package.0.contains_key(*path);
        let missing: Vec<&String> = listed.0.keys().filter(is_missing).collect();
        if let Some(first) = missing.first() {
            bail!("it lacks {} of its files, such as {first}", missing.len());
        }
        let offline = offline_folder(root, &package)?;
        Ok(Bundle { package, offline })
    }
}

/// The last file in an offline archive is a second copy of its date, which shows that the
/// unpacking reached the end.
fn offline_folder(root: &Path, package: &Package) -> Result<Option<PathBuf>> {
    let settings = package.text(".cargo/config.toml");
    if !settings.contains(&format!("{OFFLINE}/vendor")) {
        return Ok(None);
    }
    let folder = root.join(OFFLINE);
    let last_file = fs::read(folder.join(DATE)).ok();
    let is_whole = folder.is_dir() && last_file.as_ref() == package.0.get(DATE);
    is_whole
        .then_some(Some(folder))
        .with_context(|| format!("its {OFFLINE}/ folder is missing or cut short"))
}
