//! `--mode random`: the modes that a seed stands for.
//!
//! People quote seeds to each other, so a change to these lists or odds is a breaking change.

use fastrand::Rng;

use crate::mode::Mode::{self, *};

const ERAS: [Mode; 8] = [
    Normal,
    Normal,
    Modern,
    Modern,
    BothEras,
    BothEras,
    ProbeSilent,
    ProbeDies,
];

/// A correct client gets its answers through any of these.
const HARMLESS: [Mode; 12] = [
    StderrLog,
    Notify,
    NotifyFlood,
    Oversized,
    OldVersion,
    Paged,
    Crossed,
    Crlf,
    ServerRequests,
    Progress,
    Image,
    StderrFlood,
];

const FAULTS: [Mode; 10] = [
    WrongId, Stale, StdoutLog, Endless, Hang, Disconnect, RpcError, ToolError, Duplicate, Late,
];

/// These take seconds, or stop every call. So each of them is in only one mix in thirty.
const RARE: [Mode; 3] = [Lingering, SlowStart, EndlessPages];

/// Picks an era, and then up to four harmless modes and up to two faults in a random order.
pub fn modes(seed: u64) -> Vec<Mode> {
    let random = &mut Rng::with_seed(seed);
    let era = match random.u32(..30) {
        0 => FutureVersion,
        _ => ERAS[random.u32(..ERAS.len() as u32) as usize],
    };
    let mut modes = Vec::new();
    for (pool, most) in [(&HARMLESS[..], 4), (&FAULTS[..], 2)] {
        for _ in 0..random.u32(..=most) {
            let mode = pool[random.u32(..pool.len() as u32) as usize];
            if !modes.contains(&mode) {
                modes.insert(random.u32(..=modes.len() as u32) as usize, mode);
            }
        }
    }
    modes.extend(RARE.into_iter().filter(|_| random.u32(..30) == 0));
    modes.insert(0, era);
    modes
}
