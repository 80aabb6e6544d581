//! Reads one student's files into memory and opens their archives, within fixed limits.

use super::download::{Content, Download, Entry, TopLevel, entries_of, read_up_to};
use super::layout::StudentFiles;
use super::names::plain_name;
use crate::identity::count_lms_students;
use crate::interpreters::Runtime;
use anyhow::{Result, ensure};
use grader::Kit;
use grader::course::{Lesson, file_name, program_folder};
use grader::language::Language;
use grader::text::{checksum, one_line};
use std::io::Cursor;
use zip::ZipArchive;

const MAX_MEGABYTES: u64 = 64;
/// A ZIP may hold a whole `target` folder, which is never unpacked.
const MAX_ZIP_MEGABYTES: u64 = 512;
const MAX_FILES: usize = 5_000;
const MAX_DAMAGED: usize = 10;
const MAX_ARCHIVE_DEPTH: usize = 3;

pub struct File {
    /// An archive counts as a folder: `hand-in-a.zip/unit-a.ipynb`.
    pub path: String,
    pub bytes: Vec<u8>,
    /// Canvas's file id, or 0.
    pub upload: u64,
    /// The file's time in seconds since 1970, or 0.
    pub modified: u64,
}

impl File {
    /// The language that its name shows, whatever an LMS or an editor has added to that.
    pub fn language(&self) -> Option<Language> {
        Language::of_file(plain_name(file_name(&self.path)))
    }

    pub fn runtime(&self) -> Option<Runtime> {
        Runtime::of(self.language()?)
    }

    /// For `a/b/c.rs`, this gives `a/b/c.rs`, `b/c.rs` and `c.rs`. If the student zipped the whole
    /// kit inside some folder, one of these is the file's path in the kit.
    pub(super) fn path_endings(&self) -> impl Iterator<Item = &str> {
        let starts = self.path.match_indices('/').map(|(slash, _)| slash + 1);
        let endings = [0]
            .into_iter()
            .chain(starts)
            .map(|start| &self.path[start..]);
        endings.filter(|path| !path.starts_with('/'))
    }
}

/// All the files that one student sent.
#[derive(Default)]
pub struct Bundle {
    pub files: Vec<File>,
    /// Entries that we would not open, each with the reason.
    pub refused: Vec<String>,
    /// Entries that we could not open, each with the reason.
    pub damaged: Vec<String>,
    bytes_read: u64,
    zip_bytes_read: u64,
    entries_seen: usize,
}

