//! Runs a learner's function inside a real program, which must outlive its panic or endless loop.
//!
//! A thread can't be stopped from outside. So the function runs on a helper thread, and one that
//! doesn't come back is left to spin until the program ends.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

/// A sound function takes well under a millisecond.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Ends each report of a function that was given up on, so that a grader can tell one.
pub const LOOK_FOR_A_LOOP: &str = "Look for a loop that never ends";

/// Each keeps a processor busy, so after this many the function is not run again.
const MAX_LOOPS: usize = 3;

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

static LOOPING: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    /// Kept between calls, so that the learner's own thread-local values last.
    static HELPER: Cell<Option<mpsc::Sender<Job>>> = const { Cell::new(None) };
}

/// Why a function returned nothing.
#[derive(Debug, PartialEq)]
pub enum Stopped {
    /// With the panic's message.
    Panicked(String),
    /// With words that follow the function's name in a sentence.
    GivenUp(String),
}

/// What the function called `name` returns, if it does so within `limit`.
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
