use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..12 {
        let text: String = (0..random.usize(1..80))
            .map(|_| random.char(' '..='я'))
            .collect();
        let with = |k: Value| json!([{"query": text, "k": k}]);
        cases.push(("valid", with(json!(random.u32(1..=50)))));
        cases.push(("range", with(json!(random.u32(51..200)))));
        cases.push(("integer", with(json!(f64::from(random.u32(1..50)) + 0.25))));
    }
    cases
}
