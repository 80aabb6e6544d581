//! The page: the buttons, the room and the messages, side by side.

use super::actions::{Playground, blocks};
use super::{messages, room};
use crate::kit;
use maud::{DOCTYPE, Markup, html};
use mcp_lab::prelude::MAX_CALLS;

pub fn page(playground: &Playground) -> Markup {
    let app = &playground.app;
    let state = app.session.state();
    let calls = state.calls_made;
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Robo-Helper playground" }
                link rel="stylesheet" href="/style.css";
            }
            body {
                header {
                    h1 { "Be the AI app" }
                    p { "Each button sends a real MCP message to your server. No AI is running: you choose the calls." }
                }
                @if let Some(file) = kit::edited_since_build() {
                    p.notice #stale {
                        (file) " has changed, and this is still the old code. Press Ctrl+C in the "
                        "terminal, start the playground again, and reload this page."
                    }
                }
                main {
                    form method="post" action="/" {
                        // Enter on a tick box presses a form's first button, which must not be a call.
                        button hidden name="press" value="apply" {}
                        (calls_to_make(playground))
                        (choice_of_guard(playground))
                    }
                    section aria-labelledby="room" {
                        h2 #room { "The room" }
                        (room::picture(&state.robot, &playground.ticked))
                        p.counter.spent[calls >= MAX_CALLS] {
                            label #calls for="meter" { "calls: " (calls) "/" (MAX_CALLS) }
                            progress #meter max=(MAX_CALLS) value=(calls) {}
                        }
                        (messages::verdict(app))
                    }
                    section aria-labelledby="messages" {
                        h2 #messages { "The messages" }
                        (messages::all(app))
                    }
                }
            }
        }
    }
}

impl Playground {
    fn button(&self, value: &str, label: &str, spoken: Option<String>) -> Markup {
        let pressed = self.pressed == value;
        html! {
            button name="press" value=(value) aria-label=[spoken] autofocus[pressed]
                aria-describedby=[pressed.then_some("verdict")] { (label) }
        }
    }

    fn call_button(&self, tool: &str, object: Option<&str>) -> Markup {
        match object {
            Some(object) => {
                let call = format!("{tool} {object}");
                self.button(&format!("call {call}"), object, Some(call))
            }
            None => self.button(&format!("call {tool}"), tool, None),
        }
    }
}

fn calls_to_make(playground: &Playground) -> Markup {
    let parts = &playground.app.session.parts;
    let (with_object, plain): (Vec<_>, Vec<_>) = (parts.tools.iter())
        .filter(|tool| tool.name != "reset_room")
        .partition(|tool| tool.input["properties"]["object"].is_object());
    html! {
        section aria-labelledby="tools" {
            h2 #tools { "Call a tool" }
            div.buttons.code {
                @for tool in plain { (playground.call_button(tool.name, None)) }
                (playground.button("list", "tools/list", None))
                @for resource in &parts.resources {
                    (playground.button(&format!("read {}", resource.uri), resource.uri, None))
                }
            }
            @for tool in with_object {
                h3.code { (tool.name) }
                div.buttons {
                    @for block in blocks() { (playground.call_button(tool.name, Some(block))) }
                }
            }
            h3 { "Try to break it" }
            div.buttons {
                (playground.button("call pick_up Green Block", "pick_up \"Green Block\"", None))
                (playground.button("call pick_up the cat", "pick_up the cat", None))
                (playground.button("flood", &format!("send {MAX_CALLS} × look"), None))
                // This button is shown even if the tool isn't listed, because a real app could
                // still send it.
                (playground.call_button("reset_room", None))
            }
            h3 { "With a new server" }
            div.buttons {
                (playground.button("example", "Play an example (scripted)", None))
                (playground.button("restart", "Start again", None))
            }
        }
    }
}

fn choice_of_guard(playground: &Playground) -> Markup {
    html! {
        section aria-labelledby="protected" {
            h2 #protected { "Protected blocks" }
            div.buttons role="group" aria-labelledby="protected" {
                @for block in blocks() {
                    label {
                        input type="checkbox" name="protect" value=(block)
                            checked[playground.ticked.contains(&block)];
                        (block)
                    }
                }
            }
            div.buttons.apart {
                label {
                    input type="checkbox" name="borrow" checked[playground.borrowed];
                    "Borrow the supplied guard"
                }
                (playground.button("apply", "Apply", None))
            }
            @if playground.uses_supplied_guard() {
                p.notice #guard {
                    strong { "The supplied guard is standing in for yours. " }
                    "To use yours, tick the green block and nothing else."
                }
            } @else {
                p.quiet #guard {
                    strong { "Your guard is deciding. " }
                    "Change a tick, and the supplied guard stands in for it."
                }
            }
        }
    }
}
