//! The parts that several HTML pages share: the frame and its style, the results of the checks, and
//! the working of a mark.
//!
//! The pages show text that students wrote, so they are built with `maud`, which escapes every value
//! that it is given. Each page carries its own style, so that it can be sent as a single file.

pub mod examples;
pub mod results;
pub mod working;

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// No page may load anything from another site. Only the scoring page has a script.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; \
    connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

/// A whole page. If it shows `synthetic` work, a banner says so.
pub fn page(title: &str, synthetic: bool, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                @if synthetic {
                    header.synthetic { "Synthetic: " code { "classroom demo" } " made up this work, for rehearsal. No person did it." }
                }
                (body)
            }
        }
    };
    page.into_string()
}

/// Shows a sentence from the grader, in which code is between backticks.
pub fn prose(sentence: &str) -> Markup {
    html! {
        @for (index, part) in sentence.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A paragraph that stands in for something which is missing or unknown.
pub fn unknown(why: &str) -> Markup {
    html! { p.unknown { (why) } }
}
