//! Where things are: the course's files, the learner's files, and the caches.
//!
//! Every command starts by finding a [`Kit`], which is one copy of the course on the disk. Opening
//! it reads the lessons, and first migrates any files that are still in an earlier layout.

pub(crate) mod migrate;

use crate::course::{Course, Lesson};
use crate::standalone;
use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

/// Why nothing can be compiled in a folder that `mcp-lab init` made without `--all`.
pub const NO_RUST_LESSONS: &str = concat!(
    "this folder has only the lessons that need no Rust. To add the others, install Rust ",
    env!("CARGO_PKG_RUST_VERSION"),
    " or later from https://rustup.rs. Then run `check init . --all` in the course's folder, which keeps your work"
);

const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct Kit {
    /// The folder that holds `course.toml`.
    pub root: PathBuf,
    /// The folder that holds the learner's `notebooks` and `practical-work`: the root, unless
    /// `MCP_LAB_DESK` names another.
    pub work_folder: PathBuf,
    pub course: Course,
    /// From `--holdouts-dir`: laid out as `holdouts/` is, and looked in first.
    pub private_holdouts: Option<PathBuf>,
}

impl Kit {
    /// The kit around the current folder, or else the one this program was built from.
    pub fn find() -> Result<Kit> {
        Kit::at(&Kit::find_root()?)
    }

    /// The folder of that kit. An update needs no more, so it works on a course that can't be read.
    pub fn find_root() -> Result<PathBuf> {
        let here = env::current_dir().unwrap_or_default();
        // A program from `cargo install --git` was built in cargo's own checkout, which is no place to work.
        let built_from = Some(Kit::built_from()).filter(|root| {
            !root.join(".cargo-ok").exists() && standalone::installation().is_none()
        });
        let root = (here.ancestors().chain(built_from))
            .find(|folder| folder.join("course.toml").is_file() && Kit::has_folders(folder))
            .context("there is no course.toml in this folder or above it. Go into the course's folder, or make one with `check init FOLDER`")?;
        Ok(root.into())
    }

    /// Whether this looks like the top of a course, even if an update has left it with no `course.toml`.
    pub fn has_folders(folder: &Path) -> bool {
        Kit::has_rust_source(folder) || folder.join("lessons").is_dir()
    }

    /// Whether the course in `root` has the kit's own source, which the Rust lessons are built with.
    pub fn has_rust_source(root: &Path) -> bool {
        root.join("mcp_lab").is_dir()
    }

    pub fn built_from() -> &'static Path {
        let grader = Path::new(env!("CARGO_MANIFEST_DIR"));
        grader.parent().unwrap_or(grader)
    }

    pub fn at(root: &Path) -> Result<Kit> {
        let mut course = migrate::open_course(root)?;
        if let Some(installation) = standalone::installation()
            && !Kit::has_rust_source(root)
        {
            installation.note_rust_lessons(&mut course)?;
        }
        Ok(Kit {
            root: root.into(),
            work_folder: env::var_os("MCP_LAB_DESK").map_or(root.into(), PathBuf::from),
            course,
            private_holdouts: None,
        })
    }

    /// Reads files by their paths in the kit. See [`ReadFile`](crate::course::ReadFile).
    pub fn reader(&self) -> impl Fn(&str) -> Option<Vec<u8>> + Sync {
        |path| read_file(&self.root.join(path))
    }

    /// The folder above every build folder. It is hidden in a course that cargo has no part in.
    pub fn target_folder(&self) -> PathBuf {
        match Kit::has_rust_source(&self.root) {
            true => self.root.join("target"),
            false => self.root.join(".kit-cache"),
        }
    }

    /// A folder for things that can be built again.
    pub fn build_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.target_folder().join("mcp-lab").join(name);
        fs::create_dir_all(&folder).with_context(|| {
            let folder = folder.display();
            format!("cannot write to {folder}. Move the kit to a folder of your own")
        })?;
        Ok(folder)
    }

    /// An empty folder that is removed when dropped. It is not in `/tmp`, because some systems do
    /// not let programs run from there.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(TempDir::new_in(self.build_folder("scratch")?)?)
    }

    /// Removes the old folders in a build folder, such as those that killed graders left.
    pub(crate) fn sweep_old(&self, name: &str) -> Result<()> {
        for entry in fs::read_dir(self.build_folder(name)?)?.flatten() {
            let modified = entry.metadata().and_then(|about| about.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(())
    }

    /// The file of an exercise's visible cases.
    pub fn checks_file(&self, lesson: &Lesson, exercise: &str) -> PathBuf {
        self.root
            .join(format!("lessons/{}/checks/{exercise}.toml", lesson.id))
    }

    /// The folder of an exercise's known answers, which are `right` or `wrong`.
    pub fn known_answers(&self, lesson: &Lesson, exercise: &str, kind: &str) -> PathBuf {
        self.root
            .join(format!("holdouts/{}/{exercise}/{kind}", lesson.id))
    }

    /// A file that the student bundle leaves out, with an error that says so.
    pub fn facilitator_file(&self, path: &str) -> Result<PathBuf> {
        let file = self.root.join(path);
        anyhow::ensure!(
            file.exists(),
            "this needs {path}, which is not in this copy of the kit. \
             A facilitator's copy has solutions/ and holdouts/"
        );
        Ok(file)
    }
}

/// `None` for anything but a readable file. Reading a named pipe could wait for ever.
pub(crate) fn read_file(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

/// The user's cache folder for MCP Lab, shared by every copy of the kit.
pub fn cache_folder() -> Result<PathBuf> {
    if let Some(folder) = env::var_os("MCP_LAB_CACHE").filter(|folder| !folder.is_empty()) {
        return Ok(std::path::absolute(folder)?);
    }
    let folders = etcetera::choose_base_strategy();
    let folders = folders
        .context("your home folder cannot be found. Set MCP_LAB_CACHE to a folder of your own")?;
    Ok(folders.cache_dir().join("mcp-lab"))
}

/// Replaces `path` in one step, so that no reader sees half a file.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    write_atomically_with(path, |draft| Ok(fs::write(draft, contents)?))
}

/// The same, for a caller that writes in pieces or sets the file's permissions. `write_draft` must
/// create a file at the path that it is given. If it fails, `path` stays as it was.
pub fn write_atomically_with(
    path: &Path,
    write_draft: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let write = || {
        let folder = path.parent().context("a file needs a folder")?;
        fs::create_dir_all(folder)?;
        let staging = TempDir::new_in(folder)?;
        let draft = staging.path().join("draft");
        write_draft(&draft)?;
        anyhow::Ok(crate::os::rename(&draft, path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
