//! The wheel and the npm package, installed outside the checkout and used with no Rust on the PATH.

#[path = "standalone/ci_job.rs"]
mod ci_job;

use grader::course::Lesson;
use grader::language::Language;
use grader::package::{Package, install};
use grader::records::attempt::listing;
use grader::{Kit, standalone::COURSE_ZIP};
use mcp_lab::process::ChildProcess;
use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant, UNIX_EPOCH};
use tempfile::TempDir;
use xtask::standalone::{self, Build, Packages};
use xtask::{build_cache, root, source_files};

const ONE_FAULT: &str = env!("CARGO_BIN_EXE_one-fault-server");
const ABACUS: &str = "course/practical-work/server/abacus.py";
const STAGE: &str = "lessons/server/stages/tools.rs";

static KIT: LazyLock<Kit> = LazyLock::new(|| Kit::at(root()).unwrap());
static PACKAGES: LazyLock<Packages> = LazyLock::new(|| {
    let out = KIT.build_folder("test-packages").unwrap();
    fs::remove_dir_all(&out).unwrap();
    standalone::run(&KIT, Build::Dev, &out).unwrap()
});

/// A home folder whose PATH has Python, Node and `mcp-lab`, and nothing else.
struct Laptop {
    home: TempDir,
    path: PathBuf,
}

impl Laptop {
    fn new() -> Laptop {
        let home = TempDir::with_prefix("Zoë's laptop ").unwrap();
        let path = home.path().join("bin");
        fs::create_dir(&path).unwrap();
        let python = testkit::python().unwrap();
        symlink(
            Path::new(python.get_program()).canonicalize().unwrap(),
            path.join("python3"),
        )
        .unwrap();
        Laptop { home, path }
    }

    fn with_wheel() -> Laptop {
        let laptop = Laptop::new();
        let environment = laptop.at("venv");
        let mut venv = Command::new(laptop.path.join("python3"));
        testkit::run(venv.args(["-m", "venv", "--without-pip"]).arg(&environment)).unwrap();
        let mut pip = testkit::python().unwrap();
        pip.args(["-m", "pip", "install", "--quiet", "--no-index", "--prefix"]);
        testkit::run(pip.arg(&environment).arg(&PACKAGES.wheel)).unwrap();
        // Nothing in the package may depend on where it was installed.
        fs::rename(environment, laptop.at("moved")).unwrap();
        symlink(laptop.at("moved/bin/mcp-lab"), laptop.path.join("mcp-lab")).unwrap();
        laptop
    }

    fn with_npm_package() -> Laptop {
        let laptop = Laptop::new();
        symlink(testkit::node_22().unwrap(), laptop.path.join("node")).unwrap();
        let mut npm = Command::new(testkit::system_program(&["npm"], "npm").unwrap());
        npm.args(["install", "--global", "--offline", "--silent", "--prefix"]);
        testkit::run(npm.arg(laptop.home.path()).arg(&PACKAGES.npm)).unwrap();
        laptop
    }

    fn at(&self, path: &str) -> PathBuf {
        self.home.path().join(path)
    }

    fn command(&self, folder: &str) -> Command {
        let mut command = Command::new(self.path.join("mcp-lab"));
        command.env_clear().current_dir(self.at(folder));
        command
            .env("PATH", &self.path)
            .env("HOME", self.home.path());
        command
    }

    #[track_caller]
    fn run(&self, folder: &str, words: &str, status: i32) -> String {
        output(self.command(folder).args(words.split(' ')), status)
    }

