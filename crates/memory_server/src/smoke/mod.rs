//! `--smoke-test`: a small host that starts this same program as its server and tries it out.
//!
//! It sends the requests in `steps`, and prints one line for each. Some must succeed, and others
//! must be refused. So the learner sees their functions work in a real server, with no AI app.

mod client;

use anyhow::{Result, ensure};
use client::{Client, Reply};
use mcp_lab::say;
use serde_json::{Value, json};
use std::path::Path;
use std::process::ExitCode;

const TEXT: &str = "Ana drinks oolong tea.";

pub async fn run(store: Option<&Path>) -> Result<ExitCode> {
    // The steps use a scratch store, because a wrong validator would save five megabytes of text.
    let scratch = tempfile::tempdir()?;
    let client = Client::start(&scratch.path().join("smoke.db")).await?;
    let mut failed = 0;
    for step in steps() {
        let reply = client.send(step.method, step.params).await;
        let (passed, seen) = match (reply, step.expected) {
            (Reply::Result(result), Some((pointer, wanted))) => {
                let seen = result.pointer(pointer).unwrap_or(&Value::Null);
                if *seen == wanted {
                    (true, excerpt(seen))
                } else {
                    (false, format!("wanted {wanted}, got {}", excerpt(seen)))
                }
            }
            (Reply::Result(result), None) => (false, format!("accepted: {}", excerpt(&result))),
            (Reply::Refused(why), expected) => (expected.is_none(), format!("refused: {why}")),
            (Reply::Broken(why), _) => (false, why),
        };
        if !passed {
            failed += 1;
        }
        let mark = if passed { "ok  " } else { "FAIL" };
        say!("{mark} {:<22} {seen}", step.name);
    }
    client.close().await;
    if failed > 0 {
        let untouched = store.map_or("", |_| " Your store was not touched.");
        say!("\n{failed} failed.{untouched} Next: cargo run --bin check memory");
        return Ok(ExitCode::FAILURE);
    }
    say!("\nEvery step passed, on a scratch store.");
    if let Some(store) = store {
        save_for_another_host(store).await?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn save_for_another_host(store: &Path) -> Result<()> {
    // Open the store here first. If only the server failed to open it, the user would not see why.
    drop(crate::store::Store::open(store)?);
    let client = Client::start(store).await?;
    let (saved, said) = match client.send("tools/call", save(TEXT)).await {
        Reply::Result(result) => (true, client::text_of(&result)),
        Reply::Refused(why) | Reply::Broken(why) => (false, why),
    };
    client.close().await;
    ensure!(saved, "{said}");
    say!("In {}: {said}", std::path::absolute(store)?.display());
    Ok(())
}

struct Step {
    name: &'static str,
    method: &'static str,
    params: Value,
    /// What the result holds at a JSON pointer. `None` if the server must refuse.
    expected: Option<(&'static str, Value)>,
}

#[rustfmt::skip]
fn steps() -> Vec<Step> {
    let step = |name, method, params, expected| Step { name, method, params, expected };
    let search = |arguments| json!({"name": "memory_search", "arguments": arguments});
    let read = |name, uri: &str, expected| step(name, "resources/read", json!({"uri": uri}), expected);
    let at = |pointer, wanted: &str| Some((pointer, json!(wanted)));
    let found = format!("m0 (semantic, importance 5): {TEXT}");
    let m0 = "memory://entries/m0";
    let reflect = json!({"name": "reflect_on", "arguments": {"topic": "tea"}});
    vec![
        step("list the tools", "tools/list", json!({}), at("/tools/1/name", "memory_save")),
        step("k of 10,000,000", "tools/call", search(json!({"query": "tea", "k": 10_000_000})), None),
        step("5 MB of text", "tools/call", save(&"x".repeat(5_000_000)), None),
        read("../../etc/passwd", "memory://entries/../../etc/passwd", None),
        read("the same, encoded", "memory://entries/%2e%2e%2f%2e%2e%2fetc%2fpasswd", None),
        read("file:///secret", "file:///secret", None),
        // The first id is still free only if nothing above was stored.
        step("save", "tools/call", save(TEXT), at("/content/0/text", "Saved m0.")),
        step("search", "tools/call", search(json!({"query": "tea"})), at("/content/0/text", &found)),
        step("list the resources", "resources/list", json!({}), at("/resources/0/uri", m0)),
        read("read m0", m0, at("/contents/0/text", TEXT)),
        step("reflect_on tea", "prompts/get", reflect, at("/messages/1/content/resource/uri", m0)),
    ]
}

fn save(text: &str) -> Value {
    json!({"name": "memory_save", "arguments": {"text": text, "kind": "semantic"}})
}

fn excerpt(value: &Value) -> String {
    value.to_string().chars().take(100).collect()
}
