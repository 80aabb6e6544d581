use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..5 {
        let names = distinct_names(random, Rng::lowercase);
        let tools = tools_named(random, &names);
        let (name, tool) = (&names[0], &tools[0]);
        let near = [name.to_uppercase(), name[1..].into(), format!("{name}_2")];

        let mut undescribed = json!({"name": name, "inputSchema": tool["inputSchema"]});
        if random.bool() {
            undescribed["description"] = Value::Null;
        }
        let mut decorated = tool.clone();
        decorated[word(random)] = json!(word(random));

        let mut allowed = names.clone();
        random.shuffle(&mut allowed);
        let mixed_names = distinct_names(random, Rng::alphanumeric);
        let mixed_tools = tools_named(random, &mixed_names);

        cases.extend([
            ("not-allowed", json!([tools, [word(random)]])),
            ("exact-name", json!([[tool], near])),
            ("entry", json!([[tool], [name]])),
            ("no-description", json!([[undescribed], [name]])),
            ("other-keys", json!([[decorated], [name]])),
            ("some-allowed", json!([tools, [word(random), allowed[0]]])),
            ("allowed-twice", json!([[tool], [name, word(random), name]])),
            ("sorted", json!([tools, allowed[1..]])),
            ("byte-order", json!([mixed_tools, mixed_names])),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}

/// Three or four names. Each ends in its own index, because the contract needs them distinct.
fn distinct_names(random: &mut Rng, letter: fn(&mut Rng) -> char) -> Vec<String> {
    let count = random.usize(3..5);
    let name = |index| {
        let letters: String = (0..4).map(|_| letter(random)).collect();
        format!("{letters}_{index}")
    };
    (0..count).map(name).collect()
}

fn tools_named(random: &mut Rng, names: &[String]) -> Vec<Value> {
    let tool = |name| {
        let schema = json!({"type": "object", "properties": {word(random): {"type": "string"}}});
        json!({"name": name, "description": word(random), "inputSchema": schema})
    };
    names.iter().map(tool).collect()
}
