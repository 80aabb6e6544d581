use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    (0..8)
        .map(|_| ("any", json!([arguments(random), random.u32(..)])))
        .collect()
}

fn arguments(random: &mut Rng) -> Value {
    let text: String = (0..random.usize(1..90))
        .map(|_| random.char(' '..='я'))
        .collect();
    let kind = ["episodic", "semantic", "procedural"][random.usize(..3)];
    json!({"text": text, "kind": kind, "importance": random.u8(1..=10)})
}
