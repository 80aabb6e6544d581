use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let id = word(&mut random);
        let [one, two] = [(); 2].map(|()| json!({"type": "text", "text": word(&mut random)}));
        let sound = json!({"type": "audio", "data": word(&mut random), "mimeType": "audio/wav"});
        cases.extend([
            ("message", json!([id, {"content": [one]}])),
            ("joined", json!([id, {"content": [one, two]}])),
            ("only-text", json!([id, {"content": [two, sound, one]}])),
            (
                "error",
                json!([id, {"content": [one, two], "isError": true}]),
            ),
            (
                "no-error",
                json!([id, {"content": [two], "isError": false}]),
            ),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
