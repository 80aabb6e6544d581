//! Work on a few things at once.

use std::thread;

/// `work` on each of `things`, shared among the cores. The results are in the same order.
pub fn side_by_side<T: Sync, R: Send>(things: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let shares = things.chunks(things.len().div_ceil(cores).max(1));
        let shares = shares.map(|share| share.iter().map(&work));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.into_iter().collect::<Vec<_>>()))
            .collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.flat_map(|done| done.expect("no panic")).collect()
    })
}
