use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..3 {
        let [code, state, other] = [(); 3].map(|()| word(random));
        let issuer = format!("https://{}.example", word(random));
        let (code, ours, iss) = (("code", &code), ("state", &state), ("iss", &issuer));
        let redirects = [
            ("code", vec![code, ours, iss], true),
            ("denied", vec![("error", &other), ours, iss], true),
            ("state", vec![code, ("state", &other), iss], true),
            ("promised", vec![code, ours], true),
            ("promised", vec![code, ours], false),
            ("unpromised", vec![code, ours, ("iss", &other)], false),
            ("twice", vec![code, ours, iss, ("code", &other)], true),
        ];
        for (rule, mut params, is_promised) in redirects {
            random.shuffle(&mut params);
            cases.push((rule, json!([params, state, issuer, is_promised])));
        }
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
