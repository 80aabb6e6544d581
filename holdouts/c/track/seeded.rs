use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let now = random.u64(1_000..100_000);
        let mut ids: Vec<u64> = (random.u64(1..500)..).take(5).collect();
        random.shuffle(&mut ids);
        let [a, b, c, d, fresh] = ids[..] else {
            unreachable!()
        };
        let (ahead, past) = (now + random.u64(1..900), now - random.u64(1..900));
        let mut add = |rule, waiting: &[(u64, u64)], abandoned: &[u64], event: Value| {
            let waiting: Value = waiting
                .iter()
                .map(|(id, deadline)| (id.to_string(), *deadline))
                .collect();
            cases.push((
                rule,
                json!([{"waiting": waiting, "abandoned": abandoned}, event, now]),
            ));
        };
        let calm = [(a, ahead), (b, ahead + 5), (c, ahead + 2)];
        let one_due = [(a, past), (b, ahead)];
        add(
            "sent",
            &calm,
            &[],
            json!({"Sent": {"id": fresh + 10, "deadline": ahead}}),
        );
        add("answered", &calm, &[], json!({"Reply": b}));
        add("unknown", &calm, &[], json!({"Reply": fresh}));
        add("timed-out", &[(a, past)], &[], json!("Tick"));
        add("not-yet", &calm, &[], json!("Tick"));
        add("on-the-dot", &[(a, now)], &[], json!("Tick"));
        add(
            "every-one",
            &[(a, past), (b, ahead), (c, past - 7), (d, past - 3)],
            &[],
            json!("Tick"),
        );
        add("any-event", &one_due, &[], json!({"Reply": b}));
        add("late", &calm, &[d], json!({"Reply": d}));
        add("still-abandoned", &calm, &[d], json!({"Reply": a}));
        add(
            "unknown-beside-abandoned",
            &calm,
            &[d],
            json!({"Reply": fresh}),
        );
        add("just-late", &one_due, &[], json!({"Reply": a}));
        add("cancel", &calm, &[], json!({"Cancel": c}));
        add("cancel-nothing", &calm, &[d], json!({"Cancel": fresh}));
        add("cancel-overdue", &one_due, &[], json!({"Cancel": a}));
    }
    cases
}
