use super::*;
use crate::prelude::{Value, json};

const ASK: &str =
    r#"> {"id":3,"method":"tools/call","params":{"name":"word_count","arguments":{}}}"#;
const REPLY: &str = r#"< {"id":3,"result":{"content":[{"type":"text","text":"4"}]}}"#;
const NOTICE: &str = r#"< {"method":"notifications/message"}"#;

fn drawn(lines: &[&str]) -> Panel {
    let entry = |line: &&str| {
        let direction = if line.starts_with('>') { "in" } else { "out" };
        let text = &line[2..];
        json!({"version": 1, "direction": direction, "text": &text[..text.len().min(2000)], "bytes": text.len()})
    };
    let log: Vec<Value> = lines.iter().map(entry).collect();
    wire_log_diagram("wire", &log, ClientLimits::STRICT)
}

fn notes(lines: &[&str]) -> Vec<String> {
    let drawing = drawn(lines).to_string();
    let notes = drawing.lines().filter(|row| row.starts_with("│ "));
    notes
        .map(|row| row.trim_matches(['│', ' ']).into())
        .collect()
}

#[test]
fn a_good_exchange_has_no_mark_and_its_lifelines_are_straight() {
    let ping = [r#"< {"id":3,"method":"ping"}"#, r#"> {"id":3,"result":{}}"#];
    let lines = [ASK, NOTICE, ping[0], ping[1], REPLY];
    assert_eq!(notes(&lines), [""; 0]);
    let drawing = drawn(&lines).to_string();
    assert!(
        drawing.contains("├── #3 tools/call word_count {} ─")
            && drawing.contains("─ #3 result \"4\" ──┤")
    );
    assert!(
        drawing
            .lines()
            .skip(1)
            .all(|row| row.chars().count() == WIDTH)
    );
}

#[test]
fn each_broken_rule_is_named() {
    let cancel = r#"> {"method":"notifications/cancelled","params":{"requestId":3}}"#;
    let long = |bytes| format!(r#"< {{"id":3,"result":{{"pad":"{}"}}}}"#, "x".repeat(bytes));
    let old = r#"< {"id":3,"result":{"protocolVersion":"2024-11-05"}}"#;
    assert_eq!(
        notes(&[ASK, REPLY, REPLY]),
        ["✗ #3 has been answered already"]
    );
    assert_eq!(notes(&[REPLY]), ["✗ no request had the id 3"]);
    assert_eq!(notes(&[ASK]), ["… no reply in this log"]);
    assert_eq!(
        notes(&[ASK, "< hello", REPLY]),
        ["✗ this line is not a JSON message"]
    );
    assert_eq!(notes(&[ASK, old]), ["✗ this client speaks only 2025-06-18"]);
    assert_eq!(
        notes(&[ASK, cancel, REPLY]),
        ["… late: #3 was cancelled. That breaks no rule"]
    );
    assert_eq!(
        notes(&[ASK, &long(70_000)]),
        ["✗ no newline within the limit of 65536 bytes"]
    );
    assert_eq!(notes(&[ASK, &long(7_000)]), [""; 0]);
    assert_eq!(notes(&[NOTICE; 16]), [""; 0]);
    assert_eq!(
        notes(&[NOTICE; 17]),
        ["✗ over the limit of 16 notifications before a reply"]
    );
}

#[test]
fn a_long_log_is_shortened_around_its_marks() {
    let quiet = [ASK, REPLY].repeat(100);
    let lines = [&quiet[..], &["< <script>"], &quiet[..]].concat();
    let panel = drawn(&lines);
    assert_eq!(panel.to_string().matches("(180 more)").count(), 2);
    assert!(panel.html().contains("&lt;script&gt;") && !panel.html().contains("<script>"));
}

fn picture(parties: &[&str], rows: Vec<DiagramRow>) -> String {
    let diagram = Diagram {
        parties: parties.iter().map(|name| name.to_string()).collect(),
        rows: rows.into_iter().map(|row| (None, row)).collect(),
    };
    Panel::default().diagram(&diagram).to_string()
}

fn arrow(from: usize, to: usize, label: &str) -> DiagramRow {
    let label = label.into();
    DiagramRow::Arrow { from, to, label }
}

fn action(party: usize, label: &str) -> DiagramRow {
    DiagramRow::Action {
        party,
        symbol: '●',
        label: label.into(),
    }
}

#[test]
fn a_label_that_is_longer_than_its_arrow_goes_above_it() {
    let rows = vec![
        arrow(0, 1, "POST /mcp"),
        arrow(0, 1, "GET /.well-known/oauth-protected-resource"),
        arrow(2, 0, "200"),
        action(2, "signs"),
    ];
    let expected = "\
client                              shop                               sign-in
├── POST /mcp ───────────────────────►│                                      │
│   GET /.well-known/oauth-protected-resource                                │
├────────────────────────────────────►│                                      │
│◄────────────────────────────────────┼─────────────────────────────── 200 ──┤
│                                     │                                signs ●
";
    assert_eq!(picture(&["client", "shop", "sign-in"], rows), expected);
}

/// A teacher's own program can send any diagram, even one with a party that it does not list.
#[test]
fn every_line_has_the_same_width_whatever_the_parties_and_labels() {
    for count in 0..=5 {
        let mut rows = Vec::new();
        for length in [0, 1, 9, 68, 69, 400] {
            let label = "é".repeat(length);
            for from in 0..=count {
                rows.push(action(from, &label));
                rows.extend((0..=count).map(|to| arrow(from, to, &label)));
            }
        }
        let drawn = picture(&vec!["party"; count], rows);
        assert!(drawn.lines().all(|line| line.chars().count() == WIDTH));
    }
}

#[test]
fn the_words_say_who_sent_each_message_and_which_is_marked() {
    let diagram = Diagram {
        parties: vec!["client".into(), "shop".into()],
        rows: vec![
            (None, arrow(0, 1, "<ping>")),
            (None, DiagramRow::Gap(2)),
            (Some(Tone::Bad), action(1, "runs buy")),
            (Some(Tone::Bad), DiagramRow::Note("✗ no token".into())),
        ],
    };
    let expected = "<ol><li>From client to shop: &lt;ping&gt;</li><li>Messages left out here: 2</li>\
        <li>At shop: runs buy (marked as wrong)</li><li>Note: no token</li></ol>";
    assert!(Panel::default().diagram(&diagram).html().contains(expected));
}
