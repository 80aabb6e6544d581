use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [first, second, other, key] = [(); 4].map(|()| word(&mut random));
        let table = json!([[first, "pong"], [second, "echo"]]);
        let arguments = json!({key: random.u32(..)});
        let call = |name| json!({"method": "tools/call", "params": {"name": name, "arguments": arguments}});
        cases.extend([
            ("one-table", json!([table, {"method": "tools/list"}])),
            ("handler", json!([table, call(&first)])),
            ("arguments", json!([table, call(&second)])),
            ("unknown-tool", json!([table, call(&other)])),
            (
                "unknown-method",
                json!([table, {"method": format!("tools/{other}")}]),
            ),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
