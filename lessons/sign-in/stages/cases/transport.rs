//! Stages 1 and 2: a server that wants no token.

use super::super::evidence::{Rule, Step::*};
use super::super::run::{Run, Verdict};
use super::super::script::{self, Script, Stream};
use serde_json::Value;
use teaching_http::wire::Ending;

const RESULT: Rule = Rule {
    id: "result",
    hint: "POST the call, and print the text of its result unchanged, as {\"result\": TEXT}. End the line with a newline, and flush it",
    shows: &[(Reply, "")],
};
pub const NO_RESULT: Rule = Rule {
    id: "no-result",
    hint: "a JSON-RPC `error`, a result with `isError` and a body that is not JSON each end the call with an `error` line, whatever the HTTP status is",
    shows: &[(Reply, "")],
};
const NOT_AN_ERROR: Rule = Rule {
    id: "not-an-error",
    hint: "this result is a success. Only `\"isError\": true` marks a tool's error, and an earlier call's error does not spoil this one",
    shows: &[(Reply, "isError content")],
};
const STREAM: Rule = Rule {
    id: "stream",
    hint: "if the `Content-Type` starts with text/event-stream, the body is a series of events. Each has a message after `data:`, and the reply is the one with your request's id",
    shows: &[(Progress, ""), (Reply, "")],
};
const SPELLING: Rule = Rule {
    id: "event-spelling",
    hint: "a line ends with \\n or \\r\\n and nothing else, and only a blank line ends an event. Join all of an event's `data:` lines, with or without a space after the colon. Pass over other lines, and an event with no data",
    shows: &[(Reply, "")],
};
const STRAYS: Rule = Rule {
    id: "other-messages",
    hint: "pass over a message that is neither a progress notification nor the reply with your request's id",
    shows: &[(Progress, ""), (Reply, "")],
};
const PIECES: Rule = Rule {
    id: "event-pieces",
    hint: "one read may end in the middle of a line or of a character, and one event may be long. Decode whole lines, and not whatever a read brings",
    shows: &[(Reply, "")],
};
const AS_IT_COMES: Rule = Rule {
    id: "as-it-comes",
    hint: "this server sends its reply only when the user has seen the progress. Print each `progress` line as its event arrives, and don't read the whole body first",
    shows: &[(Progress, "")],
};
const STOPS_AT_REPLY: Rule = Rule {
    id: "stops-at-reply",
    hint: "this server leaves the stream open after its reply. Stop reading when you have the reply",
    shows: &[(Reply, "")],
};
const BROKEN_STREAM: Rule = Rule {
    id: "broken-stream",
    hint: "this stream ends before the blank line that would finish its reply, so the call ends with an `error` line",
    shows: &[(Reply, "")],
};

pub fn one_post() -> Verdict {
    let mut run = Run::new(Script::open());
    run.answers(RESULT, |_| {})?;
    for reply in [
        script::Reply::Error(200),
        script::Reply::Error(500),
        script::Reply::ToolError,
        script::Reply::BadGateway,
    ] {
        run.refuses(NO_RESULT, |script| script.reply = reply)?;
    }
    run.answers(NOT_AN_ERROR, |script| {
        script.reply = script::Reply::SaysNoError;
        script.text.insert_str(0, "Error:");
    })?;
    run.answers(RESULT, |script| script.text.clear())?;
    run.finish()
}

pub fn streamed_reply() -> Verdict {
    let plain = Stream::PLAIN;
    let mut run = Run::new(Script::open());
    run.answers(STREAM, |script| script.stream = Some(plain))?;
    run.answers(STREAM, |script| {
        script.stream = Some(Stream {
            content_type: "text/event-stream; charset=utf-8",
            ..plain
        });
    })?;
    let spellings: [fn(&Value) -> String; 5] = [
        |message| format!("data: {message}\r\n\r\n"),
        |message| format!("data:{message}\n\n"),
        |message| {
            format!(":data: x\n\nid: 1\ndata:\n\n\nevent: message\ndata: {message}\nid: 2\n\n")
        },
        |message| on_many_lines(message, "\n"),
        |message| on_many_lines(message, "\r\n"),
    ];
    for spell in spellings {
        run.answers(SPELLING, |script| {
            script.stream = Some(Stream { spell, ..plain })
        })?;
    }
    run.answers(SPELLING, |script| {
        script.text += "a\u{2028}b\u{85}c";
        script.stream = Some(plain);
    })?;
    run.answers(STRAYS, |script| {
        script.stream = Some(Stream {
            has_strays: true,
            notifications: 0,
            ..plain
        });
    })?;
    for (letters, piece_bytes) in [(40, 31), (60_000, 50_000)] {
        run.answers(PIECES, |script| {
            script.text += &"茶".repeat(letters);
            script.stream = Some(Stream {
                piece_bytes,
                ..plain
            });
        })?;
    }
    for reply in [script::Reply::Error(200), script::Reply::ToolError] {
        run.refuses(NO_RESULT, |script| {
            script.reply = reply;
            script.stream = Some(plain);
        })?;
    }
    let first_half: fn(&str) -> String = |event| event.chars().take(40).collect();
    for (cut, ending) in [
        (first_half, Ending::Whole),
        (first_half, Ending::CutShort),
        (|event| event.replace("\n\n", "\n"), Ending::Whole),
    ] {
        run.refuses(BROKEN_STREAM, |script| {
            script.stream = Some(Stream {
                notifications: 0,
                cut: Some(cut),
                ending,
                ..plain
            });
        })?;
    }
    run.answers(AS_IT_COMES, |script| {
        script.stream = Some(Stream {
            waits_for_progress: true,
            ..plain
        });
    })?;
    run.answers(STOPS_AT_REPLY, |script| {
        script.stream = Some(Stream {
            ending: Ending::Held,
            ..plain
        });
    })?;
    // The client's exit is not awaited, since a stream that it has left open may delay that.
    run.answers(RESULT, |_| {})
}

fn on_many_lines(message: &Value, ending: &str) -> String {
    let pretty = format!("{message:#}");
    let lines: Vec<String> = pretty.lines().map(|line| format!("data: {line}")).collect();
    lines.join(&format!("{ending}: keep-alive{ending}")) + ending + ending
}
