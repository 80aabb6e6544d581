//! Times `classroom grade` on a class of servers in one language, with the sandbox on. The class is
//! compared with one that is a tenth of its size.

use super::Figure;
use super::class::{class_size, grade_demo};
use super::verdict::program;
use crate::root;
use anyhow::Result;
use grader::Kit;
use grader::language::Language;
use std::fs;
use std::process::{Command, Stdio};

#[derive(Default)]
struct Cost {
    ms_each: f64,
    /// The peak of the largest of the language's own processes, which are compilers or interpreters.
    largest_megabytes: f64,
    /// The peak of `classroom` and all its processes together, without the files that they share.
    total_megabytes: f64,
}

pub fn time(language: Language) -> Result<Vec<Figure>> {
    let students = class_size()?;
    let classroom = program(&Kit::at(root())?, "classroom")?;
    let folder = tempfile::tempdir()?;
    let command = || {
        let mut command = Command::new(&classroom);
        command.env("MCP_LAB_INTERPRETERS", folder.path().join("interpreters"));
        command
    };
    let mut prepare = command();
    prepare.arg("prepare").stdout(Stdio::null());
    if language.runs_on_node() {
        testkit::run(prepare.args(["node", "--with"]).arg(testkit::node_22()?))?;
    } else if language == Language::Python {
        // The Python on the PATH may have packages that load at every start, and a prepared one has none.
        testkit::run(prepare.arg("python"))?;
    }
    let measure = |students: usize| {
        let mut cost = Cost::default();
        let out = folder.path().join(students.to_string());
        let options = ["--language", language.name()];
        let mut looks = 0;
        // Reading every process 50 times a second would slow the grading that is being timed.
        let watch = |process| {
            looks += 1;
            if looks % 10 == 0 {
                cost.sample(process, language);
            }
        };
        cost.ms_each = grade_demo(&command, "server", &options, students, &out, watch)?;
        anyhow::Ok(cost)
    };
    let small = measure(students / 10)?;
    let large = measure(students)?;
    let figure = |what: &str, of: fn(&Cost) -> f64, unit, at_most| Figure {
        what: format!("`classroom grade`, {students} servers in {language}: {what}"),
        ours: of(&large),
        peer: "a tenth as many",
        theirs: of(&small),
        unit,
        at_most,
    };
    Ok(vec![
        figure("time for each", |cost| cost.ms_each, "ms", 1.2),
        figure(
            "peak memory of one submission",
            |cost| cost.largest_megabytes,
            "MB",
            1.2,
        ),
        figure("peak memory in all", |cost| cost.total_megabytes, "MB", 2.0),
    ])
}

impl Cost {
    fn sample(&mut self, classroom: u32, language: Language) {
        // The compiler runs once for any class, to test the sandbox, and is larger than an interpreter.
        let program = match language {
            Language::Rust => "rustc",
            Language::Python => "python",
            _ => "node",
        };
        let mut total = 0.0;
        for thread in grader::os::threads_of(classroom) {
            let status = fs::read_to_string(format!("/proc/{}/status", thread.id));
            let status = status.unwrap_or_default();
            let field = |name: &str| -> Option<f64> {
                let line = status.lines().find_map(|line| line.strip_prefix(name))?;
                line.split_whitespace().next()?.parse().ok()
            };
            // Each thread reports the memory of its whole process.
            if field("Tgid:") != Some(thread.id.into()) {
                continue;
            }
            total += field("RssAnon:").unwrap_or(0.0) / 1024.0;
            if status.starts_with(&format!("Name:\t{program}")) {
                let peak = field("VmHWM:").unwrap_or(0.0) / 1024.0;
                self.largest_megabytes = self.largest_megabytes.max(peak);
            }
        }
        self.total_megabytes = self.total_megabytes.max(total);
    }
}
