//! Two small helpers that share work among the processor's cores.

use std::thread;

/// Runs `first` on a new thread and `second` on this one, and returns both results.
pub fn join<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let thread = scope.spawn(first);
        let second = second();
        (thread.join().expect("the work does not panic"), second)
    })
}

/// Like `items.iter().map(work).collect()`, but each core takes an equal share of the items.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let share_size = items.len().div_ceil(cores).max(1);
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for share in items.chunks(share_size) {
            threads.push(scope.spawn(|| share.iter().map(&work).collect::<Vec<R>>()));
        }
        threads
            .into_iter()
            .flat_map(|thread| thread.join().expect("the work does not panic"))
            .collect()
    })
}
