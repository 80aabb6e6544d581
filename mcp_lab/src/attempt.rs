//! Runs a learner's function inside a real program, which must survive a panic or an endless loop.
//!
//! A thread cannot be stopped from outside. So the function runs on a helper thread, and if it does
//! not return in time, that thread is left running until the program ends.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

/// The usual time limit for one call. A correct function takes well under a millisecond.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);

/// The last words of every report of a timeout. The grader recognises a timeout by them.
pub const LOOK_FOR_A_LOOP: &str = "Look for a loop that never ends";

/// A thread that is left running keeps a processor busy. So a function that has timed out this many
/// times is not run again.
const MAX_LOOPS: usize = 3;

/// The helper thread gets as much stack as a main thread has.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// The function's name, once for each thread that was left running.
static LOOPING: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    /// The helper thread is kept between calls, so that the learner's thread-local values last.
    static HELPER: Cell<Option<mpsc::Sender<Job>>> = const { Cell::new(None) };
}

/// Why a function returned nothing.
#[derive(Debug, PartialEq)]
pub enum Stopped {
    /// It panicked with this message.
    Panicked(String),
    /// It timed out, or could not be run. The text is written to follow the function's name.
    GivenUp(String),
}

/// Runs `function`, and returns its result if that comes within `limit`. Timeouts are counted under
/// `name`.
pub fn attempt<T: Send + 'static>(
    name: &str,
    limit: Duration,
    function: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Stopped> {
    let looping = || LOOPING.lock().unwrap_or_else(PoisonError::into_inner);
    if looping().iter().filter(|other| *other == name).count() >= MAX_LOOPS {
        return Err(Stopped::GivenUp(format!(
            "has failed to finish {MAX_LOOPS} times, and won't run until a restart. {LOOK_FOR_A_LOOP}"
        )));
    }
    let helper = HELPER.take().map_or_else(start_helper, Ok)?;
    let (finished, outcome) = mpsc::channel();
    let job = move || drop(finished.send(catch_unwind(AssertUnwindSafe(function))));
    let _ = helper.send(Box::new(job));
    let Ok(outcome) = outcome.recv_timeout(limit) else {
        looping().push(name.into());
        let why = format!("did not finish within {limit:?}. {LOOK_FOR_A_LOOP}");
        return Err(Stopped::GivenUp(why));
    };
    HELPER.set(Some(helper));
    outcome.map_err(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(panic.downcast_ref::<&str>().copied());
        Stopped::Panicked(message.unwrap_or("no message").into())
    })
}

fn start_helper() -> Result<mpsc::Sender<Job>, Stopped> {
    let (helper, jobs) = mpsc::channel::<Job>();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    match thread.spawn(move || jobs.into_iter().for_each(|job| job())) {
        Ok(_) => Ok(helper),
        Err(error) => Err(Stopped::GivenUp(format!("could not be run: {error}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_that_never_returns_is_left_behind_three_times_at_most() {
        let stuck = || {
            let limit = Duration::from_millis(1);
            format!(
                "{:?}",
                attempt("stuck", limit, || std::thread::sleep(Duration::MAX))
            )
        };
        for _ in 0..MAX_LOOPS {
            assert!(stuck().contains("did not finish within 1ms"));
            assert_eq!(attempt("sound", Duration::MAX, || 7), Ok(7));
        }
        assert!(stuck().contains("won't run until a restart"));
    }

    #[test]
    fn thread_local_values_outlast_a_call_and_a_panic() {
        thread_local!(static SEEN: Cell<bool> = const { Cell::new(false) });
        let see = || attempt("see", Duration::MAX, || SEEN.replace(true));
        assert_eq!(see(), Ok(false));
        let crash = attempt::<()>("see", Duration::MAX, || panic!("oops"));
        assert_eq!(crash, Err(Stopped::Panicked("oops".into())));
        assert_eq!(see(), Ok(true));
    }
}
