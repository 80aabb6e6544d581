//! The facilitator's day, through the real program.

mod broken_input;
mod gradebooks;
mod gradescope;
mod grading;
#[cfg(target_os = "linux")]
mod isolation;
mod layouts;
mod likeness;
mod markers;
mod overrides;
mod programs;
mod records;
mod resubmissions;
mod right_row;
mod schemes;
mod scoring;
mod stored_class;
mod support;
mod term;
