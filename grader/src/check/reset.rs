//! `check reset`: copies the learner's files to a backup, and then restores the starters.

use crate::files::{read, stray_manifest};
use anyhow::{Context, Result, anyhow, ensure};
use grader::Kit;
use grader::course::{Lesson, file_name};
use grader::kit::write_atomically;
use grader::language::{Language, Start};
use grader::package::BACKUPS;
use grader::records::attempt::new_numbered_folder;
use grader::text::with_slashes;
use std::fs;
use std::path::Path;

/// `what` is a lesson, or one of a lesson's files.
pub fn run(kit: &Kit, what: &str) -> Result<String> {
    let what = &with_slashes(Path::new(what));
    let (lesson, paths) = files_to_reset(kit, what)?;
    let stray = stray_manifest(kit, lesson);
    let mut changed = Vec::new();
    for path in paths {
        let starter = (Some(&path) != stray.as_ref())
            .then(|| kit.starter(lesson, &path))
            .transpose()
            .context("nothing was changed")?;
        let work = read(&kit.work_folder.join(&path)).ok();
        if work != starter {
            changed.push((path, starter, work));
        }
    }
    let added = if what.contains('/') {
        String::new()
    } else {
        added_files(kit, lesson)
    };
    if changed.is_empty() {
        let name = if what.contains('/') {
            what
        } else {
            &lesson.title
        };
        return Ok(format!("{name} is already as it started.\n{added}"));
    }
    let mut text = String::new();
    if changed.iter().any(|(_, _, work)| work.is_some()) {
        let backup = new_numbered_folder(&kit.work_folder.join(BACKUPS), &lesson.id)?;
        for (path, _, work) in &changed {
            if let (Some(work), Some(name)) = (work, Path::new(path).file_name()) {
                write_atomically(&backup.join(name), work)?;
            }
        }
        text += &format!(
            "Your work is kept in {}\nTo get it back, copy each file from there over its starter.\n",
            with_slashes(backup.strip_prefix(&kit.work_folder)?)
        );
    }
    for (path, starter, work) in &changed {
        if work.is_none() {
            text += &move_obstacle_aside(&kit.work_folder, path)?;
        }
        if let Some(starter) = starter {
            write_atomically(&kit.work_folder.join(path), starter)?;
            text += &format!("{path} is the starter again.\n");
        } else {
            fs::remove_file(kit.work_folder.join(path))?;
            text += &format!("{path} is removed: the program's manifest is in crates/.\n");
        }
    }
    if changed.iter().any(|(path, ..)| path.ends_with(".ipynb")) {
        text += "If it is open in JupyterLab, choose File > Reload Notebook from Disk.\n";
    }
    Ok(text + &added)
}

/// Names the source files that the learner added. They are not removed, but one such as `build.rs`
/// can still change what is built, so the learner should know of them.
fn added_files(kit: &Kit, lesson: &Lesson) -> String {
    let paths =
        grader::source::folder::listing(&kit.work_folder.join(lesson.folder())).unwrap_or_default();
    let language = Start::of(kit, lesson)
        .ok()
        .and_then(|start| start.language());
    let own = language
        .map(|language| lesson.files_in(language))
        .unwrap_or_default();
    let paths = paths
        .iter()
        .map(|path| format!("{}/{}", lesson.folder(), with_slashes(path)));
    let added = paths.filter(|path| {
        !lesson.is_notebook() && Language::of_file(path) == language && !own.contains(path)
    });
    added
        .map(|path| format!("{path}, which you added, is left as it is.\n"))
        .collect()
}

/// Renames whatever is at `path` and can't be read, such as a folder. It can't be backed up by copying.
fn move_obstacle_aside(folder: &Path, path: &str) -> Result<String> {
    let exists = |part: &Path| folder.join(part).symlink_metadata().is_ok();
    let nearest = Path::new(path).ancestors().find(|part| exists(part));
    let Some(obstacle) = nearest.filter(|part| *part == path || !folder.join(part).is_dir()) else {
        return Ok(String::new());
    };
    let obstacle = obstacle.display().to_string();
    let mut names = (1..).map(|number| format!("{obstacle}.old-{number}"));
    let aside = names
        .find(|name| !exists(name.as_ref()))
        .unwrap_or_default();
    fs::rename(folder.join(&obstacle), folder.join(&aside))
        .with_context(|| format!("cannot move {obstacle} out of the way"))?;
    Ok(format!(
        "{obstacle} could not be read, and is now {aside}\n"
    ))
}

/// Resetting a lesson leaves these alone, since they may hold work in another language.
fn files_of_unused_languages(kit: &Kit, lesson: &Lesson) -> Result<Vec<String>> {
    let choose = |what: &str| format!("`cargo run --bin check language {} {what}`", lesson.id);
    let start = Start::of(kit, lesson).map_err(|error| {
        anyhow!(
            "{error:#}. Nothing was changed. First run {}",
            choose("LANGUAGE")
        )
    })?;
    let in_use = start.language().map(|language| lesson.files_in(language));
    let in_use = in_use.unwrap_or_default();
    let main = start.path_in(lesson);
    ensure!(
        start == Start::Rust || in_use.contains(&main),
        "{main} has no starter, so nothing was changed. To work from one, run {}",
        choose(in_use.first().map_or("LANGUAGE", |main| file_name(main)))
    );
    let mut all = lesson.own_files();
    all.extend(lesson.files_in_other_languages());
    all.retain(|path| !in_use.contains(path));
    Ok(all)
}

/// The lesson that `what` names, with the files to reset.
fn files_to_reset<'a>(kit: &'a Kit, what: &str) -> Result<(&'a Lesson, Vec<String>)> {
    let files = |lesson: &Lesson| {
        let mut paths = lesson.own_files();
        // A bundle that was packed by the first release has no editor files.
        paths.retain(|path| {
            Some(path) != lesson.editor_file().as_ref() || kit.starter(lesson, path).is_ok()
        });
        paths.extend(stray_manifest(kit, lesson));
        paths.extend(lesson.files_in_other_languages());
        paths
    };
    if !what.contains('/') {
        let mut paths: Vec<String> = kit.course.lessons.iter().flat_map(files).collect();
        paths.retain(|path| file_name(path) == what);
        ensure!(
            paths.is_empty(),
            "give the file's path from the course's folder: {}",
            paths.join(" or ")
        );
        let lesson = kit.course.lesson(&kit.course.lesson(what)?.id)?;
        let unused = files_of_unused_languages(kit, lesson)?;
        let mut paths = files(lesson);
        paths.retain(|path| !unused.contains(path));
        return Ok((lesson, paths));
    }
    let inside = Path::new(what).strip_prefix(&kit.work_folder).ok();
    let path = with_slashes(inside.unwrap_or(Path::new(what)));
    let path = path.trim_start_matches("./").to_string();
    let mut lessons = kit.course.lessons.iter();
    let lesson = lessons.find(|lesson| files(lesson).contains(&path));
    let lesson = lesson.with_context(|| {
        format!("`{what}` is not one of the files that you edit in a lesson. Give a lesson, or a path from the course's folder")
    })?;
    Ok((lesson, vec![path]))
}
