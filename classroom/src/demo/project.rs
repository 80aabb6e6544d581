//! Makes the marks of a synthetic term's project, as a colleague might send them: saved by a
//! spreadsheet that uses semicolons, and with the slips that `classroom gradebook` should list.

pub const TITLE: &str = "Project";
pub const FILE: &str = "project.csv";
pub const SCHEME_ENTRY: &str =
    "\n[[assessment]]\nid = \"project\"\nout_of = 40\nmarks = \"project.csv\"\n";

/// Each student comes with their ID on the roster.
pub fn marks<'a>(students: impl Iterator<Item = (&'a String, String)>) -> String {
    let mut text = String::from("\u{feff}SYNTHETIC marks for the project;;;\r\n");
    text += "Student;ID;Mark;Comment\r\n";
    for (seat, (name, id)) in students.enumerate() {
        let ordinary = format!("{};", 20 + seat * 7 % 19);
        let rows = match name.as_str() {
            "Sample Right" => vec!["38;A clear design, and well defended."],
            "Sample Untouched" => vec![";Not presented yet."],
            "Sample Late" => vec!["72;"],
            "Sample Extended" => vec!["87%;"],
            "Sample Absent" => vec!["EX;"],
            "Sample Leader" | "Sample Partner" => vec![],
            "Sample Copier" => vec!["18;", "22/40;Marked again."],
            _ => vec![ordinary.as_str()],
        };
        for mark_and_comment in rows {
            text += &format!("{name};{id};{mark_and_comment}\r\n");
        }
    }
    text + "Sample Team;;31,5;You shared the work well.\r\nSample Stranger;;25;\r\n;;;\r\nAverage;;31,2;\r\n"
}
