use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    (0..8)
        .map(|count| {
            let entries: Vec<Value> = (0..count * 7).map(|_| entry(random)).collect();
            ("all", json!([entries]))
        })
        .chain([("all", json!([longest(50)]))])
        .collect()
}

fn entry(random: &mut Rng) -> Value {
    let text: String = (0..random.usize(1..90))
        .map(|_| random.char(' '..='я'))
        .collect();
    let kind = ["episodic", "semantic", "procedural"][random.usize(..3)];
    json!({"id": format!("m{}", random.u32(..)), "text": text, "kind": kind, "importance": random.u8(1..=10)})
}

fn longest(count: usize) -> Vec<Value> {
    let text = "Long text.".repeat(400);
    let entry =
        |n| json!({"id": format!("m{n}"), "text": text, "kind": "semantic", "importance": 5});
    (1..=count).map(entry).collect()
}
