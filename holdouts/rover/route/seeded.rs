use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let mut random = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let [own, server, tool, other] = [(); 4].map(|()| word(&mut random));
        let remote = [
            format!("{other}.{tool}"),
            format!("{server}.{tool}"),
            format!("{server}.{tool}__{other}"),
        ];
        let names = [
            ("local", own.clone()),
            ("remote", format!("{server}__{tool}")),
            ("look-it-up", format!("{server}__{tool}__{other}")),
            ("unknown", format!("{server}__{other}")),
            ("exact", tool.clone()),
        ];
        cases.extend(names.map(|(rule, name)| (rule, json!([name, [own], remote]))));
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..8).map(|_| random.lowercase()).collect()
}
