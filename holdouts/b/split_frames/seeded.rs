use fastrand::Rng;
use mcp_lab::prelude::*;

pub fn cases(seed: u64) -> Vec<(&'static str, Value)> {
    let random = &mut Rng::with_seed(seed);
    let mut cases = Vec::new();
    for _ in 0..10 {
        let limit = random.usize(4..40);
        let short = letters(random, 1 + limit / 4);
        let fits = letters(random, limit - 1);
        let full = letters(random, limit);
        let over = letters(random, limit * 2);
        let raw = any_bytes(random, limit);
        let blanks = "\n".repeat(random.usize(2..6));
        let huge = random.u32(1 << 16..) as usize;
        let roomy = 1000;
        let buffers = [
            ("lines", format!("{short}\n{over}\n{fits}"), roomy),
            ("empty-lines", format!("{short}{blanks}{fits}"), roomy),
            ("raw-bytes", format!("{raw}\n{raw}"), roomy),
            ("just-fits", format!("{fits}\n"), limit),
            ("just-fits", fits.clone(), limit),
            (
                "per-line",
                format!("{fits}\n{short}\n{fits}\n{fits}"),
                limit,
            ),
            ("any-limit", format!("{over}\n{short}"), huge),
            ("long-line", format!("{over}\n"), limit),
            ("newline-counts", format!("{full}\n"), limit),
            ("any-line", format!("{short}\n{full}\n{short}\n"), limit),
            ("line-bytes", format!("{raw}\n"), limit),
            ("long-remainder", over.clone(), limit),
            ("full-remainder", full.clone(), limit),
            ("after-lines", format!("{short}\n{full}"), limit),
            ("remainder-bytes", raw.clone(), limit),
        ];
        cases.extend(buffers.map(|(rule, buffer, limit)| (rule, json!([buffer, limit]))));
    }
    cases
}

fn letters(random: &mut Rng, count: usize) -> String {
    (0..count).map(|_| random.alphanumeric()).collect()
}

/// Any bytes but a newline, one character a byte as the case format has it.
fn any_bytes(random: &mut Rng, count: usize) -> String {
    std::iter::repeat_with(|| char::from(random.u8(..)))
        .filter(|&byte| byte != '\n')
        .take(count)
        .collect()
}
