//! The client, with the supplied rules, against each of the server's modes.

use mcp_lab::client::{ClientError, Step};
use mcp_lab::prelude::*;
use mcp_lab::process::is_running;
use mcp_lab::rules::Supplied;

use crate::support::*;

fn the_call() -> Value {
    json!({"id": 3, "name": "word_count", "arguments": {"text": "one two three"}})
}

#[test]
fn each_mode_has_its_outcome_one_logged_call_and_no_leftover_process() {
    use ClientError::*;
    let too_long = || Err(Frame("a line is over the limit of 65536 bytes".into()));
    let wrong_id = |id| Err(Refused(format!("a reply to id {id}, while waiting for 3")));
    let exit = "the pipe is closed, and its last line on stderr was \
                \"teaching_server: scripted exit in the middle of a call\"";
    let rpc_error = Server {
        code: -32603,
        message: "scripted failure inside the server".into(),
    };
    for (mode, expected, stays_usable) in [
        ("normal", Ok("3".into()), true),
        ("stderr-log", Ok("3".into()), true),
        ("notify", Ok("3".into()), true),
        ("lingering", Ok("3".into()), true),
        ("wrong-id", wrong_id(999), false),
        ("stale", wrong_id(2), false),
        (
            "stdout-log",
            Err(NotJson("Counting the words now...".into())),
            false,
        ),
        ("oversized", too_long(), false),
        ("endless", too_long(), false),
        ("notify-flood", Err(TooManyNotifications), false),
        ("disconnect", Err(Disconnected(exit.into())), false),
        ("rpc-error", Err(rpc_error), true),
        (
            "tool-error",
            Err(Tool("scripted failure inside the tool".into())),
            true,
        ),
    ] {
        let lab = Lab::new();
        let mut client = connect(lab.server(mode), Supplied);
        assert_eq!(count(&mut client), expected, "{mode}");
        assert_eq!(lab.calls(), [the_call()], "{mode}");
        assert_eq!(client.stderr().contains("tools/call"), mode == "stderr-log");

        let again = count(&mut client);
        if stays_usable {
            assert_eq!(again, expected, "{mode}");
        } else {
            assert!(matches!(again, Err(Unusable(_))), "{mode}: {again:?}");
        }
        assert_closes(&mut client);
        assert_eq!(lab.calls().len(), 1 + usize::from(stays_usable), "{mode}");
    }
}

#[test]
fn old_version_is_refused_before_anything_else_is_sent() {
    let lab = Lab::new();
    let mut client = start(lab.server("old-version"), Supplied);
    assert_eq!(
        client.initialize(),
        Err(ClientError::Version("2024-11-05".into()))
    );
    assert!(matches!(count(&mut client), Err(ClientError::Unusable(_))));
    assert_closes(&mut client);
    assert_eq!((lab.calls().len(), lab.wire().len()), (0, 2));
}

#[test]
fn a_deadline_neither_undoes_the_call_nor_ends_the_server() {
    let lab = Lab::new();
    let mut client = connect(lab.server("hang"), Supplied).with_deadline(BRIEF);
    assert_eq!(count(&mut client), Err(ClientError::Deadline(BRIEF)));
    eventually("the call was logged", || lab.calls() == [the_call()]);
    assert!(is_running(client.server_id()));
    assert!(matches!(count(&mut client), Err(ClientError::Unusable(_))));
    assert_closes(&mut client);
}

#[test]
#[ignore = "slow"]
fn closing_a_lingering_server_takes_sigkill_and_ends_its_child() {
    let lab = Lab::new();
    let mut client = connect(lab.server("lingering"), Supplied);
    assert!(is_running(lab.grandchild()));
    let closing = client.close();
    assert!(!is_running(client.server_id()) && !is_running(lab.grandchild()));
    assert!(
        matches!(&closing.steps[..], [_, term, kill] if term.contains("SIGTERM") && kill.contains("SIGKILL"))
    );
    assert_eq!(client.close(), closing);
    assert!(matches!(count(&mut client), Err(ClientError::Unusable(_))));
}

#[test]
fn the_handshake_is_in_order_and_a_refused_call_never_reaches_the_pipe() {
    let lab = Lab::new();
    let mut client = start(lab.server("notify"), Supplied);
    assert!(matches!(count(&mut client), Err(ClientError::Unusable(_))));
    client.initialize().unwrap();
    client.initialize().unwrap();
    assert_eq!(client.tools().len(), 2);
    let purchase = client.call_tool("place_purchase", json!({"flavor": "mint", "tubs": 9}));
    assert!(matches!(purchase, Err(ClientError::NotAuthorized(_))));
    assert_eq!(count(&mut client).unwrap(), "3");
    assert_eq!(lab.calls(), [the_call()]);

    let steps = client.trace().iter().map(|step| match step {
        Step::Sent(message) => format!("{} {}", message["method"].as_str().unwrap(), message["id"]),
        Step::Arrived {
            message, awaited, ..
        } => format!("got {} for {awaited}", message["id"]),
        Step::Authorized { name, verdict } => format!("{name} {}", verdict.is_ok()),
    });
    assert_eq!(
        steps.collect::<Vec<_>>().join("; "),
        "initialize 1; got 1 for 1; notifications/initialized null; tools/list 2; got 2 for 2; \
         place_purchase false; word_count true; tools/call 3; \
         got null for 3; got null for 3; got 3 for 3"
    );
}
