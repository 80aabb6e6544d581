//! What a program needs when it starts, and Windows gives only when it is asked.

use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, io, panic, thread};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleMode,
};

/// The environment variables that no program can do without. With no `SystemRoot` it cannot use
/// the network or get random numbers, and with no `TEMP` it has no folder for temporary files.
pub const ESSENTIAL_VARIABLES: &[&str] = &["SystemDrive", "SystemRoot", "TEMP", "TMP"];

/// The kinds of file that `Command` can start.
const EXTENSIONS: [&str; 4] = [".exe", ".com", ".cmd", ".bat"];

/// A run this short does not move its file. The name is missing for an instant during a move, and
/// `check protocol` starts a server many times in quick succession.
const SHORT_RUN: Duration = Duration::from_secs(2);

/// The program that a shell would run for `path`, if there is one.
pub(crate) fn program_at(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    // A file with no extension, such as the `npx` beside `npx.cmd`, is a script for Unix.
    let has_extension = EXTENSIONS.iter().any(|extension| name.ends_with(extension));
    let endings: &[&str] = if has_extension { &[""] } else { &EXTENSIONS };
    let mut files = endings.iter().map(|ending| {
        let mut file = path.to_path_buf();
        file.as_mut_os_string().push(ending);
        file
    });
    // An app from the Store is a kind of link that cannot be followed.
    let file = files.find(|file| file.symlink_metadata().is_ok_and(|about| !about.is_dir()))?;
    let may_be_stub = name.starts_with("python") && path.parent()?.ends_with("WindowsApps");
    // With an argument, the stub fails and does not open the Store.
    let runs = || Command::new(&file).arg("--version").output();
    let is_real = !may_be_stub || runs().is_ok_and(|output| output.status.success());
    is_real.then_some(file)
}

/// Runs the work of `main` with 8 MB of stack, as on Unix. Windows gives `main` only 1 MB.
pub fn with_usual_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let main = thread::Builder::new()
        .name("main".into())
        .stack_size(8 << 20);
    thread::scope(|scope| {
        let main = main.spawn_scoped(scope, work).expect("a thread for main");
        main.join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// Makes the console understand the codes for colours, and returns false if it cannot. Characters
/// such as `✓` need nothing, since `std` gives a console UTF-16 whatever its code page is.
pub fn enable_colours() -> bool {
    let streams = [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    streams.into_iter().all(|stream| {
        let mut mode = 0;
        // SAFETY: these take one of our standard handles, and a pointer to a live number.
        unsafe {
            GetConsoleMode(stream, &mut mode) == 0
                || SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0
        }
    })
}

/// Lets cargo build this program again while it is running.
///
/// Windows lets nobody replace or delete the file of a running program, but the file can be
/// renamed. So it is soon moved to the folder `running`, and a copy takes its place.
pub fn allow_rebuild() {
    // After a failure the program still works, and cargo can build it once it has ended.
    thread::spawn(|| {
        thread::sleep(SHORT_RUN);
        step_aside()
    });
}

fn step_aside() -> io::Result<()> {
    let program = env::current_exe()?;
    let version = |file: &Path| {
        let about = file.metadata().ok()?;
        Some((about.len(), about.modified().ok()?))
    };
    // The file has a second name in cargo's `deps`. A program that was installed has no `deps`.
    let built = fs::read_dir(program.with_file_name("deps"))?.flatten();
    let mut names: Vec<_> = built.map(|entry| entry.path()).collect();
    names.retain(|file| has_extension(file, "exe") && version(file) == version(&program));
    let folder = program.with_file_name("running");
    fs::create_dir_all(&folder)?;
    for earlier in fs::read_dir(&folder)?.flatten() {
        if has_extension(&earlier.path(), "old") {
            // This fails for each one that is still running.
            let _ = fs::remove_file(earlier.path());
        }
    }
    names.push(program);
    for (number, name) in names.iter().enumerate() {
        let copy = folder.join(format!("{}-{number}.new", process::id()));
        let moved = copy.with_extension("old");
        // Unless both names are one file, cargo replaces the program even when it has built nothing.
        if number == 0 || fs::hard_link(&names[0], &copy).is_err() {
            fs::copy(name, &copy)?;
        }
        if fs::rename(name, &moved).is_err() {
            return fs::remove_file(copy);
        }
        super::files::rename(&copy, name).or_else(|_| fs::rename(&moved, name))?;
    }
    Ok(())
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own == extension)
}

/// Keeps a child from holding our standard streams open, unless it is given them.
pub fn keep_streams_from_children() {
    for stream in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: this clears a flag on one of our standard handles.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
