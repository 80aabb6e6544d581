//! Decides which rule to blame when a reply never comes, so that one fault gives one failure.

use crate::outcome::{ConnectionUnusable, NoReply};
use crate::record::Line;
use crate::rules::Symptom;
use crate::run::Run;
use crate::session::{Session, Transport};
use crate::wire::reply::describe;

/// The server exited or stopped answering during a probe, and we do not know yet whether the probe
/// was the reason.
pub struct UnexplainedStop {
    rule: String,
    revision: &'static str,
    symptom: Symptom,
    detail: String,
    evidence: Vec<Line>,
}

impl Session<'_, '_> {
    /// Records why the reply that `rule` needed never came, under the rule that the evidence fits.
    pub fn record_no_reply(&mut self, rule: &str, mut no_reply: NoReply) -> ConnectionUnusable {
        self.record().drop_excluded_message();
        match self.unmatched_reply.take() {
            // We sent something unreadable, so an error with no id is correct.
            Some(_) if self.monitor.has_sent_garbage => {}
            Some(unmatched_reply)
                if unmatched_reply["id"].is_null() && unmatched_reply["error"].is_object() =>
            {
                no_reply = NoReply::ResponseEnded(format!(
                    "it gave {}, with no id",
                    describe(&unmatched_reply)
                ));
            }
            Some(unmatched_reply) => {
                // If the probe was about ids, a wrong id breaks that probe's own rule.
                let is_about_ids = rule.starts_with("id-")
                    || ["utf8-in", "split-write", "any-spelling"].contains(&rule);
                let rule = if is_about_ids { rule } else { "reply-id" };
                self.record()
                    .fail_for_unmatched_reply(rule, &unmatched_reply);
                return ConnectionUnusable;
            }
            None => {}
        }
        if matches!(
            no_reply,
            NoReply::ResponseEnded(_) | NoReply::Unreachable(_)
        ) && self.has_gone_down()
        {
            return ConnectionUnusable;
        }
        if matches!(no_reply, NoReply::Silence) && self.is_stuck(rule) {
            let detail = "no reply came in time, nor to a plain request after this one";
            self.run.record_stop(rule, Symptom::Other, detail.into());
            // We can restart a server on stdio, but not one on HTTP.
            self.run.is_down = self.run.is_http();
            return ConnectionUnusable;
        }
        let mut complaint = String::new();
        let is_not_found = self.response().is_some_and(|own| own.head.status == 404);
        match (&mut self.transport, &no_reply) {
            (Transport::Stdio(stdio), NoReply::Silence | NoReply::Exited(_)) => {
                complaint = stdio.stderr_summary();
                if stdio.judge_leftover(&mut self.run.record) {
                    return ConnectionUnusable;
                }
            }
            (Transport::Http(http), NoReply::ResponseEnded(_))
                if is_not_found && http.session.is_some() =>
            {
                no_reply = NoReply::Unjudged(
                    "the server gave 404, which says that it has ended our session".into(),
                );
            }
            _ => {}
        }
        self.run.record_no_reply(rule, no_reply, &complaint)
    }

    /// Finds out whether a server that did not answer a probe has stopped answering altogether.
    fn is_stuck(&mut self, rule: &str) -> bool {
        if !self.harmless_method_works || ["answered", "bad-line-survived"].contains(&rule) {
            return false;
        }
        let evidence = self.record().evidence.clone();
        let time_without_replies = self.run.time_without_replies;
        let request = self.harmless_request();
        let reply = self.attempt(&request, self.deadline());
        self.record().drop_excluded_message();
        self.record().evidence = evidence;
        self.run.time_without_replies = time_without_replies;
        matches!(reply, Err(NoReply::Silence)) && self.unmatched_reply.take().is_none()
    }

    /// Whether an HTTP server that we had reached has stopped. That is one fault, and ends the run.
    pub fn has_gone_down(&mut self) -> bool {
        let record = &mut self.run.record;
        if let (Transport::Http(http), Some(last)) =
            (&self.transport, record.last_delivered.clone())
            && !http.is_up()
        {
            record.evidence = vec![last];
            let detail = "it took no more connections after this request";
            record.fail_for_no_reply("stays-up", Symptom::Exit, detail);
            self.run.is_down = true;
        }
        self.run.is_down
    }
}

impl Run<'_> {
    /// Records why a reply that `rule` needed never came.
    pub fn record_no_reply(
        &mut self,
        rule: &str,
        no_reply: NoReply,
        complaint: &str,
    ) -> ConnectionUnusable {
        match no_reply {
            NoReply::Silence => {
                let detail = format!("no reply came in time{complaint}");
                self.record
                    .fail_for_no_reply(rule, Symptom::Silence, &detail);
            }
            NoReply::ResponseEnded(how) => {
                self.record.fail_for_no_reply(rule, Symptom::Other, &how)
            }
            NoReply::Exited(how) => self.record_stop(rule, Symptom::Exit, how),
            NoReply::AlreadyRecorded => {}
            NoReply::Unjudged(why) if !self.revisions.is_empty() => self.cannot_judge(rule, &why),
            NoReply::Unreachable(why) | NoReply::Unjudged(why) | NoReply::CannotContinue(why) => {
                self.fatal_error = Some(why);
            }
        }
        ConnectionUnusable
    }

    /// Records that the server stopped during a probe. The probe's rule is blamed only when the
    /// same probe has stopped a second process too.
    fn record_stop(&mut self, rule: &str, symptom: Symptom, detail: String) {
        let is_repeat = |stop: &mut UnexplainedStop| stop.rule == rule && rule != "answered";
        // Many servers exit at a bad line, so that probe is blamed the first time. But if this
        // server has stopped for no reason before, it may have done so again.
        let is_explained = !self.record.is_broken("stays-up")
            && (rule == "bad-line-survived" || self.unexplained_stop.take_if(is_repeat).is_some());
        if is_explained || rule == "opens" {
            return self.record.fail_for_no_reply(rule, symptom, &detail);
        }
        self.record_unexplained_stop();
        self.unexplained_stop = Some(UnexplainedStop {
            rule: rule.into(),
            revision: self.record.revision,
            symptom,
            detail,
            evidence: self.record.evidence.clone(),
        });
    }

    /// If the server stopped and no probe turned out to be the reason, records that under
    /// `stays-up`.
    pub fn record_unexplained_stop(&mut self) {
        if let Some(stop) = self.unexplained_stop.take() {
            let revision = std::mem::replace(&mut self.record.revision, stop.revision);
            let step = std::mem::replace(&mut self.record.evidence, stop.evidence);
            self.record
                .fail_for_no_reply("stays-up", stop.symptom, &stop.detail);
            self.record.revision = revision;
            self.record.evidence = step;
        }
    }
}