    /// Each program lesson fails with its starter, and passes with its worked answer. The laptop
    /// is set to use a proxy, as in an office, and no request may go to that.
    fn finish_every_lesson(&self, language: Language) {
        let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
        proxy.set_nonblocking(true).unwrap();
        let address = format!("http://{}", proxy.local_addr().unwrap());
        let mut lessons: Vec<&Lesson> = KIT.course.lessons.iter().collect();
        lessons.retain(|lesson| lesson.languages.contains_key(&language));
        assert!(lessons.len() >= 4);
        for lesson in lessons {
            let id = &lesson.id;
            assert!(self.run("course", id, 1).contains("not written yet"));
            let folder = self.at("course").join(lesson.folder());
            for name in &lesson.languages[&language] {
                let answer = root().join(format!("solutions/{id}/{name}"));
                fs::copy(answer, folder.join(name)).unwrap();
            }
            if let Ok(needs) = fs::read_to_string(folder.join("requirements.txt")) {
                let needs: Vec<&str> = needs.lines().collect();
                let environment = testkit::python_environment(&needs).unwrap();
                symlink(environment, folder.join(".venv")).unwrap();
            }
            let mut check = self.command("course");
            check.envs(["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &address)));
            check.env("NODE_USE_ENV_PROXY", "1");
            assert!(output(check.arg(id), 0).contains("lesson complete"));
            assert!(proxy.accept().is_err(), "{id} used the proxy");
        }
    }
}

/// Whatever the command says, it must not name a command that this user does not have.
#[track_caller]
fn output(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{printed}");
    assert_names_no_check(&printed);
    printed
}

#[track_caller]
fn assert_names_no_check(text: &str) {
    for words in ["--bin check", "`check ", "`check`", "\ncheck protocol"] {
        let line = text
            .split_once(words)
            .map(|(_, after)| after.lines().next());
        assert_eq!(line, None, "after {words:?}");
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let paths = listing(folder);
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
    let mut names: Vec<String> = names
        .filter(|name| !name.starts_with('.'))
        .map(String::from)
        .collect();
    names.sort();
    names
}

#[test]
#[ignore = "packs and installs the wheel"]
fn a_python_programmer_does_the_program_lessons_with_the_wheel() {
    let laptop = Laptop::with_wheel();
    let installed = names_in(&laptop.at("moved/bin"));
    let version = laptop.run(".", "--version", 0);
    let release = version.trim().strip_prefix("mcp-lab ").unwrap();
    assert!(PACKAGES.wheel.to_string_lossy().contains(release));
    assert!(laptop.run(".", "help", 0).starts_with("Usage: mcp-lab "));
    // The checkout that it was built in is still there, and must not be used.
    assert!(
        laptop
            .run(".", "server", 2)
            .contains("`mcp-lab init FOLDER")
    );
    assert!(laptop.run(".", "init course", 2).contains("--language"));
    assert!(
        laptop
            .run(".", "init course --language js", 2)
            .contains("no starter")
    );
    assert!(!laptop.at("course").exists());

    assert!(
        laptop
            .run(".", "init course --language python", 0)
            .contains("`mcp-lab server`")
    );
    assert!(
        laptop
            .run("course", "doctor", 0)
            .contains("Everything works")
    );
    assert!(
        laptop
            .run("course/practical-work", "hint", 0)
            .contains("Hint 1")
    );
    assert!(
        laptop
            .run("course", "server", 1)
            .contains("mcp-lab hint server")
    );
    assert!(laptop.run("course", "20", 2).contains("https://rustup.rs"));
    laptop.finish_every_lesson(Language::Python);
    assert!(laptop.run("course", "list", 0).contains("need Rust"));
    assert!(
        laptop
            .run("course", "hand-in server", 0)
            .contains("passes 10 of 10")
    );
    assert!(
        laptop
            .run("course", "reset server", 0)
            .contains("Your work is kept")
    );
    laptop.run("course", "server", 1);

    let course = laptop.at("course");
    let top = [
        "README.md",
        "course.toml",
        "docs",
        "lessons",
        "notebooks",
        "practical-work",
    ];
    assert_eq!(names_in(&course), top);
    assert_eq!(
        names_in(&course.join("practical-work/server")),
        ["abacus.py", "program.toml"]
    );
    for file in source_files(&course).unwrap() {
        if file
            .extension()
            .is_some_and(|end| end == "md" || end == "py")
        {
            assert_names_no_check(&fs::read_to_string(course.join(file)).unwrap());
        }
    }
    assert_eq!(names_in(&laptop.at("moved/bin")), installed);
}

#[test]
#[ignore = "packs and installs the npm package"]
fn a_typescript_programmer_does_them_with_the_npm_package() {
    let laptop = Laptop::with_npm_package();
    laptop.run(".", "init course --language typescript", 0);
    laptop.finish_every_lesson(Language::TypeScript);
    let manifest = fs::read_to_string(laptop.at("lib/node_modules/mcp-lab/package.json"));
    assert!(!manifest.unwrap().contains("scripts"));
}

#[test]
#[ignore = "packs and installs the wheel"]
fn protocol_uses_the_helpers_that_were_installed() {
    let laptop = Laptop::with_wheel();
    assert!(
        laptop
            .run(".", "protocol --help", 0)
            .starts_with("Usage: mcp-lab protocol")
    );
    let mut stdio = laptop.command(".");
    stdio.args([
        "protocol",
        "--call",
        "divide",
        r#"{"a": 7, "b": 2}"#,
        "--",
        "python3",
    ]);
    stdio.arg(root().join("solutions/server/abacus.py"));
    assert!(output(&mut stdio, 0).contains(" 0 failed"));

    let mut server = Command::new(ONE_FAULT);
    server.args(["http", "structured-content"]);
    let mut server = ChildProcess::spawn(server).unwrap();
    let address = server
        .read(Instant::now() + Duration::from_secs(60))
        .unwrap();
    let address = String::from_utf8(address).unwrap();
    let words = format!(
        r#"protocol --call echo {{"text":"hi"}} --url {}"#,
        address.trim()
    );
    assert!(laptop.run(".", &words, 1).contains("✗ structured-content"));

    fs::remove_file(laptop.at("moved/bin/mcp-lab-http-request")).unwrap();
    assert!(
        laptop
            .run(".", &words, 2)
            .contains("Install the package again")
    );
    assert_eq!(names_in(laptop.home.path()), ["bin", "moved"]);
}

#[test]
#[ignore = "packs and installs the wheel"]
fn a_folder_with_other_checks_gets_no_verdict_until_it_is_updated() {
    let laptop = Laptop::with_wheel();
    let course = laptop.at("course");
    laptop.run(".", "init course --language python", 0);
    let work = fs::read(root().join("solutions/server/abacus.py")).unwrap();
    fs::write(laptop.at(ABACUS), &work).unwrap();
    let stage = fs::read_to_string(course.join(STAGE)).unwrap();
    fs::write(course.join(STAGE), stage.replace('\n', "\r\n")).unwrap();
    laptop.run("course", "server", 0);
    fs::write(course.join(STAGE), &stage).unwrap();

    // This makes the folder what an earlier package would have installed.
    let mut earlier = Package::read(&course).unwrap();
    earlier
        .0
        .retain(|path, _| !path.starts_with("practical-work/"));
    earlier.0.insert(STAGE.into(), b"// Other checks.\n".into());
    earlier.set_date(UNIX_EPOCH);
    install(&earlier, &course).unwrap();
    let refusal = laptop.run("course", "server", 2);
    assert!(refusal.contains(STAGE) && refusal.contains("`mcp-lab init .`"));
    assert!(laptop.run("course", "doctor", 1).contains(STAGE));
    laptop.run("course", "client", 1);

    laptop.run("course", "init .", 0);
    assert_eq!(fs::read(laptop.at(ABACUS)).unwrap(), work);
    laptop.run("course", "server", 0);
    assert!(
        laptop
            .run("course", "init .", 0)
            .ends_with("already up to date.\n")
    );

    // A teacher's lesson that this package knows nothing of.
    let lesson = course.join("lessons/server/lesson.toml");
    let text = fs::read_to_string(&lesson).unwrap();
    fs::write(&lesson, text.replace("stages/main.rs", "own.rs")).unwrap();
    assert!(
        laptop
            .run("course", "server", 2)
            .contains("your teacher made")
    );
}

#[test]
#[ignore = "builds the kit's libraries"]
fn the_rust_lessons_work_once_rust_is_there() {
    let laptop = Laptop::with_wheel();
    laptop.run(".", "init course --language python", 0);
    fs::write(laptop.at(ABACUS), "# Mine.\n").unwrap();
    assert!(
        laptop
            .run("course", "a", 2)
            .contains("`mcp-lab init . --all`")
    );
    laptop.run("course", "init . --all", 0);
    laptop.run("course", "init .", 0);
    assert_eq!(fs::read_to_string(laptop.at(ABACUS)).unwrap(), "# Mine.\n");
    assert!(laptop.run("course", "20", 2).contains("https://rustup.rs"));
    assert!(laptop.run("course", "list", 0).contains("Server"));
    laptop.run("course", "doctor", 0);
    laptop.run("course", "language client rust", 0);
    assert!(
        laptop
            .run("course", "client", 2)
            .contains("https://rustup.rs")
    );
    assert!(laptop.run("course", "list", 0).contains("not graded"));

    build_cache::share_with(&laptop.at("course")).unwrap();
    let mut with_rust = Command::new(laptop.path.join("mcp-lab"));
    with_rust
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("MCP_LAB_DESK");
    let verdict = output(with_rust.arg("20").current_dir(laptop.at("course")), 1);
    assert_eq!(verdict.matches("not written yet").count(), 4);
}

/// The lines of the answers, the holdouts and the teaching notes that no student's file has.
fn secrets() -> Vec<(String, String)> {
    let whole = Package::read(root()).unwrap();
    let lines_of = |package: &Package| -> Vec<(String, String)> {
        let files = package.0.iter();
        let texts = files.filter_map(|(path, bytes)| Some((path, str::from_utf8(bytes).ok()?)));
        texts
            .flat_map(|(path, text)| text.lines().map(|line| (path.clone(), line.trim().into())))
            .collect()
    };
    let is_secret = |path: &str| {
        let starts = ["solutions/", "holdouts/", "TEACHING.md", "docs/teaching/"];
        starts.iter().any(|start| path.starts_with(start))
    };
    let public = lines_of(&whole.clone().for_students());
    assert!(public.iter().all(|(path, _)| !is_secret(path)));
    let public: HashSet<_> = public.into_iter().map(|(_, line)| line).collect();
    let mut lines = lines_of(&whole);
    lines.retain(|(path, line)| is_secret(path) && line.len() > 30 && !public.contains(line));
    lines
}

#[test]
#[ignore = "packs and installs both packages"]
fn neither_package_holds_an_answer() {
    let wheel = Laptop::with_wheel();
    let npm = Laptop::with_npm_package();
    let mut files = listing(&wheel.at("moved/bin"));
    files.retain(|file| {
        file.file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with("mcp-lab")
    });
    let in_npm = npm.at("lib/node_modules/mcp-lab/bin");
    assert_eq!(files.len(), listing(&in_npm).len());

    // A file that was packed into a program, or into the ZIP, would keep its line breaks.
    let secrets = secrets();
    assert!(
        secrets
            .iter()
            .any(|(path, _)| path == "solutions/server/abacus.py")
    );
    let seed = fs::read_to_string(root().join("holdouts/server/driver.rs")).unwrap();
    let seed = seed
        .split_once("hide(0x")
        .unwrap()
        .1
        .split_once(')')
        .unwrap()
        .0;
    let seed = u64::from_str_radix(&seed.replace('_', ""), 16)
        .unwrap()
        .to_le_bytes();
    for file in files {
        let bytes = fs::read(&file).unwrap();
        assert!(bytes == fs::read(in_npm.join(file.file_name().unwrap())).unwrap());
        let text = String::from_utf8_lossy(&bytes);
        let lines: HashSet<&str> = text.lines().map(str::trim).collect();
        let leak = secrets
            .iter()
            .find(|(_, line)| lines.contains(line.as_str()));
        assert_eq!(leak, None, "in {file:?}");
        if file.to_string_lossy().contains("-driver-") {
            assert!(!bytes.windows(seed.len()).any(|part| part == seed));
        }
    }

    // `no_answers.rs` shows that nothing in the student bundle passes an exercise.
    let bundle = Package::read(root()).unwrap().for_students();
    let zip = fs::File::open(in_npm.join(COURSE_ZIP)).unwrap();
    let mut zip = zip::ZipArchive::new(zip).unwrap();
    assert_eq!(zip.len(), bundle.0.len() + 1);
    for (path, contents) in bundle.0.iter().filter(|(path, _)| *path != ".kit-date") {
        let mut packed = Vec::new();
        zip.by_name(path).unwrap().read_to_end(&mut packed).unwrap();
        assert!(packed == *contents, "{path}");
    }
}
