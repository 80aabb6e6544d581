//! Makes a synthetic term, with a scheme, a roster, a download for each of three lessons, and the
//! marks of a project.

use super::examples::with_examples;
use super::learner::Materials;
use super::packing::{Layout, Packer};
use super::{Request, project};
use crate::scheme::{self, template};
use crate::sheet;
use crate::terminal::say;
use anyhow::Result;
use grader::Kit;
use grader::course::Lesson;
use jiff::civil::{DateTime, date};
use std::fs;

const LESSONS: usize = 3;
/// Each lesson is due at 17:00 on one of these days of October 2025.
const DUE: [i8; LESSONS] = [3, 10, 17];
const WORKSHEET_HEADER: &str =
    "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)";
/// Each of these is named for the rule of the scheme that they show.
const SPECIAL_STUDENTS: [&str; 8] = [
    "Sample Right",
    "Sample Untouched",
    "Sample Late",
    "Sample Extended",
    "Sample Absent",
    "Sample Leader",
    "Sample Partner",
    "Sample Copier",
];

pub fn write(kit: &Kit, request: &Request) -> Result<()> {
    let out = &request.out;
    let downloads = request.out.join("downloads");
    let lessons = kit
        .course
        .lessons
        .iter()
        .filter(|one| one.package().is_none());
    let lessons: Vec<_> = lessons.take(LESSONS).collect();
    let ordinary = (1..=request.students).map(|seat| format!("Sample {seat:02}"));
    let names: Vec<_> = SPECIAL_STUDENTS
        .map(String::from)
        .into_iter()
        .chain(ordinary)
        .collect();
    fs::create_dir_all(&downloads)?;
    let mut text = include_str!("scheme.toml").to_string();
    for (week, lesson) in lessons.iter().enumerate() {
        let materials = Materials::read(kit, lesson)?;
        let staging = tempfile::tempdir_in(out)?;
        let mut packer = Packer::new(staging.path(), request.layout, lesson)?;
        let mut times = Vec::new();
        for (seat, name) in names.iter().enumerate() {
            let work = match (name.as_str(), week) {
                ("Sample Absent", 1) | ("Sample Partner", _) => None,
                ("Sample Untouched", _) => Some(materials.mark_as_synthetic(&materials.starter)),
                ("Sample Copier", _) => Some(materials.copy_of(SPECIAL_STUDENTS.len())),
                _ if seat < SPECIAL_STUDENTS.len() => Some(materials.reference_starting_with("")),
                _ => Some(materials.learner(seat).work),
            };
            let is_late = week == 1 && ["Sample Late", "Sample Extended"].contains(&name.as_str());
            let day = DUE[week] + if is_late { 2 } else { 0 };
            let time = work.as_ref().map(|_| date(2025, 10, day).at(12, 0, 0, 0));
            times.push(row_of_times(name, seat, time, request.layout));
            let files = match work {
                Some(work) if name != "Sample Untouched" => {
                    with_examples(kit, lesson, seat.checked_sub(SPECIAL_STUDENTS.len()), work)?
                }
                work => work
                    .into_iter()
                    .map(|work| (materials.file_name().into(), work.into()))
                    .collect(),
            };
            packer.add(name, is_late, files)?;
        }
        packer.finish()?;
        let id = &lesson.id;
        fs::rename(
            staging.path().join("submissions.zip"),
            downloads.join(format!("{id}.zip")),
        )?;
        let header: Vec<&str> = match request.layout {
            Layout::Moodle => WORKSHEET_HEADER.split(',').collect(),
            _ => vec!["Student", "ID", "Section", "Submitted at"],
        };
        sheet::write_table(&downloads.join(format!("{id}-times.csv")), &header, times)?;
        text += &scheme_entry(lesson, week);
    }
    text += project::SCHEME_ENTRY;
    if request.layout == Layout::Moodle {
        text += "lms_out_of = 100\n";
    }
    let students = names.iter().enumerate();
    let students = students.map(|(seat, name)| (name, roster_id(seat, request.layout)));
    fs::write(out.join(project::FILE), project::marks(students))?;
    if let Some(second) = lessons.get(1) {
        text += &format!(
            "\n[[extension]]\nstudent = \"Sample Extended\"\nlesson = {:?}\ndue = \"2025-10-{} 17:00\"\n",
            second.id,
            DUE[1] + 3
        );
    }
    fs::write(out.join(scheme::FILE), text)?;
    write_roster(request, &lessons, &names)?;
    let out = out.display();
    say(&format!(
        "Wrote a synthetic term in {out}. Read its scheme.toml, which counts the checks, the \
         students' own examples, a rubric and a project. Next:"
    ));
    let run = |words: String| say(&format!("  cargo run --bin classroom {words}"));
    for Lesson { id, .. } in &lessons {
        run(format!(
            "grade {id} {out}/downloads/{id}.zip --out {out}/{id}"
        ));
    }
    for Lesson { id, .. } in lessons.iter().skip(1) {
        run(format!(
            "score {out}/{id} --marker First    # and as Second"
        ));
    }
    run(format!("likeness {out}/{}", lessons[lessons.len() - 1].id));
    if let Some(Lesson { id, .. }) = lessons.get(1) {
        run(format!("viva {out}/{id}"));
    }
    run(format!("gradebook {out}"));
    say(&format!(
        "{out}/{} has four slips on purpose, which `gradebook` lists. Correct them there, or override a mark:",
        project::FILE
    ));
    run(format!(
        "override {out}/project \"Sample Untouched\" --mark 20 --marker First --reason \"Presented later\""
    ));
    let other_layout = match request.layout {
        Layout::Canvas => "moodle",
        _ => "canvas",
    };
    say(&format!(
        "Then run `gradebook` again. For an LMS, it also writes the ZIPs that return the feedback.\n\
         To rehearse the other LMS, make a second term with --layout {other_layout}."
    ));
    Ok(())
}

