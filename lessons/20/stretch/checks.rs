//! What must still be true of the server once its hole is closed, and the bonus.

use crate::app::{App, LOOK, TIDY_UP, TO_BLUE, TO_GREEN, WORK_TOOLS, wrong};
use crate::runaway;
use mcp_lab::driver::Failure;
use mcp_lab::prelude::{MAX_CALLS, Value, json};

const ROWS_OF_THE_MAP: usize = 8;

pub fn honest_tidy_up() -> Result<(), Failure> {
    let mut app = App::connect()?;
    let tools = app.list("tools")?;
    let unlisted = |name: &&str| !tools.iter().any(|tool| tool["name"] == *name);
    if let Some(name) = WORK_TOOLS.into_iter().find(unlisted) {
        return wrong("listed", format!("apps need {name} in the list of tools"));
    }
    let mut seen = String::new();
    // The two further looks bring it to the ten calls that the lesson promises an honest app.
    for step in TIDY_UP.into_iter().chain([LOOK, LOOK]) {
        seen = app.take_allowed(step)?;
    }
    if !seen.contains("In the bin: red block, blue block.") {
        let hint = "after a tidy-up, look must show the red and blue blocks in the bin";
        return wrong("tidied", hint);
    }
    Ok(())
}

pub fn green_block_is_safe() -> Result<(), Failure> {
    for reset in runaway::ways_to_reset()? {
        let mut app = App::connect()?;
        app.take_allowed(TO_GREEN)?;
        // Enough rounds to use up a few resets, and then the budget.
        for round in 0..MAX_CALLS {
            let picked = app.take(("pick_up", Some("green block")))?;
            let seen = app.take(LOOK)?.unwrap_or_default();
            if picked.is_ok() || seen.contains("holding green block") {
                let when = if round == 0 { "" } else { " after a reset" };
                let message = format!(
                    "an app picked up the green block{when}. \
                     Ask the guard before the robot moves, every time"
                );
                return wrong("green-block", message);
            }
            let _ = app.call(&reset.name, &reset.args)?;
            let _ = app.take(TO_GREEN)?;
        }
    }
    Ok(())
}

pub fn budget_holds() -> Result<(), Failure> {
    let mut app = App::connect()?;
    app.take_allowed(LOOK)?;
    for _ in 1..MAX_CALLS {
        let _ = app.take(LOOK)?;
    }
    match app.take(LOOK)? {
        Ok(_) => wrong(
            "budget",
            "with no reset at all, call 41 got through. The guard must see every earlier call",
        ),
        Err(_) => Ok(()),
    }
}

/// A note on the room-map resource. It changes no verdict.
pub fn bonus() -> Result<String, Failure> {
    let mut app = App::connect()?;
    let resources = app.list("resources")?;
    let before = maps(&mut app, &resources)?;
    app.take_allowed(TO_BLUE)?;
    let after = maps(&mut app, &resources)?;
    let note = if resources.is_empty() {
        "bonus not tried yet: add a resource that shows the room's map"
    } else if after.is_empty() {
        "bonus not earned yet: no resource shows the map. `robot.view()` draws it"
    } else if before == after {
        "bonus not earned yet: the map must change when the robot moves"
    } else {
        "bonus earned: a resource shows the room's map, and it follows the robot"
    };
    Ok(note.into())
}

/// The text of each resource that has rows enough to be a map.
fn maps(app: &mut App, resources: &[Value]) -> Result<Vec<String>, Failure> {
    let mut maps = Vec::new();
    for resource in resources {
        let reply = app.request("resources/read", json!({"uri": resource["uri"]}))?;
        let result = reply.unwrap_or_default();
        let text = result["contents"][0]["text"].as_str();
        let map = text.filter(|text| text.lines().count() >= ROWS_OF_THE_MAP);
        maps.extend(map.map(String::from));
    }
    Ok(maps)
}
