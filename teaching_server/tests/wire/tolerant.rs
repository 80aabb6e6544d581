//! The launched client against the modes that Unit C adds.

use mcp_lab::client::ClientError::*;
use mcp_lab::client::{Client, Settings};
use mcp_lab::prelude::*;

use crate::support::*;

fn opened(lab: &Lab, modes: &str) -> Client {
    let mut client = lab.launch(modes, patient());
    client.initialize().unwrap();
    client
}

fn words(client: &mut Client, count: usize) -> u64 {
    client
        .send_call("word_count", json!({"text": "w ".repeat(count)}))
        .unwrap()
}

fn methods(lab: &Lab) -> Vec<String> {
    let method = |entry: &Value| {
        let message: Value = serde_json::from_str(entry["text"].as_str()?).ok()?;
        message["method"]
            .as_str()
            .filter(|_| entry["direction"] == "in")
            .map(String::from)
    };
    lab.wire().iter().filter_map(method).collect()
}

#[test]
#[ignore = "slow"]
fn the_client_chooses_the_right_era_for_every_kind_of_server() {
    let modern = (Era::Modern("2026-07-28".into()), "2026-07-28".to_string());
    let legacy = |version: &str| (Era::Legacy, version.to_string());
    for (modes, probe_deadline, era) in [
        ("modern", AMPLE, modern.clone()),
        ("both-eras", AMPLE, modern.clone()),
        ("normal", AMPLE, legacy("2025-06-18")),
        ("old-version", AMPLE, legacy("2024-11-05")),
        ("probe-dies", AMPLE, legacy("2025-06-18")),
        ("probe-silent", BRIEF, legacy("2025-06-18")),
        ("slow-start", BRIEF, legacy("2025-06-18")),
        ("slow-start,probe-dies", BRIEF, legacy("2025-06-18")),
        ("slow-start,modern", BRIEF, modern.clone()),
    ] {
        let lab = Lab::new();
        let mut client = lab.launch(
            modes,
            Settings {
                probe_deadline,
                ..patient()
            },
        );
        client
            .initialize()
            .unwrap_or_else(|error| panic!("{modes}: {error}"));
        assert_eq!(
            (client.era().cloned(), count(&mut client)),
            (Some(era), Ok("3".into())),
            "{modes}"
        );
    }
}

#[test]
fn a_modern_error_picks_a_version_or_stops_and_never_falls_back() {
    let lab = Lab::new();
    let modern_versions = vec!["2099-01-01".into(), "2026-07-28".into()];
    let mut client = lab.launch(
        "both-eras",
        Settings {
            modern_versions,
            ..patient()
        },
    );
    client.initialize().unwrap();
    assert_eq!(client.era().unwrap().1, "2026-07-28");
    assert_eq!(methods(&lab), ["server/discover", "tools/list"]);

    let lab = Lab::new();
    let mut client = lab.launch("future-version", patient());
    assert!(matches!(
        client.initialize(),
        Err(Declined {
            function: "choose_era",
            ..
        })
    ));
    assert!(matches!(count(&mut client), Err(Unusable(_))));
    assert_eq!(methods(&lab), ["server/discover"]);
}

#[test]
fn pages_are_followed_to_their_end_or_to_the_cap() {
    let lab = Lab::new();
    assert_eq!(opened(&lab, "modern,paged").tools().len(), 2);
    assert_eq!(methods(&lab)[1..], ["tools/list"; 3]);

    let lab = Lab::new();
    let outcome = lab.launch("modern,endless-pages", patient()).initialize();
    assert!(matches!(
        outcome,
        Err(Declined {
            function: "next_cursor",
            ..
        })
    ));
    assert_eq!(methods(&lab)[1..], ["tools/list"; 100]);
}

#[test]
fn crossed_replies_reach_their_own_callers() {
    let lab = Lab::new();
    let mut client = opened(&lab, "crossed");
    let ids = [1, 2].map(|count| words(&mut client, count));
    assert_eq!(ids.map(|id| client.wait(id).unwrap()), ["1", "2"]);
    assert!(
        lab.wire().last().unwrap()["text"]
            .as_str()
            .unwrap()
            .contains(r#""text":"1""#)
    );
    assert!(matches!(client.wait(ids[0]), Err(Unusable(_))));
}

#[test]
fn a_duplicate_reply_ends_the_connection() {
    let lab = Lab::new();
    let mut client = opened(&lab, "duplicate");
    assert_eq!(count(&mut client).unwrap(), "3");
    assert!(matches!(
        count(&mut client),
        Err(Declined {
            function: "track",
            ..
        })
    ));
    assert!(matches!(count(&mut client), Err(Unusable(_))));
}

#[test]
fn a_reply_after_its_deadline_or_cancellation_is_dropped() {
    for cancels in [false, true] {
        let lab = Lab::new();
        let mut client = opened(&lab, "late").with_deadline(BRIEF);
        let id = words(&mut client, 7);
        if cancels {
            client.cancel(id).unwrap();
        }
        assert_eq!(
            client.wait(id),
            Err(if cancels { Cancelled } else { Deadline(BRIEF) })
        );
        assert_eq!(count(&mut client.with_deadline(AMPLE)).unwrap(), "3");
        assert!(
            lab.wire()
                .iter()
                .any(|entry| entry["text"].as_str().unwrap().contains(r#""text":"7""#))
        );
    }
}

#[test]
fn the_habits_of_real_servers_do_no_harm_even_all_at_once() {
    for era in ["normal", "modern"] {
        let lab = Lab::new();
        let modes = format!(
            "{era},crlf,server-requests,progress,notify-flood,image,stderr-flood,oversized"
        );
        assert_eq!(
            count(&mut opened(&lab, &modes)).unwrap(),
            "3\n[image: image/gif]"
        );
    }
}

#[test]
fn a_purchase_needs_its_own_approval_and_a_timeout_never_repeats_it() {
    let lab = Lab::new();
    let order = |tubs: u64| json!({"flavor": "vanilla", "tubs": tubs});
    let refused = |client: &mut Client, tubs| {
        matches!(
            client.call_tool("place_purchase", order(tubs)),
            Err(Declined {
                function: "spend_approval",
                ..
            })
        )
    };
    let mut client = opened(&lab, "late").with_deadline(BRIEF);
    assert!(refused(&mut client, 2));
    for _ in 0..2 {
        client.approve("place_purchase", order(2)).unwrap();
    }
    assert!(refused(&mut client, 20));
    assert_eq!(
        client.call_tool("place_purchase", order(2)),
        Err(Deadline(BRIEF))
    );

    let mut client = client.with_deadline(AMPLE);
    assert!(refused(&mut client, 2));
    count(&mut client).unwrap();
    assert!(refused(&mut client, 2));
    assert_eq!(lab.calls().len(), 2);

    let (id, _) = client.in_doubt().pop_first().unwrap();
    client.clear_doubt(id).unwrap();
    client.call_tool("place_purchase", order(2)).unwrap();
    assert!(refused(&mut client, 2));
    assert_eq!(lab.calls().len(), 3);
}
