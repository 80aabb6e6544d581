use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for ups in 1..4 {
        let [top, own, away, link, file] = [(); 5].map(|()| word(random));
        let root = format!("/{top}/{own}");
        let via = |target: String| json!([[format!("{root}/{link}"), target]]);
        let paths = [
            ("inside", format!("{root}/{away}/{file}"), json!([])),
            ("absolute", format!("/{away}{root}/{file}"), json!([])),
            (
                "up",
                format!("{away}/{}{file}", "../".repeat(ups)),
                json!([]),
            ),
            ("back-in", format!("../{own}/{file}"), json!([])),
            (
                "sibling",
                format!("{root}{}/{file}", random.alphanumeric()),
                json!([]),
            ),
            ("link", format!("{link}/{file}"), via(format!("../{away}"))),
            ("link", format!("{link}/{file}"), via(away.clone())),
            (
                "link-from-top",
                format!("{link}/{file}"),
                via(format!("{root}/{away}")),
            ),
            (
                "link-then-up",
                format!("{link}/../{file}"),
                via(format!("/{top}/{away}")),
            ),
        ];
        cases.extend(paths.map(|(rule, path, links)| (rule, json!([root, path, links]))));
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
