//! Notifications that a server must take in its stride, cancellations among them.

use crate::link::Step;
use crate::session::{APART, Link, Session};
use serde_json::{Value, json};

/// 2026-07-28 defines no notification that a client sends over HTTP.
fn takes_notifications(session: &Session) -> bool {
    !session.is_modern() || matches!(session.link, Link::Stdio(_))
}

pub fn unknown_notification(session: &mut Session) -> Step {
    if takes_notifications(session) {
        session.begin();
        session.notify(
            "notification-survived",
            "notifications/mcp-lab/no-such-kind",
            Some(json!({})),
        )?;
        super::http::judge_acceptance(session, true);
        session.goes_on("notification-survived")?;
        if let Link::Stdio(_) = session.link {
            session.record().judge("notification-silence", None);
        }
    }
    Ok(())
}

fn cancel(session: &mut Session, rule: &str, id: Value) -> Step {
    session.notify(
        rule,
        "notifications/cancelled",
        Some(json!({"requestId": id})),
    )
}

pub fn late_cancellation(session: &mut Session) -> Step {
    if takes_notifications(session) {
        let answered = session.ask("answered", session.echo, json!({}))?["id"].clone();
        for id in [answered, "never-sent".into()] {
            cancel(session, "cancel-unknown", id)?;
            session.goes_on("cancel-unknown")?;
            session.begin();
        }
    }
    Ok(())
}

/// The cancelled request may be answered or not.
pub fn cancellation_race(session: &mut Session) -> Step {
    let request = session.echo_request();
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request["id"]}});
    if session.record().is_broken("cancel-unknown")
        || !super::framing::write_together(session, &[request, notice])
    {
        return Ok(());
    }
    std::thread::sleep(APART);
    session.goes_on("cancel-race")
}
