use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..3 {
        let id = random.u64(1..100_000);
        let other = id + random.u64(1..50);
        let huge = random.u64(1 << 53..);
        let method = format!("notifications/{}", word(random));
        let body = json!({word(random): random.u32(..), word(random): [word(random)]});
        let fault = json!({"code": random.i16(..), "message": word(random)});
        let wide_fault = json!({"code": random.i64(..), "message": word(random)});
        let bad_code = json!({"code": random.u64(1 << 63..), "message": word(random)});
        let bad_text = json!({"code": random.i16(..), "message": random.u8(..)});
        let lookalikes = [json!(id.to_string()), json!(id as f64), json!([id])];
        let lookalike = random.choice(lookalikes);
        let version = format!("2.{}", random.u8(1..));

        let mut add = |rule, expected_id: u64, mut message: Value| {
            if message.get("jsonrpc").is_none() {
                message["jsonrpc"] = json!("2.0");
            }
            cases.push((rule, json!([message, expected_id])));
        };
        add("result", id, json!({"id": id, "result": body}));
        add("any-id", huge, json!({"id": huge, "result": body}));
        add(
            "extra-keys",
            id,
            json!({"id": id, "result": body, word(random): 1}),
        );
        add("other-id", id, json!({"id": other, "result": body}));
        add("other-id", other, json!({"id": id, "result": body}));
        add("id-type", id, json!({"id": lookalike, "result": body}));
        add("exact-id", huge, json!({"id": huge ^ 1, "result": body}));
        add("other-error", id, json!({"id": other, "error": fault}));
        add(
            "notification",
            id,
            json!({"method": method, "params": body}),
        );
        add("request", id, json!({"id": id, "method": method}));
        add("method-type", id, json!({"method": random.u32(..)}));
        add(
            "method-and-outcome",
            id,
            json!({"method": method, "result": body}),
        );
        add("server-error", id, json!({"id": id, "error": fault}));
        add("any-code", id, json!({"id": id, "error": wide_fault}));
        add("error-code", id, json!({"id": id, "error": bad_code}));
        add("error-message", id, json!({"id": id, "error": bad_text}));
        add(
            "version",
            id,
            json!({"jsonrpc": version, "id": id, "result": body}),
        );
        add(
            "one-outcome",
            id,
            json!({"id": id, "result": body, "error": fault}),
        );
        add(
            "result-type",
            id,
            json!({"id": id, "result": not_an_object(random)}),
        );
    }
    cases
}

/// Five random letters and a digit: never a key that JSON-RPC uses.
fn word(random: &mut Rng) -> String {
    let letters: String = (0..5).map(|_| random.lowercase()).collect();
    format!("{letters}{}", random.digit(10))
}

fn not_an_object(random: &mut Rng) -> Value {
    match random.u8(..3) {
        0 => json!(word(random)),
        1 => json!(random.i32(..)),
        _ => json!([{word(random): true}]),
    }
}
