//! Models of how Canvas and Moodle hand out the files of an uploaded ZIP. They follow the rules in
//! each one's source code, and share no code with `classroom`. Neither is the real LMS.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

/// What each user can read, by their id.
pub type Received = BTreeMap<u64, Vec<String>>;

pub fn unzipped(bytes: Vec<u8>) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let count = zip.len();
    let entry = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).unwrap();
        (file.name().unwrap().to_string(), contents)
    };
    (0..count).map(entry).collect()
}

/// A student's latest attempt at one of Canvas's assignments.
pub struct CanvasSubmission {
    pub user: u64,
    pub anonymous_id: &'static str,
    pub file_id: u64,
    pub file_name: &'static str,
    /// The other members of their group in Canvas.
    pub partners: Vec<u64>,
}

/// Panics if Canvas would ignore a file, or if a student could not open what they get.
pub fn upload_to_canvas(zip: Vec<u8>, submissions: &[CanvasSubmission]) -> Received {
    let mut received = Received::new();
    for (path, contents) in unzipped(zip) {
        let name = path.rsplit('/').next().unwrap();
        let parts: Vec<&str> = name.split('_').filter(|part| *part != "LATE").collect();
        let numbers: Vec<u64> = parts.iter().flat_map(|part| part.parse()).collect();
        assert!(!parts.last().unwrap().starts_with("link") && !name.starts_with("._"));
        let is_meant = |one: &&CanvasSubmission| match parts[..] {
            ["anon", id, file, ..] => one.anonymous_id == id && file.parse() == Ok(one.file_id),
            _ => numbers.starts_with(&[one.user, one.file_id]),
        };
        let submission = submissions.iter().find(is_meant).expect(name);
        // The student sees the file under the name of the one that they handed in.
        let page = match submission.file_name.rsplit('.').next() {
            Some("zip") => String::from_utf8(unzipped(contents).remove(0).1).unwrap(),
            Some("ipynb") => {
                let notebook: serde_json::Value = serde_json::from_slice(&contents).unwrap();
                let output = &notebook["cells"][0]["outputs"][0]["data"]["text/html"];
                output.as_str().unwrap().into()
            }
            _ => String::from_utf8(contents).unwrap(),
        };
        for user in submission.partners.iter().chain([&submission.user]) {
            received.entry(*user).or_default().push(page.clone());
        }
    }
    received
}

/// `users` has the users whom each number stands for. In an assignment for groups, newer versions of
/// Moodle go by the groups' numbers, and older ones by the participants'.
pub fn upload_to_moodle(zip: Vec<u8>, users: &BTreeMap<u64, Vec<u64>>) -> Received {
    let mut received = Received::new();
    for (path, contents) in unzipped(zip) {
        assert!(!path.rsplit('/').next().unwrap().starts_with(['.', '~']));
        let meant =
            path.split('/')
                .find_map(|part| match part.splitn(5, '_').collect::<Vec<_>>()[..] {
                    [_, number, "assignsubmission", "file", _] => users.get(&number.parse().ok()?),
                    _ => None,
                });
        for user in meant.into_iter().flatten() {
            let page = String::from_utf8(contents.clone()).unwrap();
            received.entry(*user).or_default().push(page);
        }
    }
    received
}
