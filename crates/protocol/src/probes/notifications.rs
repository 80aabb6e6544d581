//! Sends notifications that a server must survive, including cancellations.

use crate::outcome::ProbeResult;
use crate::session::{PAUSE_BETWEEN_WRITES, Session, Transport};
use crate::wire::request::cancellation;
use serde_json::{Value, json};

/// 2026-07-28 defines no notification that a client sends over HTTP.
fn takes_notifications(session: &Session) -> bool {
    !session.is_modern() || matches!(session.transport, Transport::Stdio(_))
}

pub fn unknown_notification(session: &mut Session) -> ProbeResult {
    if takes_notifications(session) {
        session.start_evidence();
        session.notify(
            "notification-survived",
            "notifications/mcp-lab/no-such-kind",
            Some(json!({})),
        )?;
        super::http::judge_acceptance(session, true);
        session.require_still_answering("notification-survived")?;
        if let Transport::Stdio(_) = session.transport {
            session.record().judge("notification-silence", None);
        }
    }
    Ok(())
}

fn cancel(session: &mut Session, rule: &str, id: Value) -> ProbeResult {
    session.notify(
        rule,
        "notifications/cancelled",
        Some(json!({"requestId": id})),
    )
}

pub fn late_cancellation(session: &mut Session) -> ProbeResult {
    if takes_notifications(session) {
        let answered = session.ask("answered", session.harmless_method, json!({}))?["id"].clone();
        for id in [answered, "never-sent".into()] {
            cancel(session, "cancel-unknown", id)?;
            session.require_still_answering("cancel-unknown")?;
            session.start_evidence();
        }
    }
    Ok(())
}

/// The cancelled request may be answered or not.
pub fn cancellation_race(session: &mut Session) -> ProbeResult {
    let request = session.harmless_request();
    let notice = cancellation(&request["id"]);
    if session.record().is_broken("cancel-unknown")
        || super::framing::write_together(session, &[request, notice]).is_none()
    {
        return Ok(());
    }
    std::thread::sleep(PAUSE_BETWEEN_WRITES);
    session.require_still_answering("cancel-race")
}