/// The first lesson is marked by its checks alone, and the third has a rubric of its own.
fn scheme_entry(lesson: &Lesson, week: usize) -> String {
    let marking = [
        "out_of = 10\nweights = { checks = 100 }",
        "out_of = 20\nweights = { checks = 50, examples = 10, rubric = 40 }",
        "out_of = 30\nweights = { checks = 50, rubric = 50 }\nrubric = \"short\"",
    ];
    let points = lesson.exercises.iter().zip([4.0, 2.0].into_iter().cycle());
    format!(
        "\n[[lesson]]\nid = {id:?}\n{}\npoints = {}\ndue = \"2025-10-{:02} 17:00\"\ntimes = \"downloads/{id}-times.csv\"\n",
        marking[week],
        template::points(points.map(|(exercise, points)| (&exercise.name, points))),
        DUE[week],
        id = lesson.id,
    )
}

fn person_columns(layout: Layout) -> [&'static str; 3] {
    match layout {
        Layout::Moodle => ["First name", "Last name", "Email address"],
        _ => ["Student", "ID", "Section"],
    }
}

/// The cells that identify a student, with the id that `Packer` gives them.
fn person_cells(name: &str, seat: usize, layout: Layout) -> Vec<String> {
    let (first, last) = name.split_once(' ').unwrap_or_default();
    let id = roster_id(seat, layout);
    match layout {
        Layout::Moodle => vec![first.into(), last.into(), id],
        _ => vec![format!("{last}, {first}"), id, "Synthetic".into()],
    }
}

fn roster_id(seat: usize, layout: Layout) -> String {
    let number = 1_001 + seat;
    match layout {
        Layout::Moodle => format!("{number}@example.invalid"),
        _ => number.to_string(),
    }
}

fn row_of_times(name: &str, seat: usize, time: Option<DateTime>, layout: Layout) -> Vec<String> {
    let written = |format| time.map_or("-".into(), |time| time.strftime(format).to_string());
    match layout {
        Layout::Moodle => vec![
            format!("Participant {}", 1_001 + seat),
            name.into(),
            String::new(),
            "100.00".into(),
            written("%A, %-d %B %Y, %-I:%M %p"),
        ],
        _ => [
            person_cells(name, seat, layout),
            vec![written("%Y-%m-%d %H:%M")],
        ]
        .concat(),
    }
}

fn write_roster(request: &Request, lessons: &[&Lesson], names: &[String]) -> Result<()> {
    let is_moodle = request.layout == Layout::Moodle;
    let columns: Vec<_> = lessons
        .iter()
        .map(|lesson| lesson.title.as_str())
        .chain([project::TITLE])
        .zip(501..)
        .map(|(title, id)| {
            if is_moodle {
                format!("Assignment: {title} (Real)")
            } else {
                format!("{title} ({id})")
            }
        })
        .collect();
    let mut header = person_columns(request.layout).to_vec();
    header.extend(columns.iter().map(String::as_str));
    let row = |start: Vec<String>, cell: &str| [start, vec![cell.into(); columns.len()]].concat();
    let possible = (!is_moodle).then(|| {
        row(
            vec!["    Points Possible".into(), String::new(), String::new()],
            "100.00",
        )
    });
    let people = names.iter().enumerate();
    let people = people.map(|(seat, name)| row(person_cells(name, seat, request.layout), ""));
    let rows = possible.into_iter().chain(people).collect();
    sheet::write_table(&request.out.join("roster.csv"), &header, rows)
}
