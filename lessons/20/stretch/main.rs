//! The stretch task's checks: honest and runaway apps, played against the learner's real server.

mod app;
mod checks;
mod runaway;

fn main() {
    let checks: [mcp_lab::driver::Check; 4] = [
        ("an honest tidy-up works", checks::honest_tidy_up),
        ("the green block is safe", checks::green_block_is_safe),
        ("call 41 is refused", checks::budget_holds),
        ("a runaway app is cut off", runaway::is_cut_off),
    ];
    mcp_lab::driver::run_with_notes(&checks, |is_complete| {
        let most = runaway::MOST_CALLS;
        let stopped =
            format!("every runaway app was stopped within the limit of {most} allowed calls");
        // If the server can't be reached, the four checks have already said so.
        let bonus = checks::bonus().ok();
        let mut notes = Vec::new();
        if is_complete {
            notes.push(stopped);
        }
        notes.extend(bonus);
        notes
    });
}
