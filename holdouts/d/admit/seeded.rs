use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..3 {
        let (tool, other) = (word(random), word(random));
        let own = format!("https://{}.example:{}", word(random), random.u16(1024..));
        let request = |origin: &str, name: &str, stated: &str, revision: &str| {
            let headers = [
                ("Origin", origin),
                ("Mcp-Name", name),
                ("Mcp-Method", "tools/call"),
                ("MCP-Protocol-Version", stated),
            ];
            let meta = json!({"io.modelcontextprotocol/protocolVersion": revision});
            json!([headers, {"method": "tools/call", "params": {"name": tool, "_meta": meta}}, [own]])
        };
        let (now, later) = ("2026-07-28", format!("{}-07-28", random.u16(2027..3000)));
        cases.extend([
            ("own-origin", request(&own, &tool, now, now)),
            (
                "foreign",
                request(&format!("https://{other}.example"), &tool, now, now),
            ),
            (
                "exact-origin",
                request(&own[..own.len() - 1], &tool, now, now),
            ),
            ("name", request(&own, &other, now, now)),
            ("version", request(&own, &tool, &later, now)),
            ("unsupported", request(&own, &tool, &later, &later)),
        ]);
    }
    cases
}

fn word(random: &mut Rng) -> String {
    (0..7).map(|_| random.lowercase()).collect()
}
