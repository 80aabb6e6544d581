//! What every test of the `classroom` program shares: a folder to run it in, and a scoring page.

use rusqlite::Connection;
use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

pub type Sheet = BTreeMap<String, BTreeMap<String, String>>;

pub fn kit() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn kit_file(path: &str) -> String {
    fs::read_to_string(kit().join(path)).unwrap()
}

/// A learner's file or a worked notebook, as a fresh clone has it.
pub fn untouched(path: &str) -> String {
    grader::Kit::at(kit()).unwrap().untouched(path).unwrap()
}

pub fn right_guard() -> String {
    kit_file("holdouts/20/guard/right/one_match.rs")
}

/// A right answer to Lesson 20 that runs `line` first.
pub fn guard_doing(line: &str) -> String {
    let code = right_guard();
    let (before, function) = code.split_at(code.find("fn guard").unwrap());
    format!(
        "{before}{}",
        function.replacen("{\n", &format!("{{\n{line}\n"), 1)
    )
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A folder to work in. Submissions go in `in`, and results in `out`.
pub struct Folder {
    root: TempDir,
    uses_sandbox: bool,
}

impl Folder {
    /// Grading here skips the sandbox. Its self-test would take most of the time of each run, and
    /// has no bearing on whose work a file is or on what mark it gets.
    pub fn new() -> Folder {
        Folder {
            root: TempDir::new().unwrap(),
            uses_sandbox: false,
        }
    }

    /// Grading here uses the sandbox, on a system that has one. Use this for a test of how code is
    /// compiled or run, and for any answer that misbehaves.
    pub fn sandboxed() -> Folder {
        Folder {
            uses_sandbox: cfg!(target_os = "linux"),
            ..Folder::new()
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_classroom"));
        // A `+` stands for a space inside a word.
        let words_apart = words.split(' ').map(|word| word.replace('+', " "));
        command.args(words_apart).current_dir(self.root.path());
        command.env("MCP_LAB_INTERPRETERS", self.path("interpreters"));
        let runs_answers = ["grade ", "autograde ", "viva "]
            .iter()
            .any(|name| words.starts_with(name));
        if runs_answers && !self.uses_sandbox {
            command.arg("--no-sandbox");
        }
        command
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        if words.starts_with("grade 20 ") {
            self.use_general_rubric(words);
        }
        String::from_utf8(output.stdout).unwrap()
    }

    /// The tests grade Lesson 20 because it is the quickest, but its own rubric has only four points.
    /// So they score it on the general rubric, as a class that an earlier release stored is scored.
    fn use_general_rubric(&self, grade_command: &str) {
        let mut words = grade_command.split(' ').skip_while(|word| *word != "--out");
        let out = words.nth(1).unwrap().replace('+', " ");
        let class = Connection::open(self.path(&out).join("class.sqlite")).unwrap();
        let forget = "DELETE FROM setting WHERE name = 'lesson_rubric'";
        class.execute(forget, []).unwrap();
    }

    /// Runs a command that must fail, and returns its error.
    pub fn refusal(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{words}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Reads a CSV file, keyed by the first cell of each row and then by column.
    pub fn sheet(&self, name: &str) -> Sheet {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        let first = reader.headers().unwrap()[0].to_string();
        let rows = reader
            .deserialize::<BTreeMap<String, String>>()
            .map(Result::unwrap);
        rows.map(|row| (row[&first].clone(), row)).collect()
    }

    pub fn grade(&self, lesson: &str, download: &str) -> Sheet {
        self.run(&format!("grade {lesson} {download} --out out"));
        self.sheet("out/grades.csv")
    }

    pub fn database(&self) -> Connection {
        Connection::open(self.path("out/class.sqlite")).unwrap()
    }

    /// The id and the work that the scoring page would post for this student.
    pub fn student(&self, name: &str) -> (String, String) {
        let query = "SELECT id, work FROM student WHERE identity ->> 'name' = ?";
        self.database()
            .query_row(query, [name], |row| row.try_into())
            .unwrap()
    }

    /// Gives each student this many of the rubric's 10 points.
    pub fn mark(&self, marks: &[(&str, u8)]) {
        let scorer = self.scorer();
        for (name, total) in marks {
            let scores = [0, 2, 4, 6, 8].map(|given| total.saturating_sub(given).min(2));
            scorer.score(&self.student(name), &scores);
        }
    }

    /// Exports into this gradebook. Returns what was printed, and each row's new cell in the column.
    /// That cell is blank for a row which the filled file leaves out.
    pub fn fill(&self, gradebook: &str, column: &str) -> (String, Vec<String>) {
        self.put("book.csv", gradebook);
        let said = self.run("export out --gradebook book.csv");
        let filled = self.sheet("out/gradebook-filled.csv");
        let mut reader = csv::Reader::from_path(self.path("book.csv")).unwrap();
        let cells = reader.records().map(Result::unwrap).map(|row| {
            let is_same = |new: &&BTreeMap<String, String>| match new.get("Student") {
                Some(_) => new["ID"] == row[1],
                None => true,
            };
            let new = filled.get(&row[0]).filter(is_same);
            new.map_or(String::new(), |new| new[column].clone())
        });
        (said, cells.collect())
    }

    pub fn feedback(&self, name: &str) -> String {
        let ending = format!("{:.8}.html", self.student(name).0);
        let mut pages = fs::read_dir(self.path("out/feedback"))
            .unwrap()
            .map(|page| page.unwrap().path());
        fs::read_to_string(
            pages
                .find(|page| page.to_string_lossy().ends_with(&ending))
                .unwrap(),
        )
        .unwrap()
    }

    /// Makes this folder a term in which Lesson 20 is worth 10 points, all for its checks.
    /// `top` has the scheme's own keys, and `rest` the lesson's and then any tables.
    pub fn scheme(&self, top: &str, rest: &str) {
        let lesson = "[[lesson]]\nid = 20\npoints.guard = 10\nweights.checks = 1";
        let scheme =
            format!("version = 1\ntime_zone = 'America/New_York'\n{top}\n{lesson}\n{rest}");
        self.put("scheme.toml", scheme);
    }

    /// Runs `classroom gradebook`, and returns the term's sheet.
    pub fn marks(&self) -> Sheet {
        self.run("gradebook .");
        self.sheet("marks/marks.csv")
    }

    pub fn scorer(&self) -> Scorer {
        self.scorer_of("out")
    }

    pub fn scorer_of(&self, words: &str) -> Scorer {
        let mut process = self
            .command(&format!("score {words} --no-browser"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line.trim().strip_prefix("Score at ").unwrap().to_string();
        let parts: Vec<&str> = address.split('/').collect();
        Scorer {
            process,
            host: parts[2].into(),
            token: parts[3].into(),
            address,
        }
    }
}

/// A running `classroom score`, which is killed when dropped.
pub struct Scorer {
    process: Child,
    pub address: String,
    pub host: String,
    pub token: String,
}

impl Scorer {
    pub fn raw(&self, request_line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let request = format!(
            "{request_line} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (
            reply[9..12].parse().unwrap(),
            reply.split_once("\r\n\r\n").unwrap().1.into(),
        )
    }

    pub fn page(&self, id: &str) -> String {
        self.raw(
            &format!("GET /{}/{id}", self.token),
            &format!("Host: {}", self.host),
            "",
        )
        .1
    }

    /// What the page is told is stored.
    pub fn stored(&self, id: &str) -> serde_json::Value {
        self.page(&format!("{id}.json")).parse().unwrap()
    }

    /// Presses the button with this text, in one of the student's panels.
    pub fn press(&self, id: &str, panel: &str, text: &str) -> u16 {
        let stored = self.stored(id);
        let mut buttons = stored["panels"][panel]
            .as_str()
            .unwrap()
            .split("data-post=\"")
            .skip(1);
        let button = buttons.find(|rest| rest.split("</button>").next().unwrap().contains(text));
        let posted = button.expect(text).split('"').next().unwrap();
        let mut change: serde_json::Value = posted.replace("&quot;", "\"").parse().unwrap();
        change["student"] = id.into();
        change["work"] = stored["work"].clone();
        self.post(change)
    }

    pub fn post(&self, change: serde_json::Value) -> u16 {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}", self.host);
        self.raw(
            &format!("POST /{}/save", self.token),
            &headers,
            &change.to_string(),
        )
        .0
    }

    pub fn score(&self, (student, work): &(String, String), scores: &[u8]) {
        for (dimension, points) in [
            "prediction",
            "construction",
            "connection",
            "transfer",
            "evidence",
        ]
        .iter()
        .zip(scores)
        {
            let change = serde_json::json!({"change": "score", "student": student, "work": work, "dimension": dimension, "points": points});
            assert_eq!(self.post(change), 200);
        }
    }
}

impl Drop for Scorer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// A Canvas gradebook of these `"Last, First",id` rows. Its first row is the points possible.
pub fn canvas_gradebook(people: &[&str]) -> String {
    let rows: String = people.iter().map(|row| format!("{row},,A,\n")).collect();
    format!("Student,ID,SIS Login ID,Section,Lesson 20 (7)\n    Points Possible,,,,10\n{rows}")
}

pub fn column<'a>(sheet: &'a Sheet, name: &str) -> Vec<(&'a str, &'a str)> {
    sheet
        .iter()
        .map(|(student, row)| (student.as_str(), row[name].as_str()))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is not in:\n{text}");
}
