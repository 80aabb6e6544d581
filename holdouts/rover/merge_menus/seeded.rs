use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [a, b, c, about] = [(); 4].map(|()| word(&mut random));
        let tool = |name: String| json!({"name": name, "description": about, "input_schema": {"type": "object"}});
        let [plain, joined] = [c.clone(), format!("{a}__{b}")].map(tool);
        let [one, two, long, twin] = [
            format!("{a}.{b}"),
            format!("{b}.{c}"),
            format!("{a}.{b}.{c}"),
            format!("{a}__{b}.{c}"),
        ]
        .map(tool);
        cases.extend([
            ("order", json!([[plain], [two, one]])),
            ("every-dot", json!([[], [long]])),
            ("local-remote", json!([[joined, plain], [two, one]])),
            ("remote-remote", json!([[plain], [long, one, twin]])),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
