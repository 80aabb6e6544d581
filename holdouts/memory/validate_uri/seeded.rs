use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..12 {
        let number = random.u64(..) >> random.u32(..64);
        let uri = |rest: String| json!([format!("memory://entries/m{rest}")]);
        cases.push(("number", uri(number.to_string())));
        cases.push(("one-spelling", uri(format!("0{number}"))));
        cases.push(("extras", uri(format!("{number}{}", random.char(':'..='~')))));
    }
    cases
}
