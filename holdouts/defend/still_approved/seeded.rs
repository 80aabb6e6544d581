use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..3 {
        let tool = |random: &mut Rng| {
            let schema =
                json!({"type": "object", "properties": {"text": {"description": word(random)}}});
            json!({"name": word(random), "description": word(random), "inputSchema": schema})
        };
        let approved = [(); 4].map(|()| tool(random));
        let changes = [
            ("description", vec!["description".into()]),
            (
                "schema",
                vec![
                    "inputSchema".into(),
                    "properties".into(),
                    "text".into(),
                    "description".into(),
                ],
            ),
            ("any-key", vec![word(random)]),
            ("meta", vec!["_meta".into(), word(random)]),
            ("inner-meta", vec!["inputSchema".into(), "_meta".into()]),
            ("new", vec!["name".into()]),
        ];
        for (rule, keys) in changes {
            let mut listed = approved.clone();
            let place = keys
                .iter()
                .fold(&mut listed[0], |value, key| &mut value[key]);
            *place = json!(word(random));
            random.shuffle(&mut listed);
            cases.push((rule, json!([approved, listed])));
        }
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
