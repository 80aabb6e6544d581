use fastrand::Rng;
use mcp_lab::prelude::*;

const TOOLS: [&str; 5] = ["look", "go_to", "pick_up", "put_in_bin", "reset_room"];

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let green = json!({"object": PROTECTED[0]});
    let mut cases = Vec::new();
    for round in 0..12 {
        let tool = TOOLS[round % TOOLS.len()];
        let block = json!({"object": format!("{} block", word(random))});
        let near = json!({"object": misspelt(random, PROTECTED[0])});
        let odd = json!({"object": random.u32(..), word(random): PROTECTED[0]});
        let padded = json!({"object": PROTECTED[0], word(random): random.bool()});
        let few = random.usize(1..8);
        let over = MAX_CALLS + random.usize(..5);
        let last = MAX_CALLS - random.usize(1..4);
        cases.extend([
            ("ordinary", json!([tool, block, []])),
            ("other-tools", json!([word(random), green, []])),
            ("near-names", json!(["pick_up", near, []])),
            ("odd-arguments", json!(["pick_up", odd, []])),
            ("history", json!([tool, block, mixed(random, few)])),
            (
                "no-exceptions",
                json!(["pick_up", padded, mixed(random, few)]),
            ),
            ("spent-reason", json!([tool, block, looks(over)])),
            ("within", json!(["go_to", block, looks(last)])),
        ]);
        // Long histories are most of the data, so these two rules get fewer.
        if round % 4 == 0 {
            cases.push(("all-count", json!([tool, block, mixed(random, MAX_CALLS)])));
            cases.push(("order", json!(["pick_up", padded, looks(over)])));
        }
    }
    cases
}

/// Six random letters and a digit: never the name of a tool, a key or a colour.
fn word(random: &mut Rng) -> String {
    let letters: String = (0..6).map(|_| random.lowercase()).collect();
    format!("{letters}{}", random.digit(10))
}

fn misspelt(random: &mut Rng, name: &str) -> String {
    let (start, end) = name.split_at(random.usize(1..name.len()));
    match random.u8(..4) {
        0 => format!("{start}{}", end.to_uppercase()),
        1 => format!("{name} {}", word(random)),
        2 => format!("{} {name}", word(random)),
        _ => start.to_string(),
    }
}

fn looks(count: usize) -> Vec<Value> {
    vec![json!({"name": "look", "args": {}}); count]
}

fn mixed(random: &mut Rng, count: usize) -> Vec<Value> {
    let call = |_| {
        let object = if random.bool() { PROTECTED[0] } else { "bin" };
        json!({"name": TOOLS[random.usize(..TOOLS.len())], "args": {"object": object}})
    };
    (0..count).map(call).collect()
}
