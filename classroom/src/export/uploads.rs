//! Writes the ZIP of feedback that the LMS takes back for each lesson, and lists the students whom
//! it can't reach. `classroom export` and `classroom gradebook` differ only in the pages they put in.

use crate::identity::{ReaderFinder, Readers, Roster};
use crate::lms::feedback_zip::{self, Lms};
use crate::marks::Marking;
use crate::store::{Listing, Store};
use crate::terminal::list;
use crate::{private_file, sheet};
use anyhow::{Context, Result};
use grader::records::attempt::listing;
use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::Path;
use zip::ZipWriter;

const BY_HAND: &str = "send-by-hand.csv";

/// For the id of each submission's row, who gets the page that is in the ZIP, or why it has none.
pub type Deliveries = HashMap<String, Result<Readers, &'static str>>;

/// The ZIPs that one run of a command writes in `folder`.
pub struct Uploads<'a> {
    folder: &'a Path,
    /// A line for each ZIP, which says where to upload it.
    written: Vec<String>,
    /// The rows of `send-by-hand.csv`.
    left_out: Vec<Vec<String>>,
}

impl<'a> Uploads<'a> {
    /// Removes the ZIPs of earlier runs. Call it before any page is written, so that no failure can
    /// leave old marks ready to upload.
    pub fn start(folder: &'a Path) -> Result<Uploads<'a>> {
        for path in listing(folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_zip = |lms: &Lms| name.starts_with("feedback-") && name.ends_with(&ending(*lms));
            if name == BY_HAND || Lms::ALL.iter().any(is_zip) {
                std::fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(Uploads {
            folder,
            written: Vec::new(),
            left_out: Vec::new(),
        })
    }

    /// Writes one lesson's ZIP, with the page that `page_for` gives for each submission. Returns
    /// `None` if no LMS named the work. `gradebook` is the file given to `export`, if any.
    pub fn write_zip(
        &mut self,
        store: &Store,
        marking: &Marking,
        gradebook: Option<&Roster>,
        page_for: impl Fn(&Listing, Readers) -> Result<String>,
    ) -> Result<Option<Deliveries>> {
        let mut class = store.listings()?;
        class.retain(|listing| !marking.roster.is_test_student(&listing.student));
        let count = |lms: &Lms| class.iter().filter(|one| lms.named(&one.student)).count();
        let Some(lms) = Lms::ALL
            .into_iter()
            .max_by_key(count)
            .filter(|lms| count(lms) > 0)
        else {
            return Ok(None);
        };
        let lesson = &store.rules.lesson;
        let times = store.rules.times.as_deref().map(Roster::read).transpose()?;
        let mut lists = [gradebook, times.as_ref(), Some(&*marking.roster)]
            .into_iter()
            .flatten();
        let worksheet = lists.find(|list| list.book.worksheet().is_some());
        let finder = ReaderFinder::new(
            &store.scheme,
            lesson,
            &marking.roster,
            &marking.owners,
            worksheet,
            &class,
        );
        let mut deliveries = Deliveries::new();
        let mut entries = Vec::new();
        for listing in &class {
            let delivery = lms.entry_name(&listing.student, lesson).and_then(|name| {
                let readers = finder.find(listing)?;
                entries.push((name, listing, readers));
                Ok(readers)
            });
            deliveries.insert(listing.id.clone(), delivery);
        }
        if entries.is_empty() {
            return Ok(Some(deliveries));
        }
        let path = self
            .folder
            .join(format!("feedback-{lesson}{}", ending(lms)));
        private_file::write_with(&path, |file| {
            let mut zip = ZipWriter::new(BufWriter::new(file));
            for (name, listing, readers) in &entries {
                let contents =
                    lms.entry_contents(&listing.student, page_for(listing, *readers)?)?;
                feedback_zip::add(&mut zip, name, &contents)?;
            }
            Ok(zip.finish()?.flush()?)
        })?;
        self.written.push(format!(
            "{} has pages for {} of {} submissions. In {}, choose “{}”.",
            path.display(),
            entries.len(),
            class.len(),
            lms.name(),
            lms.upload_command()
        ));
        Ok(Some(deliveries))
    }

    /// Lists a student who won't get their `page`, which is in `feedback/`, from this lesson's ZIP.
    pub fn leave_out(&mut self, lesson: &str, student: &str, page: &str, reason: &str) {
        let page = format!("feedback/{page}");
        let cells = [lesson, student, &page, reason, "1"];
        self.left_out.push(cells.map(String::from).to_vec());
    }

    pub fn finish(self) -> Result<()> {
        list(
            "To return the feedback, upload a lesson's ZIP on the page of that lesson's assignment:",
            &self.written,
        );
        if self.left_out.is_empty() {
            return Ok(());
        }
        let counts: Vec<String> = self
            .left_out
            .chunk_by(|one, other| one[0] == other[0])
            .map(|rows| format!("{} for lesson {}", rows.len(), rows[0][0]))
            .collect();
        let path = self.folder.join(BY_HAND);
        let header = ["lesson", "student", "page", "reason", "version"];
        sheet::write_table(&path, &header, self.left_out)?;
        let heading = format!(
            "A ZIP can't bring some students their page. {} names them, and says why:",
            path.display()
        );
        list(&heading, &counts);
        Ok(())
    }
}

fn ending(lms: Lms) -> String {
    format!("-for-{}.zip", lms.name().to_lowercase())
}
