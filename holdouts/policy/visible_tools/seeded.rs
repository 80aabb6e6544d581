use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [one, two, a, b, c] = [(); 5].map(|()| word(&mut random));
        let policy = json!({"servers": {&one: {"tools": [a, b]}, &two: {"tools": [c]}}});
        cases.extend([
            ("qualified", json!([policy, [[two, {"Ok": [c]}]]])),
            (
                "order",
                json!([policy, [[two, {"Ok": [c]}], [one, {"Ok": [b, a]}]]]),
            ),
            (
                "new-tool",
                json!([policy, [[one, {"Ok": [word(&mut random), a]}]]]),
            ),
            ("own-list", json!([policy, [[two, {"Ok": [a, c]}]]])),
            (
                "failed",
                json!([policy, [[one, {"Err": a}], [two, {"Ok": [c]}]]]),
            ),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
