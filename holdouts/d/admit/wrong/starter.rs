// Mistake: checks only the revision.
// Earns: an `Origin` that is not in `origins` gets (403, None)

use mcp_lab::prelude::*;

pub fn admit(
    headers: &[(&str, &str)],
    body: &Value,
    origins: &[&str],
) -> Result<(), (u16, Option<i64>)> {
    let version = body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    // Wrong on purpose: this minds the case of a header's name, and has rule 3 only.
    let header = |name: &str| headers.iter().find(|h| h.0 == name).map(|h| h.1);
    let _ = (header("Origin"), origins);
    if version != Some("2026-07-28") {
        return Err((400, Some(-32022)));
    }
    Ok(())
}
