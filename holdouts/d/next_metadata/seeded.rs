use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..3 {
        let [server, issuer, other] =
            [(); 3].map(|()| format!("https://{}.example/{}", word(random), word(random)));
        let first = |resource: &str| json!({"resource": resource, "authorization_servers": [issuer, other]});
        let second = |issuer: &str, method: &str| {
            json!({
                "issuer": issuer,
                "authorization_endpoint": format!("{issuer}/authorize"),
                "token_endpoint": format!("{issuer}/token"),
                "code_challenge_methods_supported": [method],
            })
        };
        let pointer = json!([["resource_metadata", other]]);
        cases.extend([
            ("pointer", json!([server, pointer, []])),
            ("no-pointer", json!([server, [], []])),
            ("issuer-url", json!([server, pointer, [first(&server)]])),
            ("resource", json!([server, pointer, [first(&other)]])),
            (
                "done",
                json!([server, [], [first(&server), second(&issuer, "S256")]]),
            ),
            (
                "issuer",
                json!([server, [], [first(&server), second(&other, "S256")]]),
            ),
            (
                "pkce",
                json!([server, [], [first(&server), second(&issuer, &word(random))]]),
            ),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
