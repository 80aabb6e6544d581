//! Paths inside the kit. They are text with `/` between the parts, on every system.

pub const COURSE_FILE: &str = "course.toml";

/// The file that describes the lesson with this id.
pub fn lesson_file(id: &str) -> String {
    format!("lessons/{id}/lesson.toml")
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// The folder of a file, or the one above if that is a package's `src`.
pub fn program_folder(path: &str) -> &str {
    let folder = folder_of(path);
    folder.strip_suffix("/src").unwrap_or(folder)
}

/// Follows `relative` from `folder`, and gives a path with no `.` or `..` in it.
pub fn resolve(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "." => {}
            ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
