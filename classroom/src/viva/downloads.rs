//! Finds each student's graded files again. The store has their digest, and not the files.

use super::students::Student;
use crate::grade::read_bundle;
use crate::intake::{Bundle, Download, StudentFiles, split_by_student};
use crate::store::{Store, files_by_student};
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

const EARLIER_IS_MISSING: &str = "Their mark is for an earlier attempt, but this sheet is on \
    their latest. To use the earlier one, name the download that has it with --download.";

pub struct Downloads(Vec<OpenDownload>);

struct OpenDownload {
    path: PathBuf,
    download: Download,
    /// Each student's files, under the id of their row.
    by_row: HashMap<String, StudentFiles>,
}

impl Downloads {
    /// Opens the `given` downloads, and those that the students were graded from if they are there.
    pub fn open(
        store: &Store,
        lesson: &Lesson,
        students: &[Student],
        given: &[PathBuf],
    ) -> Result<Downloads> {
        let graded = students.iter().map(|student| Path::new(&student.download));
        let graded: BTreeSet<&Path> = graded.collect();
        let mut all = Vec::new();
        for path in given {
            all.push(OpenDownload::new(store, lesson, path)?);
        }
        // One that has gone, or has been replaced, matters only if no other has the same files.
        let found = graded
            .iter()
            .map(|path| OpenDownload::new(store, lesson, path));
        all.extend(found.flatten());
        ensure!(
            !all.is_empty() || students.is_empty(),
            "the students' files are needed, and the download that was graded ({}) cannot be \
             opened. Say where it is now, with --download PATH",
            graded.last().map_or(Path::new(""), |path| path).display()
        );
        Ok(Downloads(all))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|open| open.path.as_path())
    }

    /// If their mark is for an earlier attempt that no download has, this notes that in `student`,
    /// and gives the latest.
    pub fn files_that_count(&self, student: &mut Student) -> Result<Bundle> {
        if let Some(earlier) = &student.earlier_work {
            match self.find(&student.row_id, earlier)? {
                Some(bundle) => return Ok(bundle),
                None => student.note = Some(EARLIER_IS_MISSING.into()),
            }
        }
        self.find(&student.row_id, &student.work)?.context(
            "the download no longer has the files that were graded. \
             Grade it again, or name the old download with --download",
        )
    }

    fn find(&self, row_id: &str, work: &str) -> Result<Option<Bundle>> {
        for open in &self.0 {
            if let Some(files) = open.by_row.get(row_id)
                && let Ok(bundle) = read_bundle(&open.download, files)?
                && bundle.fingerprint() == work
            {
                return Ok(Some(bundle));
            }
        }
        Ok(None)
    }
}

impl OpenDownload {
    fn new(store: &Store, lesson: &Lesson, path: &Path) -> Result<OpenDownload> {
        let (download, entries) = Download::open(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let uploads = split_by_student(&download, entries, &name, lesson);
        let listings = store.listings()?;
        let by_row = files_by_student(&listings, uploads)
            .into_iter()
            .filter_map(|(rows, files)| Some((rows.first()?.id.clone(), files)))
            .collect();
        Ok(OpenDownload {
            path: path.into(),
            download,
            by_row,
        })
    }
}
