//! What a run shows of the line that decided its outcome, and how the key says it.

use super::listing::Listing;
use super::trace::Statement;
use grader::report::Place;
use maud::{Markup, html};

pub enum Evidence {
    /// The statements that ran, ending with the last. It is empty if they could not be recorded.
    Statements(Vec<Statement>),
    /// The line at which it crashed, reached a `todo!()` or was stopped.
    Stopped(Place),
}

impl Evidence {
    pub const NONE: Evidence = Evidence::Statements(Vec::new());

    fn statements(&self) -> &[Statement] {
        match self {
            Evidence::Statements(all) => all,
            Evidence::Stopped(_) => &[],
        }
    }

    /// The last statement of the function itself, and then the last of a helper if that ran later.
    fn last_statements(&self) -> impl Iterator<Item = &Statement> {
        let all = self.statements();
        let own = all.iter().rfind(|statement| !statement.is_in_helper);
        let helpers = all.last().filter(|statement| statement.is_in_helper);
        own.into_iter().chain(helpers)
    }

    pub fn deciding_places(&self) -> Vec<&Place> {
        if let Evidence::Stopped(place) = self {
            return vec![place];
        }
        self.last_statements()
            .flat_map(|statement| statement.test.iter().chain([&statement.place]))
            .collect()
    }

    /// The lines on which statements ran, in the order of the code.
    pub fn path(&self) -> Vec<&Place> {
        in_order(self.statements().iter())
    }

    pub fn describe(&self, code: &Listing) -> Markup {
        let line = |place: &Place| match code.has_several_sources() {
            true => format!("{} of {}", place.line, place.source),
            false => place.line.to_string(),
        };
        let lines =
            |places: Vec<&Place>| places.into_iter().map(line).collect::<Vec<_>>().join(", ");
        let quote =
            |place: &Place| html! { b { "line " (line(place)) } ", " code { (place.code) } };
        if let Evidence::Stopped(place) = self {
            return html! { "The run stopped at " (quote(place)) };
        }
        if self.statements().is_empty() {
            return html! { "Running the code did not show the line. Follow the student's account in their code." };
        }
        let is_inside_test = self.last_statements().any(|last| last.test.is_some());
        let tests = in_order(self.statements().iter().filter(|one| one.is_test));
        html! {
            @for statement in self.last_statements() {
                @if statement.is_in_helper { "In a helper, the last" } @else { "The last" }
                " statement to run is at " (quote(&statement.place)) br;
                @if let Some(test) = statement.test.as_ref().filter(|test| **test != statement.place) {
                    "The test that leads there is at " (quote(test)) br;
                }
            }
            @if !is_inside_test && tests.is_empty() {
                "No " code { "if" } " or " code { "match" } " was recorded, so the choice is made inside one of these statements." br;
            } @else if !is_inside_test {
                "The tests on the way there are on these lines: " b { (lines(tests)) } "." br;
            }
            span.quiet { "Statements ran on these lines: " (lines(self.path())) "." }
        }
    }
}

fn in_order<'a>(statements: impl Iterator<Item = &'a Statement>) -> Vec<&'a Place> {
    let mut places: Vec<&Place> = statements.map(|statement| &statement.place).collect();
    places.sort_by_key(|place| (&place.source, place.line));
    places.dedup();
    places
}
