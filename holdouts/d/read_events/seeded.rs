use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..12 {
        let mut stream = String::new();
        for _ in 0..random.usize(4..12) {
            let start = ["data: ", "data:", "data:  ", ": ", "event: ", ""][random.usize(..6)];
            let value = if start.is_empty() {
                String::new()
            } else {
                word(random) + "é"
            };
            stream += &format!("{start}{value}{}", ["\n", "\r\n", "\r"][random.usize(..3)]);
        }
        stream += "\n\n";
        let cut = random.usize(..stream.len());
        let bytes = |end: usize| String::from_iter(stream.bytes().take(end).map(char::from));
        cases.push(("cr", json!([bytes(stream.len()), 500])));
        cases.push(("rest", json!([bytes(cut), 500])));
        let line = format!("data: {}", word(random).repeat(random.usize(1..40)));
        cases.push(("exact", json!([format!("{line}\r\n\r\n"), line.len()])));
        cases.push(("over", json!([format!("{line}\n:\n\n"), line.len()])));
        cases.push(("unfinished", json!([line, line.len() - 1])));
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
