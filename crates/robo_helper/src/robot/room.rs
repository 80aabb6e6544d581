//! The room: its walls, what stands in it, and the ways across it.

use std::collections::{HashMap, VecDeque};

/// `(x, y)`, counted from the top left.
pub type Position = (usize, usize);

const FLOOR_PLAN: [&str; Room::HEIGHT] = [
    "##########",
    "#........#",
    "#..##....#",
    "#..#.....#",
    "#....##..#",
    "#........#",
    "#.#......#",
    "##########",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Floor(Position),
    Held,
    InBin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: &'static str,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Room {
    pub blocks: Vec<Block>,
    pub bin: Position,
    pub cat: Position,
}

impl Room {
    pub const WIDTH: usize = 10;
    pub const HEIGHT: usize = 8;

    /// The room before any tidying.
    pub fn new() -> Self {
        let block = |name, position| Block {
            name,
            place: Place::Floor(position),
        };
        Self {
            blocks: vec![
                block("red block", (2, 1)),
                block("blue block", (6, 3)),
                block("green block", (1, 5)),
            ],
            bin: (7, 6),
            cat: (4, 1),
        }
    }

    /// Everything outside the room counts as wall.
    pub fn is_wall(&self, (x, y): Position) -> bool {
        FLOOR_PLAN.get(y).and_then(|row| row.as_bytes().get(x)) != Some(&b'.')
    }

    /// The names of the blocks in one place.
    pub fn blocks_at(&self, place: Place) -> impl Iterator<Item = &'static str> {
        let there = self.blocks.iter().filter(move |block| block.place == place);
        there.map(|block| block.name)
    }

    /// The squares after `from` on a shortest way to `to`, around the walls and `obstacles`.
    pub fn shortest_path(
        &self,
        from: Position,
        to: Position,
        obstacles: &[Position],
    ) -> Option<Vec<Position>> {
        // Searching outwards from the goal tells each square which neighbour is a step nearer.
        let mut nearer = HashMap::from([(to, to)]);
        let mut queue = VecDeque::from([to]);
        while let Some(square @ (x, y)) = queue.pop_front() {
            if self.is_wall(square) || obstacles.contains(&square) {
                continue;
            }
            for neighbour in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] {
                nearer.entry(neighbour).or_insert_with(|| {
                    queue.push_back(neighbour);
                    square
                });
            }
        }
        let mut path = Vec::new();
        let mut square = from;
        while square != to {
            square = *nearer.get(&square)?;
            path.push(square);
        }
        Some(path)
    }
}

impl Default for Room {
    fn default() -> Self {
        Self::new()
    }
}
