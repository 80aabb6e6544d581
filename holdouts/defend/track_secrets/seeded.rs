use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for barred in 1..3 {
        let mut seen = [(); 3].map(|()| word(random));
        seen.sort();
        let (tool, fresh) = (format!("{}.{}", word(random), word(random)), word(random));
        let call = json!({"name": tool, "args": {"text": word(random)}});
        let labelled =
            |may_get: &[String]| json!({&tool: {"gives": [fresh, seen[1]], "may_get": may_get}});
        cases.extend([
            ("gives", json!([[], call, labelled(&[])])),
            ("sorted", json!([seen, call, labelled(&seen)])),
            ("arguments", json!([seen, call, labelled(&[])])),
            ("each-kind", json!([seen, call, labelled(&seen[barred..])])),
            ("no-label", json!([seen, call, {}])),
            ("unknown", json!([[], call, {}])),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
