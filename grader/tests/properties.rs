//! Seeded inputs for the properties that the fuzz targets check. See `docs/fuzzing.md`.

#[path = "../../xtask/fuzz/src/lib.rs"]
mod properties;

use fastrand::Rng;
use grader::Submission;
use grader::compile::needed_items;
use grader::source::Kind;
use properties::{framing, messages, reader};
use serde_json::json;

/// `SEED=n` runs that case alone.
fn for_seeds(count: u64, input: fn(&mut Rng) -> Vec<u8>, check: fn(&[u8])) {
    let chosen = std::env::var("SEED").map(|seed| seed.parse().expect("SEED is a number"));
    for seed in chosen.map_or(0..count, |seed: u64| seed..seed + 1) {
        let bytes = input(&mut Rng::with_seed(seed));
        let held = std::panic::catch_unwind(|| check(&bytes)).is_ok();
        assert!(held, "SEED={seed} fails, on \"{}\"", bytes.escape_ascii());
    }
}

fn pick<T: Copy>(random: &mut Rng, among: &[T]) -> T {
    among[random.usize(..among.len())]
}

/// Now and then loses, repeats or changes a few bytes.
fn damage(random: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    while !bytes.is_empty() && random.u8(..4) == 0 {
        let start = random.usize(..bytes.len());
        let end = bytes.len().min(start + random.usize(1..8));
        let instead = match random.u8(..3) {
            0 => Vec::new(),
            1 => bytes[start..end].repeat(2),
            _ => vec![pick(random, b"{}()\"'\\/*;#!\r\n\0\xff")],
        };
        bytes.splice(start..end, instead);
    }
    bytes
}

#[test]
fn framing_holds_however_the_bytes_arrive() {
    let stream = |random: &mut Rng| {
        let mut bytes = Vec::new();
        for _ in 0..random.usize(..5) {
            bytes.extend((random.u8(..12) == 0).then_some(framing::FILLER));
            bytes.extend((0..random.usize(..6)).map(|_| pick(random, b"a \r\0\xc3")));
            bytes.extend((random.u8(..5) != 0).then_some(b'\n'));
        }
        bytes
    };
    for_seeds(300, stream, framing::check);
}

#[test]
fn messages_are_treated_as_the_contracts_say() {
    // Each key, how often in ten it is there, and its values, the first of which is the usual.
    const FIELDS: [(&str, u8, &str); 6] = [
        ("jsonrpc", 9, r#""2.0" 2.0 "1.0" null"#),
        (
            "id",
            8,
            r#"3 4 "3" 3.0 -3 -0 true null [3] 18446744073709551615 18446744073709551616"#,
        ),
        ("method", 4, r#""ping" "roots/list" "" 7 null"#),
        ("result", 4, r#"{} {"text":"a\nb\r\u2028é"} [] 4 null"#),
        (
            "error",
            3,
            r#"{"code":-1,"message":"no"} {"code":1.0,"message":""} {"code":1} [1,""] null"#,
        ),
        ("params", 3, r#"{} {"id":3} null"#),
    ];
    let line = |random: &mut Rng| {
        let mut fields = Vec::new();
        for (key, often, values) in FIELDS {
            let values: Vec<_> = values.split(' ').collect();
            let value = if random.bool() {
                values[0]
            } else {
                pick(random, &values)
            };
            fields.extend((random.u8(..10) < often).then(|| format!("\"{key}\":{value}")));
        }
        random.shuffle(&mut fields);
        damage(random, format!("{{{}}}", fields.join(",")).into())
    };
    for_seeds(10_000, line, messages::check);
}

#[test]
fn the_reader_places_every_item_however_it_is_saved() {
    const CODE: [&str; 16] = [
        "/// Doc\n#[inline]\npub fn authorize() {\n    helper(List)\n}",
        "fn helper() { both!(WHY) }",
        "fn offer(é: u8) {\n\tlet 名 = '✓';\n}",
        "struct List<'a>(&'a str);",
        "impl List<'_> {\n    fn has(&self) {}\n}",
        "trait Has { fn helper(&self) {} }\nimpl<T> Has for T {}",
        "macro_rules! both { ($a:expr) => { $a }; }",
        "const WHY: &str = \"café\n🦀\";",
        "#[allow(unused)]\nuse std::{\n    io::{self, Write as _},\n    fmt::*,\n};",
        "mod inner {\nfn answer_for() {}\n}",
        "thread_local! { static N: u8 = 0; }",
        "let text = r#\"\nfn offer() {}\"#;",
        "/* é\n fn helper() {} */",
        ":dep rand = \"1\"",
        "fn answer_for(x: u8 {",
        "let x = ;",
    ];
    let cells = |random: &mut Rng| {
        let mut text = String::new();
        for _ in 0..random.usize(1..10) {
            text += pick(random, &CODE);
            text.push(pick(
                random,
                &[
                    '\n',
                    '\n',
                    ' ',
                    '\t',
                    reader::CELL_BREAK,
                    reader::CELL_BREAK,
                ],
            ));
        }
        damage(random, text.into())
    };
    for_seeds(500, cells, reader::check);
}

fn read_cell(code: &str) -> Submission {
    let saved = json!({"cells": [{"cell_type": "code", "source": code}]});
    Submission::from_bytes("unit.ipynb", saved.to_string().as_bytes())
}

#[test]
fn no_kind_of_nesting_overflows_the_stack() {
    let kinds = [
        ("(", ")"),
        ("{;", "}"),
        ("!", ""),
        ("|a, b| ", ""),
        ("1 + ", ""),
        ("&", ""),
    ];
    // Just inside the deepest that is parsed, and far beyond it.
    for ((open, close), depth) in kinds
        .into_iter()
        .flat_map(|kind| [(kind, 1_990), (kind, 5_000)])
    {
        let open = open.repeat(depth);
        let close = close.repeat(depth);
        let read = read_cell(&format!("fn deep() {{ {open}1{close} }}"));
        assert!(read.function("deep").is_some());
    }
}

#[test]
fn a_huge_number_is_left_to_the_compiler() {
    let read = read_cell(&format!("const N: u8 = {};", "9".repeat(5_000)));
    assert_eq!(read.function("N").unwrap().kind, Kind::Unparsed);
}

#[test]
fn a_small_file_cannot_grow_in_the_reader() {
    let long = "a".repeat(100_000);
    let members: String = (0..200).map(|n| format!("fn m{n}() {{}}")).collect();
    for code in [
        format!("use {long}::{{{}}};", "x,".repeat(900)),
        format!("impl {long} {{ {members} }}"),
    ] {
        let items = read_cell(&code).items;
        assert_eq!(items.len(), 1);
        assert!(format!("{items:?}").len() < 5 * code.len());
    }
}

#[test]
fn the_longest_chain_is_followed_and_each_limit_is_named() {
    let chain = |length| {
        (0..length)
            .map(|n| format!("type T{n} = T{};\n", n + 1))
            .collect::<String>()
    };
    assert_eq!(
        needed_items(&read_cell(&chain(2_000)), &["T0"]).len(),
        2_000
    );
    for (code, limit) in [
        (chain(2_001), "over 2000 functions"),
        ("\n".repeat(20_000) + "fn f() {}", "over 20000 lines"),
        ("x".repeat((1 << 20) + 1), "over 1 MB"),
    ] {
        assert!(read_cell(&code).unreadable.unwrap().contains(limit));
    }
}