impl Bundle {
    /// Fails if the files are over a limit. A file that can't be read is listed in `damaged`.
    pub fn read(download: &Download, files: &StudentFiles) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        for (upload, entry) in &files.entries {
            bundle.add("", entry, *upload, 0, &mut |limit| {
                download.read(&entry.content, limit)
            })?;
        }
        bundle
            .files
            .sort_by(|a, b| (&a.path, a.upload).cmp(&(&b.path, b.upload)));
        bundle.refused.sort();
        bundle.damaged.sort();
        Ok(bundle)
    }

    /// What a student who changed nothing would hand in. A program that is a stretch task starts
    /// from the lesson's finished functions.
    pub fn of_starter(kit: &Kit, lesson: &Lesson) -> Bundle {
        let whole = kit.course.lesson(&lesson.id).unwrap_or(lesson);
        let is_built_on = lesson.package().is_some() && whole.package().is_none();
        let file = |(_, copy): (String, String)| {
            if is_built_on && copy == whole.work {
                (kit.reader()(&whole.worked), copy)
            } else {
                (kit.starter(lesson, &copy).ok(), copy)
            }
        };
        Bundle::of_kit_files(lesson.sources_and_copies().into_iter().map(file))
    }

    /// What a student would hand in who had written the reference answers.
    pub fn of_reference(kit: &Kit, lesson: &Lesson) -> Bundle {
        let file = |(source, copy): (String, String)| (kit.reader()(&source), copy);
        Bundle::of_kit_files(lesson.sources_and_copies().into_iter().map(file))
    }

    /// The untouched files of one of the lesson's other languages.
    pub fn of_starter_in(kit: &Kit, lesson: &Lesson, language: Language) -> Bundle {
        let file = |path: String| (kit.starter(lesson, &path).ok(), path);
        Bundle::of_kit_files(lesson.files_in(language).into_iter().map(file))
    }

    /// The reference answer in one of the lesson's other languages.
    pub fn of_reference_in(kit: &Kit, lesson: &Lesson, language: Language) -> Bundle {
        let folder = program_folder(&lesson.worked);
        let file = |path: String| {
            (
                kit.reader()(&format!("{folder}/{}", file_name(&path))),
                path,
            )
        };
        Bundle::of_kit_files(lesson.files_in(language).into_iter().map(file))
    }

    /// Each item is the contents of a file, if the kit has it, and the path that a student would have it at.
    fn of_kit_files(files: impl Iterator<Item = (Option<Vec<u8>>, String)>) -> Bundle {
        let read = |(bytes, path): (Option<Vec<u8>>, String)| {
            Some(File {
                bytes: bytes?,
                path,
                upload: 0,
                modified: 0,
            })
        };
        Bundle {
            files: files.filter_map(read).collect(),
            ..Bundle::default()
        }
    }

    /// Adds one entry, or all that is in it if it is a ZIP. `within` is the path of the archive that
    /// holds it, and `read` returns its bytes up to a limit.
    fn add(
        &mut self,
        within: &str,
        entry: &Entry,
        upload: u64,
        depth: usize,
        read: &mut dyn FnMut(u64) -> Result<Vec<u8>>,
    ) -> Result<()> {
        self.entries_seen += 1;
        ensure!(
            self.entries_seen <= MAX_FILES,
            "it has over {MAX_FILES} files"
        );
        let path = format!("{within}{}", entry.path.join("/").trim_start_matches('/'));
        let about = |what: &str| format!("{}: {what}", one_line(&path, 150));
        let room = if path.to_lowercase().ends_with(".zip") {
            (MAX_ZIP_MEGABYTES << 20) - self.zip_bytes_read
        } else {
            (MAX_MEGABYTES << 20) - self.bytes_read
        };
        let bytes = match &entry.content {
            Content::Folder => return Ok(()),
            Content::Refused(why) => {
                self.refused.push(about(why));
                return Ok(());
            }
            Content::File(_) | Content::Zipped(_) => read(room),
        };
        match &bytes {
            // A ZIP under another name was read only as far as the smaller limit.
            Ok(bytes) if is_zip(bytes) && bytes.len() as u64 <= room => {
                self.zip_bytes_read += bytes.len() as u64
            }
            Ok(bytes) => self.bytes_read += bytes.len() as u64,
            Err(_) => {}
        }
        ensure!(
            self.zip_bytes_read <= MAX_ZIP_MEGABYTES << 20,
            "its ZIPs come to over {MAX_ZIP_MEGABYTES} MB"
        );
        ensure!(
            self.bytes_read <= MAX_MEGABYTES << 20,
            "it unpacks to over {MAX_MEGABYTES} MB"
        );
        // A damaged file counts towards no limit on size, and yet it takes time to read.
        ensure!(
            self.damaged.len() <= MAX_DAMAGED,
            "it has over {MAX_DAMAGED} damaged files"
        );
        match bytes {
            Err(error) => self
                .damaged
                .push(about(&format!("it cannot be read ({error})"))),
            Ok(bytes) if is_zip(&bytes) => {
                ensure!(
                    depth < MAX_ARCHIVE_DEPTH,
                    "it has ZIPs nested over {MAX_ARCHIVE_DEPTH} deep"
                );
                match ZipArchive::new(Cursor::new(bytes)) {
                    Ok(archive) => {
                        let first = self.files.len();
                        self.add_archive(&format!("{path}/"), archive, upload, depth + 1)?;
                        // A hand-in's files have no times of their own.
                        for file in self.files[first..].iter_mut().filter(|f| f.modified == 0) {
                            file.modified = entry.modified;
                        }
                    }
                    Err(_) => self.damaged.push(about("the ZIP is damaged or cut short")),
                }
            }
            Ok(bytes) => self.files.push(File {
                path,
                bytes,
                upload,
                modified: entry.modified,
            }),
        }
        Ok(())
    }

    fn add_archive(
        &mut self,
        within: &str,
        mut archive: ZipArchive<Cursor<Vec<u8>>>,
        upload: u64,
        depth: usize,
    ) -> Result<()> {
        let entries = entries_of(&mut archive, TopLevel::OneStudentsFiles)?;
        ensure!(
            entries.len() <= MAX_FILES,
            "it has over {MAX_FILES} entries"
        );
        let names = entries.iter().flat_map(|entry| &entry.path);
        let names: Vec<&str> = names.map(String::as_str).collect();
        ensure!(
            count_lms_students(&names) < 2,
            "it looks like a whole class's download. Give that ZIP itself as PATH"
        );
        for entry in &entries {
            self.add(
                within,
                entry,
                upload,
                depth,
                &mut |limit| match entry.content {
                    Content::Zipped(index) => read_up_to(archive.by_index(index)?, limit),
                    _ => Ok(Vec::new()),
                },
            )?;
        }
        Ok(())
    }

    pub fn file(&self, path: &str, upload: u64) -> Option<&File> {
        self.files
            .iter()
            .find(|file| file.path == path && file.upload == upload)
    }

    /// A digest of the files' contents. Their names and times are left out, since a new download
    /// changes those for the same work.
    pub fn fingerprint(&self) -> String {
        self.fingerprint_of(|_| true)
    }

    /// The fingerprint that the bundle would have with only the `wanted` files.
    pub fn fingerprint_of(&self, wanted: impl Fn(&File) -> bool) -> String {
        let files = self.files.iter().filter(|file| wanted(file));
        let mut sums: Vec<String> = files.map(|file| checksum(&file.bytes)).collect();
        sums.sort();
        checksum(format!(
            "{sums:?} {} {}",
            self.refused.len(),
            self.damaged.len()
        ))
    }
}

fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}
