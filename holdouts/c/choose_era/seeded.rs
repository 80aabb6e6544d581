use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let mut years: Vec<u32> = (2027..2090).collect();
        random.shuffle(&mut years);
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|index| format!("{}-0{}-15", years[index], random.u8(1..10)));
        let result = |versions: Value| json!({"Answered": {"supportedVersions": versions}});
        let error = |code: i64, data: Value| json!({"Failed": {"code": code, "message": "refused", "data": data}});
        let unsupported =
            |versions: Value| error(-32022, json!({"requested": a, "supported": versions}));
        let probes = [
            ("modern", result(json!([a]))),
            ("shared", result(json!([d, c]))),
            ("preference", result(json!([c, d, b]))),
            ("none-shared", result(json!([d]))),
            (
                "legacy-error",
                error(random.i64(-32768..-32100), Value::Null),
            ),
            (
                "no-answer",
                json!(if random.bool() { "Silent" } else { "Died" }),
            ),
            (
                "code-decides",
                error(random.i64(-32019..=-32000), json!({"supported": [b]})),
            ),
            ("retry", unsupported(json!([d, b]))),
            ("retry-preference", unsupported(json!([c, b]))),
            ("never-back", unsupported(json!([d]))),
            (
                "other-modern",
                error(random.i64(-32021..=-32020), Value::Null),
            ),
        ];
        cases.extend(probes.map(|(rule, probe)| (rule, json!([probe, [a, b, c]]))));
    }
    cases
}
