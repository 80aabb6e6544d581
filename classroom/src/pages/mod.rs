//! What the pages share. `maud` escapes every value that it is given.

pub mod results;
pub mod working;

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// No page loads anything from elsewhere, and only the scoring page has a script.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; \
    connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";

pub fn page(title: &str, synthetic: bool, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                @if synthetic {
                    p.synthetic { "Synthetic: made by " code { "classroom demo" } " for rehearsal. No person did this work." }
                }
                (body)
            }
        }
    };
    page.into_string()
}

/// The grader's sentences put code between backticks.
pub fn prose(sentence: &str) -> Markup {
    html! {
        @for (index, part) in sentence.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn unknown(why: &str) -> Markup {
    html! { p.unknown { (why) } }
}
