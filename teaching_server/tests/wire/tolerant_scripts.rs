//! The launched client against shell scripts, and with faulty decisions.

use mcp_lab::client::ClientError::{self, *};
use mcp_lab::client::{Client, LARGE_FRAME_BYTES, Settings};
use mcp_lab::decisions::{Decided, Decisions, supplied};
use mcp_lab::prelude::*;
use mcp_lab::rules::Supplied;

use crate::support::*;

const TOOLS: &str = r#"[{"name":"word_count","inputSchema":{}}]"#;

fn reply(id: u64, result: &str) -> String {
    format!(r#"read line; echo '{{"jsonrpc":"2.0","id":{id},"result":{result}}}';"#)
}

/// A modern server that runs `script` once it has listed its tool. The call has id 3.
fn counted_by(script: &str) -> Result<String, ClientError> {
    let opening = reply(1, r#"{"supportedVersions":["2026-07-28"]}"#)
        + &reply(2, &format!(r#"{{"tools":{TOOLS}}}"#));
    let mut client = launch(shell(&format!("{opening} {script} read line")), patient());
    client.initialize()?;
    count(&mut client)
}

#[test]
fn content_of_every_kind_becomes_text() {
    let content = r#"{"content":[{"type":"resource","resource":{"uri":"a:b","text":"hi"}},{"type":"resource_link","uri":"c:d"},{"type":"new"}]}"#;
    assert_eq!(
        counted_by(&format!("echo; {}", reply(3, content))).unwrap(),
        "[resource: a:b]\nhi\n[resource_link: c:d]\n[new]"
    );
    assert_eq!(
        counted_by(&reply(3, r#"{"content":[],"structuredContent":[3]}"#)).unwrap(),
        "[3]"
    );
    for result in [
        r#"{"resultType":"input_required","content":[]}"#,
        r#"{"content":[{"type":"text"}]}"#,
    ] {
        assert!(
            matches!(counted_by(&reply(3, result)), Err(Malformed(_))),
            "{result}"
        );
    }
}

#[test]
fn a_line_may_fill_its_limit_and_a_flood_may_not_go_on() {
    let start = r#"{"jsonrpc":"2.0","id":3,"result":{"content":[{"type":"text","text":""#;
    let end = r#""}]}}"#;
    let room = LARGE_FRAME_BYTES - start.len() - end.len() - 1;
    let of = |bytes| {
        counted_by(&format!(
            r"read line; printf '{start}'; head -c {bytes} /dev/zero | tr '\0' x; echo '{end}';"
        ))
    };
    assert_eq!(of(room).map(|text| text.len()), Ok(room));
    assert!(matches!(of(room + 1), Err(Frame(_))));
    let flood = counted_by(r#"yes '{"jsonrpc":"2.0","method":"notifications/progress"}';"#);
    assert!(
        matches!(&flood, Err(Malformed(why)) if why.contains("10000 messages")),
        "{flood:?}"
    );
}

#[test]
fn an_error_with_no_id_answers_the_probe_and_names_stay_distinct_across_pages() {
    let script = [
        r#"read line; echo '{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"what?"}}';"#.into(),
        reply(2, r#"{"protocolVersion":"2025-03-26"}"#),
        "read initialized;".into(),
        reply(3, &format!(r#"{{"tools":{TOOLS},"nextCursor":"a"}}"#)),
        reply(4, &format!(r#"{{"tools":{TOOLS}}}"#)),
    ];
    let mut client = launch(shell(&script.concat()), patient());
    assert!(matches!(client.initialize(), Err(Malformed(why)) if why.contains("share a name")));
    assert_eq!(client.era(), Some(&(Era::Legacy, "2025-03-26".into())));
}

#[test]
fn a_program_that_only_dies_is_started_twice_and_quoted() {
    let lab = Lab::new();
    let mut command = shell(r#"echo start >> "$0"; echo no such package >&2"#);
    command.arg(lab.path(""));
    let outcome = launch(command, patient()).initialize();
    assert!(
        matches!(&outcome, Err(Disconnected(why)) if why.contains("no such package")),
        "{outcome:?}"
    );
    assert_eq!(
        std::fs::read_to_string(lab.path("")).unwrap(),
        "start\nstart\n"
    );
}

/// Has no clock, and no cap on pages.
struct Unbounded;

impl Decisions for Unbounded {
    fn track(
        &mut self,
        ledger: Ledger,
        event: LedgerEvent,
        _: u64,
    ) -> Decided<(Ledger, Vec<Settled>)> {
        Ok(supplied::track(ledger, event, 0))
    }

    fn next_cursor(&mut self, page: &Value, _: usize, max_pages: usize) -> Decided<Option<String>> {
        Ok(supplied::next_cursor(page, 1, max_pages))
    }
}

#[test]
fn decisions_that_would_go_on_for_ever_meet_a_backstop() {
    for (mode, culprit) in [("hang", "track"), ("endless-pages", "next_cursor")] {
        let lab = Lab::new();
        let settings = Settings {
            deadline: BRIEF,
            max_pages: 3,
            ..patient()
        };
        let mut client = Client::launch(
            move || lab.server(mode),
            Box::new(Supplied),
            Box::new(Unbounded),
            settings,
        )
        .unwrap();
        let outcome = client.initialize().and_then(|()| count(&mut client));
        assert!(
            matches!(&outcome, Err(Backstop(why)) if why.contains(culprit)),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_question_is_quoted_and_half_an_emoji_is_mended() {
    let asks = r#"{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create","params":{"message":"Which size?"}},"b":{"method":"roots/list"}}}"#;
    let said = counted_by(&reply(3, asks)).unwrap_err().to_string();
    assert!(
        said.contains("\"Which size?\"") && said.contains("roots/list"),
        "{said}"
    );
    let cut = r#"read line; printf '%s\n' '{"jsonrpc":"2.0","id":3,"result":{"content":[{"type":"text","text":"a\ud83d"}]}}';"#;
    assert_eq!(counted_by(cut).unwrap(), "a\u{fffd}");
}

#[test]
fn a_byte_order_mark_is_skipped_before_the_first_message_alone() {
    let mark = r"printf '\357\273'; printf '\277';";
    let hello = reply(1, r#"{"protocolVersion":"2025-06-18"}"#);
    let strict = shell(&format!(
        "{mark} {hello} read line; {mark} {}",
        reply(2, "{}")
    ));
    let mut client = Client::start(strict, Box::new(Supplied), &[])
        .unwrap()
        .with_deadline(AMPLE);
    assert_eq!(client.agree(), Ok(Era::Legacy));
    assert!(matches!(client.initialize(), Err(NotJson(_))));
    let modern = reply(1, r#"{"supportedVersions":["2026-07-28"]}"#);
    let mut client = launch(shell(&format!("{mark} {modern}")), patient());
    assert!(matches!(client.agree(), Ok(Era::Modern(_))));
}

#[test]
fn only_a_success_clears_a_doubt() {
    for (body, doubts) in [
        (r#""result":{"content":[]}"#, 0),
        (r#""result":{"content":[],"isError":true}"#, 1),
        (
            r#""result":{"resultType":"input_required","requestState":"a"}"#,
            1,
        ),
        (
            r#""error":{"code":-32603,"message":"charged, then crashed"}"#,
            1,
        ),
    ] {
        let script = reply(1, r#"{"supportedVersions":["2026-07-28"]}"#)
            + &reply(2, &format!(r#"{{"tools":{TOOLS}}}"#))
            + &format!(r#"read line; echo '{{"jsonrpc":"2.0","id":3,{body}}}'"#);
        let settings = Settings {
            needs_approval: vec!["word_count".into()],
            ..patient()
        };
        let mut client = launch(shell(&script), settings);
        client.initialize().unwrap();
        client.approve("word_count", json!({})).unwrap();
        let outcome = client.call_tool("word_count", json!({}));
        assert!(!matches!(outcome, Err(Disconnected(_))));
        assert_eq!(client.in_doubt().len(), doubts, "{body}");
    }
}
