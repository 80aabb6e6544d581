//! Times `classroom grade` with the sandbox on. It is compared with nbgrader running evcxr, and with
//! itself on a class that is ten times as large.
//!
//! Set `MCP_LAB_BENCH_CLASS` to change the size of the smaller class, for a quicker run.

use super::Figure;
use super::verdict::{peak_kilobytes_of, program};
use crate::kernel::{joined, shown};
use crate::root;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::compile::toolchain::cargo_build;
use grader::jupyter::Jupyter;
use grader::kit::write_atomically;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const STUDENTS: usize = 300;
/// nbgrader grades only this many notebooks, because the whole class would take it hours.
const NBGRADER_SAMPLE: usize = 12;

struct Cost {
    ms_each: f64,
    peak_megabytes: f64,
}

pub fn class_size() -> Result<usize> {
    Ok(std::env::var("MCP_LAB_BENCH_CLASS").map_or(Ok(STUDENTS), |size| size.parse())?)
}

pub fn time() -> Result<Vec<Figure>> {
    let students = class_size()?;
    let kit = Kit::at(root())?;
    let folder = tempfile::tempdir()?;
    // These are built now, so that their build is not counted in nbgrader's first notebook.
    cargo_build(&kit, &["--bin", "check", "--bin", "teaching_server"])?;
    let classroom = &program(&kit, "classroom")?;
    let small = ours(classroom, &folder.path().join("small"), students)?;
    let peer = nbgrader(&folder.path().join("small"))?;
    let large = ours(classroom, &folder.path().join("large"), students * 10)?;
    let figure = |what: &str, size, ours, peer, theirs, unit, at_most| Figure {
        what: format!("`classroom grade`, {size} Unit A notebooks: {what}"),
        ours,
        peer,
        theirs,
        unit,
        at_most,
    };
    let sample = "nbgrader on every core, 12 of them or more";
    let tenth = "a tenth as many";
    Ok(vec![
        figure(
            "time for each",
            students,
            small.ms_each,
            sample,
            peer,
            "ms",
            1.0 / 150.0,
        ),
        figure(
            "time for each",
            students * 10,
            large.ms_each,
            tenth,
            small.ms_each,
            "ms",
            1.2,
        ),
        figure(
            "peak memory",
            students * 10,
            large.peak_megabytes,
            tenth,
            small.peak_megabytes,
            "MB",
            1.5,
        ),
    ])
}

/// The compiler's memory is not counted.
fn ours(classroom: &Path, folder: &Path, students: usize) -> Result<Cost> {
    let mut peak_kilobytes = 0.0;
    let watch = |process| peak_kilobytes = peak_kilobytes_of(process).unwrap_or(peak_kilobytes);
    let ms_each = grade_demo(
        &|| Command::new(classroom),
        "a",
        &[],
        students,
        folder,
        watch,
    )?;
    Ok(Cost {
        ms_each,
        peak_megabytes: peak_kilobytes / 1024.0,
    })
}

/// Makes a synthetic class with these `options` of `classroom demo`, and grades it. Returns the
/// milliseconds for each student, including their share of the test of the sandbox. `watch` is given
/// the grader's process every 20 ms.
pub fn grade_demo(
    classroom: &dyn Fn() -> Command,
    lesson: &str,
    options: &[&str],
    students: usize,
    folder: &Path,
    mut watch: impl FnMut(u32),
) -> Result<f64> {
    let command = |action: &str, out: &Path| {
        let mut command = classroom();
        command
            .args([action, lesson, "--out"])
            .arg(out)
            .current_dir(root())
            .stdout(Stdio::null());
        command
    };
    let size = ["--tidy", "--students", &students.to_string()];
    testkit::run(command("demo", folder).args(size).args(options))?;
    let started = Instant::now();
    let mut grading = command("grade", &folder.join("class"))
        .arg(folder.join("submissions.zip"))
        .spawn()?;
    while grading.try_wait()?.is_none() {
        watch(grading.id());
        std::thread::sleep(Duration::from_millis(20));
    }
    let ms_each = started.elapsed().as_secs_f64() * 1000.0 / students as f64;
    ensure!(grading.wait()?.success(), "grading failed");
    let grades = fs::read_to_string(folder.join("class/grades.csv"))?;
    let graded = grades
        .lines()
        .filter(|row| matches!(row.split(',').nth(2), Some("passed" | "failed")));
    ensure!(
        graded.count() == students,
        "some submissions were not graded"
    );
    Ok(ms_each)
}

