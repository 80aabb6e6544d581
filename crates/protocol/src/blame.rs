//! A reply never came. This finds the rule that the evidence fits, so that one fault is one failure.

use crate::link::{Broken, Lost};
use crate::record::Line;
use crate::reply::told;
use crate::rules::Symptom;
use crate::run::Run;
use crate::session::{Link, Session};

/// The server ended or stuck during a probe, and it isn't known yet whether the probe was the reason.
pub struct Stop {
    rule: String,
    revision: &'static str,
    symptom: Symptom,
    detail: String,
    evidence: Vec<Line>,
}

impl Session<'_, '_> {
    /// Records why the reply that `rule` needed never came, under the rule that the evidence fits.
    pub fn blame(&mut self, rule: &str, mut lost: Lost) -> Broken {
        self.record().tidy();
        match self.stray.take() {
            // What we sent that was unreadable has earned an error with no id.
            Some(_) if self.monitor.has_sent_garbage => {}
            Some(stray) if stray["id"].is_null() && stray["error"].is_object() => {
                lost = Lost::Ended(format!("it gave {}, with no id", told(&stray)));
            }
            Some(stray) => {
                // A probe of ids takes the blame for a wrong one.
                let is_about_ids = rule.starts_with("id-")
                    || ["utf8-in", "split-write", "any-spelling"].contains(&rule);
                let rule = if is_about_ids { rule } else { "reply-id" };
                self.record().broke_by_stray(rule, &stray);
                return Broken;
            }
            None => {}
        }
        if matches!(lost, Lost::Ended(_) | Lost::Unreachable(_)) && self.has_gone_down() {
            return Broken;
        }
        if matches!(lost, Lost::Silence) && self.is_stuck(rule) {
            let detail = "no reply came in time, nor to a plain request after this one";
            self.run.blame_stop(rule, Symptom::Other, detail.into());
            // Only a process of our own can be started afresh.
            self.run.is_down = self.run.is_http();
            return Broken;
        }
        let mut complaint = String::new();
        let is_not_found = self.response().is_some_and(|own| own.status == 404);
        match (&mut self.link, &lost) {
            (Link::Stdio(stdio), Lost::Silence | Lost::Exited(_)) => {
                complaint = stdio.last_complaint();
                if stdio.judge_leftover(&mut self.run.record) {
                    return Broken;
                }
            }
            (Link::Http(http), Lost::Ended(_)) if is_not_found && http.session.is_some() => {
                lost = Lost::Unjudged(
                    "the server gave 404, which says that it has ended our session".into(),
                );
            }
            _ => {}
        }
        self.run.blame(rule, lost, &complaint)
    }

    /// After a probe's silence: whether the server has stopped answering altogether.
    fn is_stuck(&mut self, rule: &str) -> bool {
        if !self.echo_works || ["answered", "bad-line-survived"].contains(&rule) {
            return false;
        }
        let evidence = self.record().step.clone();
        let wasted = self.run.wasted;
        let request = self.echo_request();
        let reply = self.attempt(&request, self.deadline());
        self.record().tidy();
        self.record().step = evidence;
        self.run.wasted = wasted;
        matches!(reply, Err(Lost::Silence)) && self.stray.take().is_none()
    }

    /// Whether an HTTP server that we had reached has stopped. That is one fault, and ends the run.
    pub fn has_gone_down(&mut self) -> bool {
        let record = &mut self.run.record;
        if let (Link::Http(http), Some(last)) = (&self.link, record.last_delivered.clone())
            && !http.is_up()
        {
            record.step = vec![last];
            let detail = "it took no more connections after this request";
            record.lost("stays-up", Symptom::Exit, detail);
            self.run.is_down = true;
        }
        self.run.is_down
    }
}

impl Run<'_> {
    /// Records why a reply that `rule` needed never came.
    pub fn blame(&mut self, rule: &str, lost: Lost, complaint: &str) -> Broken {
        match lost {
            Lost::Silence => {
                let detail = format!("no reply came in time{complaint}");
                self.record.lost(rule, Symptom::Silence, &detail);
            }
            Lost::Ended(how) => self.record.lost(rule, Symptom::Other, &how),
            Lost::Exited(how) => self.blame_stop(rule, Symptom::Exit, how),
            Lost::Explained => {}
            Lost::Unjudged(why) if !self.revisions.is_empty() => self.cannot_judge(rule, &why),
            Lost::Unreachable(why) | Lost::Unjudged(why) | Lost::Obstacle(why) => {
                self.obstacle = Some(why);
            }
        }
        Broken
    }

    /// A stop counts against a probe's rule only if the probe stops a new process too.
    fn blame_stop(&mut self, rule: &str, symptom: Symptom, detail: String) {
        let is_repeat = |stop: &mut Stop| stop.rule == rule && rule != "answered";
        // A server may end at a bad line, so one time is enough for that probe. But one that has
        // stopped for no reason before may have done so again.
        let is_explained = !self.record.is_broken("stays-up")
            && (rule == "bad-line-survived" || self.stop.take_if(is_repeat).is_some());
        if is_explained || rule == "opens" {
            return self.record.lost(rule, symptom, &detail);
        }
        self.settle_stop();
        self.stop = Some(Stop {
            rule: rule.into(),
            revision: self.record.revision,
            symptom,
            detail,
            evidence: self.record.step.clone(),
        });
    }

    /// A stop that no probe explains is a fault of its own.
    pub fn settle_stop(&mut self) {
        if let Some(stop) = self.stop.take() {
            let revision = std::mem::replace(&mut self.record.revision, stop.revision);
            let step = std::mem::replace(&mut self.record.step, stop.evidence);
            self.record.lost("stays-up", stop.symptom, &stop.detail);
            self.record.revision = revision;
            self.record.step = step;
        }
    }
}
