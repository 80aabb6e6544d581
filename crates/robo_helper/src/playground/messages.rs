//! Shows the messages that went each way, and who refused each call.

use super::app::{App, Exchange, KEPT_EXCHANGES};
use crate::session::Refuser;
use maud::{Markup, html};
use serde_json::Value;

/// The order in which a person reads a message. Other keys follow.
const KEY_ORDER: [&str; 7] = [
    "jsonrpc",
    "id",
    "method",
    "name",
    "description",
    "type",
    "text",
];
/// A JSON value of up to this many bytes is shown on one line.
const MAX_INLINE_BYTES: usize = 32;

impl Exchange {
    fn is_call(&self) -> bool {
        self.sent["method"] == "tools/call"
    }

    fn title(&self) -> String {
        let params = &self.sent["params"];
        match params["name"].as_str() {
            Some(tool) => {
                let object = params["arguments"]["object"].as_str();
                format!("{tool}({})", object.unwrap_or_default())
            }
            None => self.sent["method"].as_str().unwrap_or_default().into(),
        }
    }

    fn received_text(&self, pointer: &str) -> Option<&str> {
        self.received.as_ref()?.pointer(pointer)?.as_str()
    }

    /// A class for the style sheet, and a few words.
    fn outcome(&self) -> (&'static str, &'static str) {
        match self.refused_by {
            _ if self.received_text("/error/message").is_some() => ("guard", "Error"),
            Some(Refuser::SuppliedGuard) => ("guard", "The supplied guard refused"),
            Some(Refuser::OwnGuard) => ("guard", "Your guard refused"),
            Some(Refuser::Service) => ("guard", "Your service refused"),
            Some(Refuser::Robot) => ("robot", "The robot refused"),
            None if self.is_call() => ("done", "Done"),
            None if self.received.is_some() => ("plain", "Answered"),
            None => ("plain", "Sent"),
        }
    }
}

pub fn verdict(app: &App) -> Markup {
    let latest = app.exchanges.front().filter(|exchange| exchange.is_call());
    let Some(call) = latest else {
        return html! {
            div.verdict.plain #verdict role="status" {
                strong { "Your move" }
                p { "Can you get the red and blue blocks into the bin? And the green one?" }
            }
        };
    };
    let (class, words) = call.outcome();
    let text = call.received_text("/result/content/0/text");
    let text = text.or(call.received_text("/error/message")).unwrap_or("");
    html! {
        div.verdict.(class) #verdict role="status" {
            strong { (words) }
            code { (call.title()) }
            p { (text) }
            @if text.contains("the guard is not written yet") {
                p.quiet { "To play before you write it, tick “Borrow the supplied guard”." }
            } @else if call.refused_by == Some(Refuser::Robot) {
                p.quiet { "The guard let this call through, but the robot could not do it." }
            } @else if call.refused_by.is_some() {
                p.quiet { "The robot never heard about this call." }
            }
        }
    }
}

pub fn all(app: &App) -> Markup {
    html! {
        p.quiet { "Newest first, up to " (KEPT_EXCHANGES) ". Open one to read its JSON." }
        div.log {
            @for (age, exchange) in app.exchanges.iter().enumerate() {
                @let (class, words) = exchange.outcome();
                details open[age == 0] {
                    summary {
                        code { (exchange.title()) }
                        @if exchange.scripted { span.tag.plain { "scripted" } }
                        span.tag.(class) { (words) }
                    }
                    h3 { "App → server" }
                    pre.sent { (pretty_json(&exchange.sent, 0)) }
                    @if let Some(received) = &exchange.received {
                        h3 { "Server → app" }
                        pre.received { (pretty_json(received, 0)) }
                    } @else {
                        p.quiet { "This is a notification. It has no id, so it gets no reply." }
                    }
                }
            }
        }
    }
}

/// Formats JSON over several lines, but keeps each short value on one line.
fn pretty_json(value: &Value, depth: usize) -> String {
    let (brackets, items): (_, Vec<_>) = match value {
        _ if value.to_string().len() <= MAX_INLINE_BYTES => return value.to_string(),
        Value::Array(items) if items.len() == 1 => {
            return format!("[{}]", pretty_json(&items[0], depth));
        }
        Value::Array(items) => {
            let items = items.iter().map(|item| pretty_json(item, depth + 1));
            (('[', ']'), items.collect())
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            let rank = |key: &str| KEY_ORDER.iter().position(|known| *known == key);
            fields.sort_by_key(|(key, _)| rank(key).unwrap_or(KEY_ORDER.len()));
            let field = |(key, value): (&String, _)| {
                format!(
                    "{}: {}",
                    Value::from(key.as_str()),
                    pretty_json(value, depth + 1)
                )
            };
            (('{', '}'), fields.into_iter().map(field).collect())
        }
        _ => return value.to_string(),
    };
    let (open, close) = brackets;
    let indent = "  ".repeat(depth);
    let items = items.join(&format!(",\n{indent}  "));
    format!("{open}\n{indent}  {items}\n{indent}{close}")
}
