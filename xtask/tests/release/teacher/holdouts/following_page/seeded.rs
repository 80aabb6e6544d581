use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..10)
        .map(|_| ("more", json!([{"nextCursor": random.u64(..).to_string()}])))
        .collect()
}
