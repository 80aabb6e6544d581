use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [server, other, tool, uri, prompt, stray] = [(); 6].map(|()| word(&mut random));
        let lists =
            json!({"tools": [word(&mut random), tool], "resources": [uri], "prompts": [prompt]});
        let policy = json!({"servers": {&server: lists, &other: {"tools": [stray]}}});
        let requests = [
            ("allowed-tool", "tools/call", "name", &tool),
            ("own-list", "tools/call", "name", &stray),
            ("allowed-resource", "resources/read", "uri", &uri),
            ("other-resource", "resources/read", "uri", &other),
            ("allowed-prompt", "prompts/get", "name", &prompt),
            ("crossed-lists", "prompts/get", "name", &tool),
            ("other-method", &stray, "name", &tool),
        ];
        for (rule, method, key, wanted) in requests {
            let request = json!({"method": method, "params": {key: wanted}});
            cases.push((rule, json!([policy, server, request])));
        }
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
