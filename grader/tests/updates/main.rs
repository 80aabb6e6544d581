//! `check init` and `check update`: making a course, and bringing one up to date.

#[path = "../common/mod.rs"]
mod common;
mod init;
mod migration;
mod safety;
mod weekly;

use grader::package::Package;
use std::sync::LazyLock;

/// The student's edition, without the pictures and most of the source, which no test here builds.
/// An update takes a checksum of each file several times, so this makes the tests much faster.
static FOR_STUDENTS: LazyLock<Package> = LazyLock::new(|| {
    let mut package = Package::read(common::root()).unwrap().for_students();
    package.0.retain(|path, _| {
        let is_source = path.contains("/src/") && !path.starts_with("practical-work/");
        !path.starts_with("docs/images/") && (!is_source || path.ends_with("/lib.rs"))
    });
    package
});

/// A student's bundle of these lessons.
fn bundle(lessons: &[&str]) -> Package {
    let ids: Vec<String> = lessons.iter().map(|id| id.to_string()).collect();
    FOR_STUDENTS.clone().with_only(&ids).unwrap()
}
