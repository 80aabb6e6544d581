//! `check notebook`: sets up whatever is missing, then opens JupyterLab.

use anyhow::{Context, Result};
use grader::compile::toolchain::cargo_build;
use grader::jupyter::Jupyter;
use grader::{Grader, Kit, os};

#[derive(Default)]
pub struct Request {
    pub lesson: Option<String>,
    pub setup_only: bool,
    pub kernel_only: bool,
    pub from_source: bool,
    pub no_browser: bool,
}

pub fn run(request: &Request) -> Result<()> {
    let kit = Kit::find()?;
    anyhow::ensure!(
        Kit::has_rust_source(&kit.root),
        grader::kit::NO_RUST_LESSONS
    );
    let first = match &request.lesson {
        Some(id) => kit.course.lesson(id)?,
        None => kit
            .course
            .lessons
            .iter()
            .find(|lesson| lesson.is_notebook())
            .context("the course has no notebook")?,
    };
    let page = if first.is_notebook() {
        &first.work
    } else {
        &first.page
    }
    .clone();
    let mut jupyter = Jupyter::in_cache()?;
    jupyter.offline = Some(kit.root.join("offline")).filter(|folder| folder.is_dir());
    jupyter.from_source = request.from_source;
    if request.kernel_only {
        jupyter.install_kernel()?;
    } else {
        jupyter.install()?;
    }
    // These are built now. Otherwise a notebook's first cell would build them, and show nothing meanwhile.
    cargo_build(&kit, &["--bin", "check", "--bin", "teaching_server"])?;
    let kit = Grader::new(kit)?.kit;
    if request.kernel_only {
        return crate::terminal::print(&format!(
            "JUPYTER_PATH={}\n",
            jupyter.data_folder().display()
        ));
    }
    if request.setup_only {
        eprintln!(
            "Building the lessons' servers, and trying the kernel. This takes up to three minutes."
        );
        let programs = kit.course.lessons.iter().flat_map(|lesson| &lesson.starts);
        let wanted = programs
            .map(String::as_str)
            .chain(["check"])
            .flat_map(|name| ["--bin", name]);
        cargo_build(&kit, &wanted.collect::<Vec<_>>())?;
        jupyter.try_library(&kit.root)?;
        eprintln!("Everything is ready. `cargo run --bin check notebook` opens JupyterLab.");
        return Ok(());
    }
    eprintln!(
        "Starting JupyterLab. If no browser opens, copy the address below into one. Ctrl+C stops it."
    );
    let mut lab = jupyter.command("jupyterlab");
    lab.current_dir(&kit.work_folder).args([
        "--ip=127.0.0.1",
        "-y",
        "--log-level=WARN",
        "--LabApp.log_level=WARN",
    ]);
    lab.arg(format!("--LabApp.default_url=/lab/tree/{page}"));
    if request.no_browser {
        lab.arg("--no-browser");
    }
    if os::is_root() {
        lab.arg("--allow-root");
    }
    Err(os::exec(&mut lab)).context("cannot start JupyterLab. Run `cargo run --bin check doctor`")
}
