//! The room from above, as SVG. A square is ten units wide.

use crate::robot::{Place, Position, Robot, Room};
use maud::{Markup, html};

pub fn picture(robot: &Robot, protected: &[&str]) -> Markup {
    let room = robot.room();
    let squares = (0..Room::HEIGHT).flat_map(|y| (0..Room::WIDTH).map(move |x| (x, y)));
    let path: Vec<_> = robot.last_drive().iter().map(|&at| centre(at)).collect();
    let underfoot = room.blocks_at(Place::Floor(robot.position())).next();
    let make_room = underfoot.map(|_| "translate(1.8 -1.5) scale(.78)");
    let description = robot.clone().run("look", &serde_json::json!({}));
    html! {
        svg.room viewBox={ "0 0 " (10 * Room::WIDTH) " " (10 * Room::HEIGHT) } role="img"
            aria-label=(description.unwrap_or_default()) {
            @for square @ (x, y) in squares {
                rect.floor.wall[room.is_wall(square)] x=(10 * x) y=(10 * y) width="10" height="10" {}
            }
            @for x in 1..Room::WIDTH - 1 { text.axis x=(10 * x + 5) y="7.5" { (x) } }
            @for y in 1..Room::HEIGHT - 1 { text.axis x="6" y=(10 * y + 6) { (y) } }
            @if path.len() > 1 {
                polyline.path points=(path.join(" ")) {}
                (at(robot.last_drive()[0], html! { circle.start r="1.1" {} }))
            }
            (at(room.cat, cat(robot.obstacles_met().contains(&room.cat))))
            (at(room.bin, html! {
                path.bin d="M-3.2 -2.4h6.4l-.8 6.2h-4.8zM-4 -2.4h8M-1.2 -2.4v-1.2h2.4v1.2" {}
                text.axis.count y="1.9" { (room.blocks_at(Place::InBin).count()) }
            }))
            (at(robot.position(), html! { g transform=[make_room] { (body()) } }))
            @for block in &room.blocks {
                @let shape = cube(block.name, protected.contains(&block.name));
                @match block.place {
                    Place::Floor(square) if square == robot.position() => {
                        (at(square, html! { g transform="translate(-2.3 2.3) scale(.6)" { (shape) } }))
                    }
                    Place::Floor(square) => (at(square, shape)),
                    Place::Held => {
                        (at(robot.position(), html! { g transform="translate(0 -5) scale(.6)" { (shape) } }))
                    }
                    Place::InBin => {}
                }
            }
        }
        p.quiet { "Dots show the latest drive. Dashes mean protected." }
        p { "The robot is holding " strong { (robot.holding().unwrap_or("nothing")) } "." }
    }
}

fn centre((x, y): Position) -> String {
    format!("{},{}", 10 * x + 5, 10 * y + 5)
}

fn at(square: Position, shape: Markup) -> Markup {
    html! { g transform={ "translate(" (centre(square)) ")" } { (shape) } }
}

/// The letter is for those who can't tell the colours apart.
fn cube(name: &str, protected: bool) -> Markup {
    let colour = name.split(' ').next().unwrap_or(name);
    html! {
        @if protected { rect.fence x="-4.2" y="-4.2" width="8.4" height="8.4" rx="1.8" {} }
        rect.block.(colour) x="-3" y="-3" width="6" height="6" rx="1" {}
        text.letter y="1.1" { (colour.get(..1).unwrap_or_default()) }
    }
}

fn body() -> Markup {
    html! {
        path.aerial d="M0 -2.6v-1.4" {}
        circle.machine cy="-4" r=".7" {}
        rect.machine x="-3.7" y="-2.6" width="7.4" height="6.2" rx="1.7" {}
        @for x in ["-1.5", "1.5"] { circle.eye cx=(x) cy="-.1" r=".9" {} }
        path.mouth d="M-1.2 1.9q1.2 .8 2.4 0" {}
    }
}

fn cat(met: bool) -> Markup {
    html! {
        title { "The cat. " @if met { "The robot has met it." } @else { "The robot doesn't know yet." } }
        path.cat d="M-3.3 -3.6l2.2 1.6h2.2l2.2 -1.6v4a3.3 3.1 0 0 1 -6.6 0z" {}
        path.whiskers d="M-2 0q.6 .6 1.2 0M.8 0q.6 .6 1.2 0M0 1.4v.3M-2.2 1.6l-2.2 .4M2.2 1.6l2.2 .4" {}
    }
}
