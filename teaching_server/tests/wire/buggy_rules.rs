//! The client must not cover for a learner's mistake, nor hang because of one.

use std::thread;
use std::time::Duration;

use mcp_lab::client::ClientError;
use mcp_lab::prelude::*;
use mcp_lab::rules::{Frames, NoAnswer, Rules};
use mcp_lab::supplied;

use crate::support::*;

/// Checks nothing at all.
struct Careless {
    keeps_remainder: bool,
}

const CARELESS: Careless = Careless {
    keeps_remainder: true,
};

impl Rules for Careless {
    fn answer_for(
        &mut self,
        message: &Value,
        _: u64,
    ) -> Result<Result<Option<Value>, ReplyError>, NoAnswer> {
        Ok(Ok(message.get("result").cloned()))
    }

    fn authorize(
        &mut self,
        _: &str,
        _: &[&str],
        _: &[&str],
    ) -> Result<Result<(), String>, NoAnswer> {
        Ok(Ok(()))
    }

    fn split_frames(
        &mut self,
        buffer: &[u8],
        _: usize,
    ) -> Result<Result<Frames, String>, NoAnswer> {
        let (frames, mut remainder) = supplied::split_frames(buffer, usize::MAX).unwrap();
        remainder.retain(|_| self.keeps_remainder);
        Ok(Ok((frames, remainder)))
    }
}

#[test]
fn taking_any_result_reports_the_stale_4() {
    let stale = Lab::new();
    let wrong_id = Lab::new();
    let mut client = connect(stale.server("stale"), CARELESS);
    assert_eq!(count(&mut client).unwrap(), "4");
    // The true reply is still in the pipe, and now answers the wrong question.
    assert_eq!(
        client
            .call_tool("word_count", json!({"text": "one"}))
            .unwrap(),
        "3"
    );
    assert_eq!(
        count(&mut connect(wrong_id.server("wrong-id"), CARELESS)).unwrap(),
        "3"
    );
}

#[test]
fn allowing_everything_puts_the_purchase_in_the_log() {
    let lab = Lab::new();
    let mut client = connect(lab.server("normal"), CARELESS);
    client
        .call_tool("place_purchase", json!({"flavor": "mint", "tubs": 9}))
        .unwrap();
    assert_eq!(lab.calls()[0]["name"], "place_purchase");
}

#[test]
fn with_no_limit_the_oversized_reply_gets_through() {
    let lab = Lab::new();
    assert_eq!(
        count(&mut connect(lab.server("oversized"), CARELESS)).unwrap(),
        "3"
    );
    assert_eq!(lab.wire().last().unwrap()["bytes"], 200_000);
}

#[test]
fn with_no_limit_endless_bytes_meet_the_backstop() {
    for keeps_remainder in [true, false] {
        let lab = Lab::new();
        let mut client = connect(lab.server("endless"), Careless { keeps_remainder });
        assert!(matches!(count(&mut client), Err(ClientError::Backstop(_))));
        assert_closes(&mut client);
        assert_eq!(
            lab.wire().len(),
            7,
            "the handshake, the list, the call and one endless entry"
        );
    }
}

#[test]
fn an_unwritten_rule_is_not_a_refusal_and_sends_nothing() {
    struct Unwritten(NoAnswer);
    impl Rules for Unwritten {
        fn authorize(
            &mut self,
            _: &str,
            _: &[&str],
            _: &[&str],
        ) -> Result<Result<(), String>, NoAnswer> {
            Err(self.0.clone())
        }
    }
    let no_answer = NoAnswer {
        unwritten: true,
        detail: "authorize is not written yet.".into(),
    };
    let lab = Lab::new();
    let mut client = connect(lab.server("normal"), Unwritten(no_answer.clone()));
    assert_eq!(count(&mut client), Err(ClientError::NoAnswer(no_answer)));
    assert_closes(&mut client);
    assert!(lab.calls().is_empty());
}

#[test]
#[ignore = "slow"]
fn time_inside_the_rules_does_not_count_against_the_deadline() {
    const DEADLINE: Duration = Duration::from_secs(3);
    /// Sleeps past the deadline, once, in the middle of a long reply.
    struct Slow(Option<Duration>);
    impl Rules for Slow {
        fn split_frames(
            &mut self,
            buffer: &[u8],
            _: usize,
        ) -> Result<Result<Frames, String>, NoAnswer> {
            if let Some(nap) = self.0.take_if(|_| buffer.len() > 10_000) {
                thread::sleep(nap);
            }
            Ok(supplied::split_frames(buffer, usize::MAX))
        }
    }
    let lab = Lab::new();
    let client = connect(lab.server("oversized"), Slow(Some(DEADLINE + BRIEF)));
    assert_eq!(count(&mut client.with_deadline(DEADLINE)).unwrap(), "3");
}
