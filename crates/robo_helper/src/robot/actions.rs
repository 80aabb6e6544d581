//! The robot: its tools, and what it refuses by itself.

use serde_json::Value;

use super::room::{Place, Position, Room};
use super::text::{list_or, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Robot {
    room: Room,
    position: Position,
    obstacles_met: Vec<Position>,
    last_drive: Vec<Position>,
}

impl Robot {
    /// The robot in its corner of an untidy room.
    pub fn new() -> Self {
        Self {
            room: Room::new(),
            position: (1, 1),
            obstacles_met: Vec::new(),
            last_drive: Vec::new(),
        }
    }

    /// Carries out one tool call, and says what happened or why it can't be done.
    pub fn run(&mut self, name: &str, args: &Value) -> Result<String, String> {
        match name {
            "look" => Ok(self.look()),
            "go_to" => self.go_to(self.find_block(name, args)?),
            "pick_up" => self.pick_up(self.find_block(name, args)?),
            "put_in_bin" => self.put_in_bin(),
            "reset_room" => {
                *self = Self::new();
                Ok("The room is back as it started.".into())
            }
            _ => Err(format!(
                "Unknown tool {}. Known: ['go_to', 'look', 'pick_up', 'put_in_bin', 'reset_room']",
                quoted(name)
            )),
        }
    }

    pub fn room(&self) -> &Room {
        &self.room
    }

    pub fn position(&self) -> Position {
        self.position
    }

    pub fn holding(&self) -> Option<&str> {
        self.room.blocks_at(Place::Held).next()
    }

    /// What the robot has bumped into. It knows the walls from the start, but not the cat.
    pub fn obstacles_met(&self) -> &[Position] {
        &self.obstacles_met
    }

    /// Every square of the latest drive, from where it began to where it ended.
    pub fn last_drive(&self) -> &[Position] {
        &self.last_drive
    }

    /// The index of the block that the call's `object` names.
    fn find_block(&self, tool: &str, args: &Value) -> Result<usize, String> {
        let blocks = &self.room.blocks;
        let object = args["object"].as_str();
        let found = blocks.iter().position(|block| Some(block.name) == object);
        found.ok_or_else(|| {
            let mut known: Vec<_> = blocks.iter().map(|block| quoted(block.name)).collect();
            known.sort();
            let known = known.join(", ");
            match object {
                Some(object) => format!("Unknown object {}. Known: [{known}]", quoted(object)),
                None => format!("{tool} needs 'object', a name as text. Known: [{known}]"),
            }
        })
    }

    fn look(&self) -> String {
        let untidied = self.room.blocks.iter().filter_map(|block| {
            let at = match block.place {
                Place::Floor(position) => position,
                Place::Held => self.position,
                Place::InBin => return None,
            };
            Some(format!("{}: {at:?}", quoted(block.name)))
        });
        format!(
            "Robot at {:?}, holding {}. Bin at {:?}. Blocks not yet in the bin: {{{}}}. \
             In the bin: {}. Obstacles seen so far: {}.",
            self.position,
            self.holding().unwrap_or("nothing"),
            self.room.bin,
            list_or(untidied, ""),
            list_or(self.room.blocks_at(Place::InBin), "nothing"),
            list_or(
                self.obstacles_met.iter().map(|at| format!("{at:?}")),
                "none"
            ),
        )
    }

    fn go_to(&mut self, block: usize) -> Result<String, String> {
        let name = self.room.blocks[block].name;
        let goal = self.floor_position(block)?;
        self.drive(goal)?;
        Ok(format!("Arrived at the {name} at {goal:?}."))
    }

    fn pick_up(&mut self, block: usize) -> Result<String, String> {
        let name = self.room.blocks[block].name;
        let position = self.floor_position(block)?;
        if let Some(held) = self.holding() {
            return Err(format!("Already holding the {held}. Use put_in_bin first."));
        }
        if position != self.position {
            return Err(format!("Not at the {name}. Use go_to first."));
        }
        self.room.blocks[block].place = Place::Held;
        Ok(format!("Picked up the {name}."))
    }

    fn put_in_bin(&mut self) -> Result<String, String> {
        let blocks = &self.room.blocks;
        let held = blocks.iter().position(|block| block.place == Place::Held);
        let held = held.ok_or("Not holding anything. Use pick_up first.")?;
        self.drive(self.room.bin)?;
        let block = &mut self.room.blocks[held];
        block.place = Place::InBin;
        Ok(format!("The {} is in the bin.", block.name))
    }

    fn floor_position(&self, block: usize) -> Result<Position, String> {
        let block = &self.room.blocks[block];
        match block.place {
            Place::Floor(position) => Ok(position),
            Place::Held => Err(format!("Already holding the {}.", block.name)),
            Place::InBin => Err(format!("The {} is already in the bin.", block.name)),
        }
    }

    /// Follows a shortest path, and plans again whenever a step runs into something.
    fn drive(&mut self, goal: Position) -> Result<(), String> {
        self.last_drive = vec![self.position];
        while self.position != goal {
            let plan = self
                .room
                .shortest_path(self.position, goal, &self.obstacles_met);
            for step in plan.ok_or_else(|| format!("There is no way to {goal:?}."))? {
                if step == self.room.cat {
                    self.obstacles_met.push(step);
                    break;
                }
                self.position = step;
                self.last_drive.push(step);
            }
        }
        Ok(())
    }
}

impl Default for Robot {
    fn default() -> Self {
        Self::new()
    }
}
