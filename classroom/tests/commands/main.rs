//! Tests that run the real `classroom` program, on downloads that each test lays out for itself.

mod accessibility;
mod assessments;
mod attempts;
mod broken_input;
mod class_report;
mod earlier_decisions;
mod examples;
mod feedback_zips;
mod gradebooks;
mod gradescope;
mod grading;
mod hidden_inputs;
#[cfg(target_os = "linux")]
mod isolation;
#[cfg(target_os = "linux")]
mod languages;
mod lateness;
mod layouts;
mod likeness;
mod lms_files;
mod lms_model;
#[cfg(target_os = "linux")]
mod machine_faults;
mod markers;
mod marking_guide;
mod overrides;
#[cfg(target_os = "linux")]
mod ports;
mod programs;
mod records;
mod resubmissions;
mod right_row;
mod rubrics;
mod schemes;
mod scoring;
mod stored_class;
mod support;
mod term;
mod term_support;
mod ungraded_work;
mod viva;
mod working;
