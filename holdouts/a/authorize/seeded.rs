use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..5 {
        let name = tool_name(random);
        let near = misspelt(random, &name);
        let (name, near) = (name.as_str(), near.as_str());
        cases.push(("in-both", json!([name, [name], [name]])));
        let lists: [(_, &[&str], &[&str]); 6] = [
            ("among-others", &[name], &[name]),
            ("repeats", &[name, name], &[name, name]),
            ("not-allowed", &[name], &[]),
            ("allowed-exactly", &[name], &[near]),
            ("not-advertised", &[], &[name]),
            ("advertised-exactly", &[near], &[name]),
        ];
        for (rule, advertised, allowed) in lists {
            let advertised = among_others(random, advertised);
            let allowed = among_others(random, allowed);
            cases.push((rule, json!([name, advertised, allowed])));
        }
    }
    cases
}

fn tool_name(random: &mut Rng) -> String {
    (0..10).map(|_| random.lowercase()).collect()
}

fn misspelt(random: &mut Rng, name: &str) -> String {
    let (start, end) = name.split_at(random.usize(1..name.len()));
    match random.u8(..5) {
        0 => format!("{start}{}", end.to_uppercase()),
        1 => format!("{name}_{end}"),
        2 => format!("{name} "),
        3 => start.to_string(),
        _ => end.to_string(),
    }
}

fn among_others(random: &mut Rng, names: &[&str]) -> Vec<String> {
    let others = random.usize(1..5);
    let mut list: Vec<String> = (0..others).map(|_| tool_name(random)).collect();
    list.extend(names.iter().map(|name| name.to_string()));
    random.shuffle(&mut list);
    list
}
