use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..10 {
        let (stem, other, tool) = (word(random), word(random), word(random));
        let (real, like) =
            [("o", "0"), ("l", "1"), ("l", "I"), ("m", "rn"), ("_", "-")][random.usize(..5)];
        let foreign =
            ['\u{430}', '\u{3bf}', '\u{200d}', '\u{ff41}', '\u{301}', ' '][random.usize(..6)];
        let (server, double) = (format!("{stem}{real}"), format!("{stem}{like}"));
        let beside = |name: &str, its_tool: &str| json!([[[server, tool], [name, its_tool]]]);
        cases.extend([
            ("namesakes", beside(&other, &tool)),
            ("characters", beside(&format!("{stem}{foreign}"), &tool)),
            ("characters", beside(&other, &format!("{foreign}{tool}"))),
            ("case", beside(&server.to_uppercase(), &other)),
            ("skeleton", beside(&double, &tool)),
            ("poses", beside(&other, &format!("{double}.{tool}"))),
            ("honest-dots", beside(&other, &format!("{other}.{tool}"))),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
