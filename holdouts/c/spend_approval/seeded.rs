use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [call, a, b, c] = [(); 4].map(|()| purchase(random));
        let (mut more, mut renamed) = (call.clone(), call.clone());
        more["args"]["tubs"] = json!(random.u32(100..200));
        renamed["name"] = json!("record_delivery");
        let lists = [
            ("spent", json!([call]), json!([])),
            ("others-stay", json!([a, call, b, c]), json!([])),
            ("one-each", json!([call, a, call, b]), json!([])),
            ("arguments", json!([a, more]), json!([])),
            ("name", json!([renamed]), json!([])),
            ("doubt", json!([a, call]), json!([b, call])),
            ("other-doubt", json!([a, call]), json!([more, b])),
        ];
        cases.extend(
            lists.map(|(rule, approved, in_doubt)| (rule, json!([call, approved, in_doubt]))),
        );
    }
    cases
}

fn purchase(random: &mut Rng) -> Value {
    let flavor: String = (0..8).map(|_| random.lowercase()).collect();
    json!({"name": "place_purchase", "args": {"flavor": flavor, "tubs": random.u32(1..100)}})
}
