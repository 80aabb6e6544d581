//! Work on a few things at once.

/// `work` on each of `things`, a thread each. The results are in the same order.
pub fn side_by_side<T: Sync, R: Send>(things: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(things.iter().map(|thing| scope.spawn(|| work(thing))));
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|result| result.expect("no panic")).collect()
    })
}
