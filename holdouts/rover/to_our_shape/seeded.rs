use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [name, description, key] = [(); 3].map(|()| word(&mut random));
        let schema = json!({"type": "object", "properties": {&key: {"type": "string"}}});
        cases.extend([
            (
                "three-keys",
                json!([{"name": name, "description": description, "inputSchema": schema}]),
            ),
            (
                "other-keys",
                json!([{"name": name, "description": description, "inputSchema": schema, key: 1}]),
            ),
            (
                "no-description",
                json!([{"name": name, "inputSchema": schema}]),
            ),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
