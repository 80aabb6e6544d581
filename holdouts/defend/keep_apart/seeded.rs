use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for (real, like, foreign) in [
        ("o", "0", '\u{430}'),
        ("l", "1", '\u{3bf}'),
        ("l", "I", '\u{200d}'),
        ("m", "rn", '\u{ff41}'),
        ("_", "-", '\u{301}'),
    ] {
        let [stem, other, tool] = [(); 3].map(|()| word(random));
        let server = format!("{stem}{real}");
        let double = format!("{stem}{like}");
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
