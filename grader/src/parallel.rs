//! Two small helpers that share work among the processor's cores.

use std::sync::Mutex;
use std::thread;

/// Runs `first` on a new thread and `second` on this one, and returns both results.
pub fn join<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let thread = scope.spawn(first);
        let second = second();
        (thread.join().expect("the work does not panic"), second)
    })
}

/// Like `items.into_iter().map(work).collect()`, but on every core. A core takes the next item as
/// soon as it is free, so one slow item does not hold up those after it.
pub fn parallel_map<T, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = items.into_iter();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(items.len());
    let waiting = Mutex::new(items.enumerate());
    let next = || waiting.lock().unwrap().next();
    let done = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let result = work(item);
                    done.lock().unwrap().push((index, result));
                }
            });
        }
    });
    let mut done = done.into_inner().unwrap();
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn results_keep_the_order_of_their_items_whichever_ends_first() {
        let results = parallel_map([30, 0, 10, 1], |milliseconds| {
            thread::sleep(Duration::from_millis(milliseconds));
            milliseconds
        });
        assert_eq!(results, [30, 0, 10, 1]);
    }
}
