//! Times the likeness report and the scoring page, in a class of 3,000 that has a marking scheme.
//!
//! Grading that many takes many minutes, so the rows are copies of 40 graded ones. Each
//! copy gets lines and words that about 25 others share, which is the report's hardest case.

use super::Figure;
use super::verdict::program;
use crate::root;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use rusqlite::{Connection, params};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const STUDENTS: usize = 3_000;
const GRADED: usize = 40;
const SHARERS: usize = 25;
const VISITS: usize = 40;

struct Class {
    classroom: PathBuf,
    term: TempDir,
    ids: Vec<String>,
    dimension: String,
}

pub fn likeness() -> Result<Vec<Figure>> {
    let class = Class::make()?;
    let started = Instant::now();
    testkit::run(class.command("likeness class").stdout(Stdio::null()))?;
    let elapsed = started.elapsed();
    let flagged = std::fs::read_to_string(class.term.path().join("class/likeness.csv"))?;
    ensure!(
        flagged.lines().count() > STUDENTS,
        "the shared lines were not found"
    );
    Ok(vec![figure("`classroom likeness`", elapsed, 30_000.0)])
}

pub fn scoring() -> Result<Vec<Figure>> {
    let class = Class::make()?;
    let mut command = class.command("score class --no-browser --marker One");
    let mut server = command.stdout(Stdio::piped()).spawn()?;
    let mut line = String::new();
    let output = server.stdout.take().context("no output")?;
    let visited = (BufReader::new(output)
        .read_line(&mut line)
        .map_err(Into::into))
    .and_then(|_| class.visit(&line));
    server.kill()?;
    server.wait()?;
    let percentile_90 = |mut times: Vec<Duration>| {
        times.sort();
        times[VISITS * 9 / 10]
    };
    let [pages, scores] = visited?.map(percentile_90);
    Ok(vec![
        figure("a student's scoring page, 90th percentile", pages, 100.0),
        figure(
            "saving a score and reading it back, 90th percentile",
            scores,
            100.0,
        ),
    ])
}

fn figure(what: &str, time: Duration, budget: f64) -> Figure {
    Figure {
        what: format!("{what}, {STUDENTS} students"),
        ours: time.as_secs_f64() * 1000.0,
        peer: "the budget",
        theirs: budget,
        unit: "ms",
        at_most: 1.0,
    }
}

impl Class {
    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(&self.classroom);
        command.args(words.split(' ')).current_dir(self.term.path());
        command
    }

    fn make() -> Result<Class> {
        let kit = Kit::at(root())?;
        let lesson = kit.course.lessons.iter().find(|one| one.is_notebook());
        let lesson = &lesson.context("the course has no notebook")?.id;
        let rubric = std::fs::read_to_string(root().join("lessons/rubric.toml"))?;
        let rubric: Value = toml::from_str(&rubric)?;
        let dimensions = rubric["dimension"].as_array().into_iter().flatten();
        let dimensions: Vec<_> = dimensions.filter_map(|one| one["id"].as_str()).collect();
        let class = Class {
            classroom: program(&kit, "classroom")?,
            term: tempfile::tempdir()?,
            ids: (0..STUDENTS).map(|seat| format!("{seat:016x}")).collect(),
            dimension: dimensions[0].into(),
        };
        let scheme = format!(
            "version = 1\ntime_zone = 'UTC'\nmarkers = {{ One = 1, Two = 1 }}\nlate.percent_a_day = 10\n\
             [[lesson]]\nid = '{lesson}'\nweights = {{ checks = 1, rubric = 1 }}\ndue = 2030-01-01"
        );
        std::fs::write(class.term.path().join("scheme.toml"), scheme)?;
        for words in [
            format!("demo {lesson} --tidy --students {GRADED} --out demo"),
            format!("grade {lesson} demo/submissions.zip --out class"),
        ] {
            testkit::run(class.command(&words).stdout(Stdio::null()))?;
        }
        multiply(
            &class.term.path().join("class/class.sqlite"),
            &class.ids,
            &dimensions,
        )?;
        Ok(class)
    }

    /// Returns the times to load a student's page, and the times to save a score and read it back.
    fn visit(&self, greeting: &str) -> Result<[Vec<Duration>; 2]> {
        let address = greeting.trim().split_once("http://");
        let (host, token) =
            (address.and_then(|(_, rest)| rest.split_once('/'))).context("no address")?;
        let ask = |method: &str, route: &str, body: String| {
            let started = Instant::now();
            let mut reply = String::new();
            let mut stream = TcpStream::connect(host)?;
            let headers = format!(
                "Host: {host}\r\nOrigin: http://{host}\r\nContent-Length: {}",
                body.len()
            );
            stream.write_all(
                format!("{method} /{token}{route} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes(),
            )?;
            stream.read_to_string(&mut reply)?;
            ensure!(reply.starts_with("HTTP/1.0 200"), "{reply:.300}");
            Ok(started.elapsed())
        };
        let mut pages = Vec::new();
        let mut scores = Vec::new();
        for id in self.ids.iter().step_by(STUDENTS / VISITS) {
            pages.push(ask("GET", id, String::new())?);
            let score = json!({"change": "score", "student": id, "work": id, "dimension": self.dimension, "points": 2});
            scores.push(
                ask("POST", "save", score.to_string())?
                    + ask("GET", &format!("{id}.json"), String::new())?,
            );
        }
        Ok([pages, scores])
    }
}

/// Replaces the graded rows with a copy for each id, fully scored.
fn multiply(path: &Path, ids: &[String], dimensions: &[&str]) -> Result<()> {
    let mut database = Connection::open(path)?;
    let writing = database.transaction()?;
    let graded = (writing.prepare("SELECT outcome FROM student")?)
        .query_and_then([], |row| Ok(row.get::<_, String>(0)?.parse()?))?
        .collect::<Result<Vec<Value>>>()?;
    writing.execute("DELETE FROM student", [])?;
    for (seat, id) in ids.iter().enumerate() {
        let mut outcome = graded[seat % graded.len()].clone();
        let evidence = &mut outcome["evidence"];
        // Each student shares lines with two groups, which have different members.
        let groups = [seat / SHARERS, STUDENTS + seat % (STUDENTS / SHARERS)];
        let shared = groups
            .iter()
            .flat_map(|group| (0..12).map(move |line| group * 100 + line));
        let code = shared
            .clone()
            .map(|n| format!("\nlet x = y.get({n}).len() + {n};"));
        let own = evidence["code"].as_str().unwrap_or_default();
        evidence["code"] = json!(own.to_string() + &code.collect::<String>());
        let words: String = shared.map(|n| format!("the word{n} is ")).collect();
        evidence["documents"] = json!({"synthetic.md": words});
        let name = format!("Sample {seat:04}");
        let identity = json!({"key": id, "keys": [id], "name": name});
        writing.execute(
            "INSERT INTO student (id, work, sort_name, identity, outcome) VALUES (?1, ?1, ?2, ?3, ?4)",
            params![id, name, identity.to_string(), outcome.to_string()],
        )?;
        for dimension in dimensions {
            writing.execute(
                "INSERT INTO change (id, act, subject, work, field, value, marker)
                 VALUES (?1 || ?2, ?1 || ?2, ?1, ?1, 'score:' || ?2, '1', 'One')",
                [id.as_str(), dimension],
            )?;
        }
    }
    Ok(writing.commit()?)
}
