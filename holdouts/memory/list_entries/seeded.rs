use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    (0..8)
        .map(|count| {
            let entries: Vec<Value> = (0..count * 2).map(|_| entry(random)).collect();
            ("characters", json!([entries]))
        })
        .collect()
}

fn entry(random: &mut Rng) -> Value {
    let text: String = (0..random.usize(1..90))
        .map(|_| random.char(' '..='я'))
        .collect();
    let kind = ["episodic", "semantic", "procedural"][random.usize(..3)];
    json!({"id": format!("m{}", random.u32(..)), "text": text, "kind": kind, "importance": random.u8(1..=10)})
}
