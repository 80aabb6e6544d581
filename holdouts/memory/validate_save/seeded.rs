use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..12 {
        let text: String = (0..random.usize(1..80))
            .map(|_| random.char(' '..='я'))
            .collect();
        let kind = ["episodic", "semantic", "procedural"][random.usize(..3)];
        let with =
            |importance: Value| json!([{"text": text, "kind": kind, "importance": importance}]);
        cases.push(("valid", with(json!(random.u32(1..=10)))));
        cases.push(("range", with(json!(random.u32(11..200)))));
        cases.push(("integer", with(json!(f64::from(random.u32(1..10)) + 0.25))));
    }
    cases
}
