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
    /// An unpacked archive, in which every file must be as it was packed.
    pub fn verified(root: &Path, course: &Path) -> Result<Bundle> {
        let manifest = Manifest::read(root)?;
        let bundle = Bundle::with_every_file_of(&manifest, root)?;
        // Someone may have worked in the bundle's folder. Their files give way to the starters,
        // and cargo rewrites its lock file by itself.
        let twins = bundle.package.stored_copies();
        for (path, listed) in &manifest.0 {
            if !twins.contains_key(path) && path != "Cargo.lock" {
                ensure!(
                    checksum(fs::read(root.join(path))?) == *listed,
                    "its {path} is damaged or was edited"
                );
            }
        }
        // An update removes what the manifest leaves out, so a shortened manifest must be caught.
        // A fault in the course's own manifest is no fault of the bundle, and is named later.
        let installed = Manifest::read(course).unwrap_or_default();
        for path in installed.0.keys().map(String::as_str).chain([DATE]) {
            ensure!(
                manifest.0.contains_key(path) || !root.join(path).is_file(),
                "its {MANIFEST} leaves out {path}"
            );
        }
        Ok(bundle)
    }

    /// A checkout, or a copy of the kit that its owner may have edited but that lacks no file.
    pub fn whole(root: &Path) -> Result<Bundle> {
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