/// Returns the milliseconds for each notebook. nbgrader grades one at a time, so each core gets a course of its own.
fn nbgrader(folder: &Path) -> Result<f64> {
    let jupyter = Jupyter::in_cache()?;
    let python = testkit::python_environment(&["nbgrader==0.9.6"])?.join("bin/python");
    jupyter.install()?;
    let unpacked = folder.join("unpacked");
    testkit::run(
        Command::new(&python)
            .args(["-m", "zipfile", "-e"])
            .arg(folder.join("submissions.zip"))
            .arg(&unpacked),
    )?;
    let mut notebooks: Vec<PathBuf> = fs::read_dir(unpacked)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    notebooks.sort();
    // nbgrader gets a stock evcxr, without the kit's launcher. It runs offline, to be fair to it.
    testkit::run(
        Command::new(jupyter.kernel())
            .arg("--install")
            .env("JUPYTER_PATH", folder)
            .stdout(Stdio::null()),
    )?;
    fs::write(folder.join("init.evcxr"), ":offline 1\n")?;
    // nbgrader runs `alembic` by name.
    let usual = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(
        std::env::split_paths(&usual).chain(python.parent().map(PathBuf::from)),
    )?;
    let command = |course: &Path, action: &str| {
        let mut command = Command::new(&python);
        command
            .args(["-m", "nbgrader", action, "a", "--log-level=ERROR"])
            .current_dir(course);
        command
            .env("JUPYTER_PATH", folder)
            .env("EVCXR_CONFIG_DIR", folder)
            .env("PYTHONWARNINGS", "ignore");
        command
            .env("MCP_LAB_DESK", course)
            .env("PATH", &path)
            .env_remove("CARGO_TARGET_DIR");
        command
    };
    let cores = std::thread::available_parallelism()?.get();
    let per_core = NBGRADER_SAMPLE.div_ceil(cores).max(2);
    ensure!(
        notebooks.len() >= per_core * cores,
        "the class needs {} notebooks or more",
        per_core * cores
    );
    let mut courses = Vec::new();
    for (sample, core) in notebooks.chunks_exact(per_core).zip(0..cores) {
        let course = folder.join(format!("course-{core}"));
        let settings = "c.Execute.timeout = 900\nc.Execute.startup_timeout = 300\nc.ClearSolutions.enabled = False\n";
        write_atomically(&course.join("nbgrader_config.py"), settings.as_bytes())?;
        for_nbgrader(
            &grader::Kit::at(root())?.untouched("notebooks/unit-a.ipynb")?,
            &course.join("source/a"),
        )?;
        testkit::run(&mut command(&course, "generate_assignment"))?;
        for (student, notebook) in sample.iter().enumerate() {
            for_nbgrader(
                &fs::read_to_string(notebook)?,
                &course.join(format!("submitted/{student}/a")),
            )?;
        }
        courses.push(course);
    }
    let started = Instant::now();
    let running: Vec<_> = courses
        .iter()
        .map(|course| command(course, "autograde").spawn())
        .collect();
    let ended: Vec<_> = running.into_iter().map(|process| process?.wait()).collect();
    let elapsed = started.elapsed();
    for (course, status) in courses.iter().zip(ended) {
        ensure!(status?.success(), "nbgrader failed");
        (0..per_core).try_for_each(|student| {
            require_graded(&course.join(format!("autograded/{student}/a")))
        })?;
    }
    Ok(elapsed.as_secs_f64() * 1000.0 / (courses.len() * per_core) as f64)
}

fn is_grade_table(cell: &Value) -> bool {
    joined(&cell["source"]).starts_with("lab.grade(")
}

/// Copies a notebook into `folder`, with its grade tables marked as nbgrader's test cells.
fn for_nbgrader(notebook: &str, folder: &Path) -> Result<()> {
    let text = notebook.replace("../mcp_lab", &root().join("mcp_lab").to_string_lossy());
    let mut notebook: Value = serde_json::from_str(&text)?;
    let cells = notebook["cells"].as_array_mut().context("no cells")?;
    for cell in cells.iter_mut().filter(|cell| is_grade_table(cell)) {
        cell["metadata"]["nbgrader"] = json!({"schema_version": 3, "grade_id": cell["id"], "grade": true, "points": 1, "locked": true, "solution": false});
    }
    write_atomically(
        &folder.join("unit-a.ipynb"),
        notebook.to_string().as_bytes(),
    )
}

/// Checks that the notebook really ran, since a kernel that failed at once would look fast.
fn require_graded(folder: &Path) -> Result<()> {
    let notebook: Value = serde_json::from_slice(&fs::read(folder.join("unit-a.ipynb"))?)?;
    let cells = notebook["cells"].as_array().context("no cells")?;
    let tables: Vec<String> = cells
        .iter()
        .filter(|cell| is_grade_table(cell))
        .map(shown)
        .collect();
    ensure!(
        !tables.is_empty() && tables.iter().all(|table| table.contains(" passed")),
        "nbgrader's run graded nothing: {tables:?}"
    );
    Ok(())
}
