use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..3 {
        let [issuer, resource, other] =
            [(); 3].map(|()| format!("https://{}.example", word(random)));
        let (first, second, now) = (word(random), word(random), random.u64(1 << 20..1 << 40));
        let good = json!({"iss": issuer, "aud": resource, "exp": now + 1, "scope": format!("{second} {first}")});
        let changes = [
            ("good", "sub", json!(word(random))),
            ("issuer", "iss", json!(other)),
            ("audience", "aud", json!(other)),
            ("audiences", "aud", json!([other, resource, issuer])),
            ("expiry", "exp", json!(now)),
            ("not-before", "nbf", json!(now + 1)),
            ("words", "scope", json!(format!("{first}{second}"))),
            ("all-needs", "scope", json!(first)),
        ];
        for (rule, claim, value) in changes {
            let mut claims = good.clone();
            claims[claim] = value;
            cases.push((
                rule,
                json!([{"Some": claims}, issuer, resource, [first, second], now]),
            ));
        }
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
