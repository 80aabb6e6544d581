use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for (rule, ending) in [("lines", "\n"), ("crlf", "\r\n"), ("cr", "\r")] {
        let line = format!("data: {}", word(random));
        let event = format!("{line}{ending}data: {}{ending}{ending}", word(random));
        let typed = format!("event: {}\n{line}\n\n", word(random));
        cases.extend([
            (rule, json!([event, 500])),
            ("rest", json!([format!("{line}\n\n{line}\ndata"), 500])),
            ("type", json!([typed, 500])),
            (
                "exact",
                json!([format!("{line}{ending}{ending}"), line.len()]),
            ),
            ("over", json!([format!("{line}\n:\n\n"), line.len()])),
            ("unfinished", json!([line, line.len() - 1])),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
