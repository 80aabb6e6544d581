//! Runs one function over a short list, on all of the processor's cores.

use std::thread;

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
