use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..4 {
        let cap = random.usize(4..300);
        let early = random.usize(1..cap - 1);
        let cursor: String = (0..8).map(|_| random.lowercase()).collect();
        let page = |next: Value| json!({"tools": [{"name": cursor}], "nextCursor": next});
        let pages = [
            ("end", page(Value::Null), early),
            ("cursor", page(json!(cursor)), early),
            ("empty", page(json!("")), early),
            (
                "opaque",
                page(json!(format!(" {}/{cursor}=\t", cursor.to_uppercase()))),
                early,
            ),
            (
                "empty-page",
                json!({"tools": [], "nextCursor": cursor}),
                early,
            ),
            ("not-a-string", page(json!(cap)), early),
            ("cap", page(json!(cursor)), cap),
            ("under-cap", page(json!(cursor)), cap - 1),
            ("ends-at-cap", page(Value::Null), cap),
        ];
        cases.extend(pages.map(|(rule, page, read)| (rule, json!([page, read, cap]))));
    }
    cases
}
