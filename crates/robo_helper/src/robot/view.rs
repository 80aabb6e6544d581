//! The room as a person sees it from above, cat included.

use mcp_lab::prelude::MAX_CALLS;

use super::actions::Robot;
use super::room::{Place, Position, Room};
use super::text::list_or;

impl Robot {
    /// The map, then a line on where the robot and the tidied blocks are. No final newline.
    pub fn view(&self) -> String {
        let mut view = String::new();
        for y in 0..Room::HEIGHT {
            view.extend((0..Room::WIDTH).map(|x| self.symbol_at((x, y))));
            view.push('\n');
        }
        let binned = list_or(self.room().blocks_at(Place::InBin), "nothing");
        view += &format!("move: {:?} | in bin: {binned}", self.position());
        if let Some(held) = self.holding() {
            view += &format!(" | holding: {held}");
        }
        view
    }

    /// The view, the count of calls and the latest call. No final newline.
    pub fn live_view(&self, calls: usize, last_call: Option<&str>) -> String {
        let view = self.view();
        let last_call = last_call.unwrap_or("none yet");
        format!("{view}\ncalls: {calls}/{MAX_CALLS}\nlast call: {last_call}")
    }

    fn symbol_at(&self, square: Position) -> char {
        let room = self.room();
        let block = room.blocks_at(Place::Floor(square)).next();
        match square {
            _ if square == self.position() => 'R',
            _ if square == room.cat => 'X',
            _ if square == room.bin => 'B',
            _ if room.is_wall(square) => '#',
            _ => block.and_then(|name| name.chars().next()).unwrap_or('.'),
        }
    }
}
