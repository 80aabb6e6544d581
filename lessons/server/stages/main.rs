//! The ten stages: an app of each era, played against the learner's server.

mod app;
mod arguments;
mod catalogue;
mod inputs;
mod long_call;
mod opening;
mod schema;
mod tools;
mod wire;

pub use inputs::hide;

pub fn main() {
    mcp_lab::driver::run_stages(&[
        ("one_line", ("1. one line in, one line out", wire::one_line)),
        ("errors", ("2. errors and notifications", wire::errors)),
        ("opening", ("3. opening", opening::opening)),
        ("listing", ("4. listing", tools::listing)),
        ("first_tool", ("5. a first tool", tools::first_tool)),
        ("bad_arguments", ("6. bad arguments", tools::bad_arguments)),
        ("structured", ("7. structured output", tools::structured)),
        (
            "resource_and_prompt",
            ("8. a resource and a prompt", catalogue::resource_and_prompt),
        ),
        ("paging", ("9. paging", catalogue::paging)),
        (
            "progress",
            ("10. progress and cancellation", long_call::progress),
        ),
    ]);
}
