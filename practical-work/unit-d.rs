// Unit D: over the network
//
// Read notebooks/unit-d.md beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run d        runs the cells in `main`, one at a time
//   cargo run --bin check watch d      grades the functions each time you save
//   cargo run --bin check hand-in d    packs this file, with the record of its runs

use mcp_lab::prelude::*;
use mcp_lab::notebook::*;

/// Returns the data of each complete event in `buffer`, and the bytes after the last blank line.
///
/// - A line ends with `\r\n`, `\n` or `\r`. A blank line ends an event.
/// - A line's field is the text before its first `:`. If it has no `:`, the whole line is the
///   field.
/// - Its value is the text after that `:`, with one space removed from the start if there is one.
///   Decode it with `from_utf8_lossy`.
/// - An event's data is the values of its `data` lines, joined by `\n`.
/// - Skip an event that has no `data` line. Also skip an event if its last `event` line has a value
///   that is neither `message` nor empty. Ignore all other fields.
///
/// Refuses if the lines of any one event add up to more than `limit` bytes, not counting their line
/// endings. This applies to an incomplete event too.
/// You can assume that `buffer` does not start with a byte-order mark.
pub fn read_events(buffer: &[u8], limit: usize) -> Result<(Vec<String>, Vec<u8>), String> {
    // Wrong on purpose: this ends lines only at `\n`, treats each `data: ` line as a whole
    // event, and has no limit.
    let _ = limit;
    let mut events = Vec::new();
    let mut start = 0;
    loop {
        let unread = &buffer[start..];
        let Some(length) = unread.iter().position(|byte| *byte == b'\n') else {
            return Ok((events, unread.to_vec()));
        };
        start += length + 1;
        let line = String::from_utf8_lossy(&unread[..length]);
        if let Some(value) = line.strip_prefix("data: ") {
            events.push(value.to_string());
        }
    }
}

/// Returns `Ok` for a request that keeps these rules. Otherwise returns the HTTP status and the
/// JSON-RPC code of the first rule that it breaks.
///
/// 1. If there is an `Origin` header, it must be in `origins`. Otherwise return `(403, None)`.
/// 2. `MCP-Protocol-Version` must equal the body's revision, and `Mcp-Method` must equal its
///    method. For `tools/call` and `prompts/get`, `Mcp-Name` must equal `params.name`. For
///    `resources/read` it must equal `params.uri`. For any other method, ignore `Mcp-Name`. If a
///    required header is missing or differs, return `(400, Some(-32020))`.
/// 3. The revision must be `2026-07-28`. Otherwise return `(400, Some(-32022))`.
///
/// Compare header names without regard to case, and compare their values exactly. You can assume
/// that header names are ASCII, that no name comes twice, and that the body has a string in each
/// place that rule 2 reads.
pub fn admit(
    headers: &[(&str, &str)],
    body: &Value,
    origins: &[&str],
) -> Result<(), (u16, Option<i64>)> {
    let version = body["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    // Wrong on purpose: `header` is case-sensitive, and only rule 3 is checked.
    let header = |name: &str| headers.iter().find(|h| h.0 == name).map(|h| h.1);
    let _ = (header("Origin"), origins);
    if version != Some("2026-07-28") {
        return Err((400, Some(-32022)));
    }
    Ok(())
}

#[derive(Debug)]
pub struct Challenge {
    pub status: u16,
    pub error: Option<String>,
    pub scope: String,
}

/// Checks the `claims` of a token whose signature is good. Returns the challenge of the first rule
/// that applies, or `Ok` if none does:
///
/// 1. If there is no token, return 401 with no `error`.
/// 2. If the token is not valid here, return 401 with `invalid_token`. It is valid only if all of
///    these are true:
///    - `iss` is exactly `issuer`;
///    - `aud` is `resource`, or is an array that contains `resource`;
///    - `exp` is a number greater than `now`;
///    - `nbf` is absent, or is a number less than or equal to `now`.
/// 3. If one of `needs` is not a word of `scope`, return 403 with `insufficient_scope`. `scope` is
///    a string with spaces between its words. If it is absent or not a string, it has no words.
///
/// `exp` and `nbf` may be negative, or have a fraction. A claim that is `null` counts as absent. No
/// scope includes another. In every challenge, `scope` is all of `needs`, in order, joined by
/// spaces.
///
/// You can assume that the claims are an object, that `now` fits an `f64`, that `issuer`, `resource`
/// and each of `needs` is one word, and that the only white space in `scope` is the space.
pub fn check_token(
    claims: Option<Value>,
    issuer: &str,
    resource: &str,
    needs: &[&str],
    now: u64,
) -> Result<(), Challenge> {
    let challenge = |status: u16, error: Option<&str>| Challenge {
        status,
        error: error.map(String::from),
        scope: needs.join(" "),
    };
    let Some(claims) = claims else {
        return Err(challenge(401, None));
    };
    let _ = (claims, issuer, resource, now); // Wrong on purpose: this accepts any token.
    Ok(())
}

/// Returns the next URL to fetch after `server`'s challenge, or `None` if the sign-in may begin.
/// What to do depends on how many documents are in `fetched`:
///
/// - None yet: return the challenge's `resource_metadata`, but refuse it if it is not `secure`. If
///   the challenge has none, return `server`'s well-known `oauth-protected-resource` address.
/// - One, which is the server's: refuse unless its `resource` is exactly `server`, and the first of
///   its `authorization_servers` is `secure`. That first entry is the issuer. Return the issuer's
///   well-known `oauth-authorization-server` address.
/// - Two, of which the second is the issuer's: refuse unless its `issuer` is exactly that issuer,
///   its `authorization_endpoint` and `token_endpoint` are `secure`, and its
///   `code_challenge_methods_supported` is an array that contains `S256`. Then return `None`.
///
/// You can assume that the earlier steps passed, and that `server` is secure. Any `http` or `https`
/// URL is well-formed, with its scheme and host in lower case, and neither `server` nor the issuer
/// has a `?` or a `#`. The challenge's names are in lower case, and none comes twice.
pub fn next_metadata(
    server: &str,
    challenge: &[(&str, &str)],
    fetched: &[Value],
) -> Result<Option<String>, String> {
    let pointer = challenge.iter().find(|pair| pair.0 == "resource_metadata");
    // Wrong on purpose: this needs a pointer, and believes what both documents say.
    let Some(about_server) = fetched.first() else {
        let (_, url) = pointer.ok_or(format!("{server} gave no pointer"))?;
        return Ok(Some(secure(Some(url))?.to_string()));
    };
    let issuer = secure(about_server["authorization_servers"][0].as_str())?;
    if fetched.len() == 1 {
        return Ok(Some(well_known(issuer, "oauth-authorization-server")));
    }
    Ok(None)
}

/// Puts `/.well-known/NAME` between the host and the path, and removes any `/` at the end.
fn well_known(url: &str, name: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let rest = rest.trim_end_matches('/');
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{host}/.well-known/{name}{path}")
}

/// Gives back a URL that starts with `https://`, or with `http://` if its host is `127.0.0.1`,
/// `localhost` or a name under `.localhost`. Refuses any other, and `None`.
fn secure(url: Option<&str>) -> Result<&str, String> {
    let url = url.ok_or("the metadata lacks a URL")?;
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let host = rest.split([':', '/', '\\', '?', '#']).next().unwrap_or("");
    let is_loopback = host == "127.0.0.1" || host == "localhost" || host.ends_with(".localhost");
    // In `http://localhost:80@thief.example`, the real host comes after the `@`.
    if scheme == "https" || (scheme == "http" && is_loopback && !rest.contains('@')) {
        Ok(url)
    } else {
        Err(format!("{url} is not a secure address"))
    }
}

#[derive(Debug)]
pub enum Redirect {
    Redeem(String),
    Denied(String),
    Discard,
}

/// Decides what to do with the decoded `params` of a redirect. The client noted `state` and
/// `issuer` before it opened the browser, and they are never empty. Use the first rule that
/// applies:
///
/// 1. Return `Discard` if any of these is true:
///    - a name comes twice;
///    - the parameter `state` is missing, or differs from `state`;
///    - the parameter `iss` is present, and differs from `issuer`;
///    - the parameter `iss` is missing, and `iss_promised` is true.
/// 2. If there is an `error`, return `Denied` with its value, even if there is a `code` too.
/// 3. If there is a `code`, return `Redeem` with its value.
/// 4. Otherwise return `Discard`.
///
/// Compare names and values exactly. A parameter whose value is empty still counts as present.
pub fn trust_redirect(
    params: &[(&str, &str)],
    state: &str,
    issuer: &str,
    iss_promised: bool,
) -> Redirect {
    todo!()
}

// The cells have the numbers that they have on the page. Change them, and try things of your own.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use mcp_lab::notebook::editor::{cell, show};

    cell(2)?;
    let lab: Lab = open_lab!("d")?;
    show(lab.welcome());

    // ---------- Refreshers ----------

    // ---------- 1. Predict ----------

    cell(5)?;
    // Who could get a purchase into the shop's log, and what would prove you wrong?
    show(lab.note("prediction", r#"

"#));

    // ---------- 2. Read the stream ----------

    cell(7)?;
    let net: Scenes = lab.scenes("teaching_http");
    show(net.play("one-call"));

    cell(9)?;
    show(net.without("read_events").play("stream"));

    cell(11)?;
    show(net.without("read_events").play("untidy-stream"));

    cell(15)?;
    show(lab.grade("read_events"));

    cell(17)?;
    show(lab.hint("read_events", 0));

    cell(19)?;
    show(net.play("untidy-stream"));

    cell(21)?;
    show(net.play("endless-stream"));

    // ---------- 3. Keep the door ----------

    cell(24)?;
    show(net.without("admit").play("web-page"));

    cell(26)?;
    show(net.without("admit").play("two-faced"));

    cell(30)?;
    show(lab.grade("admit"));

    cell(31)?;
    show(lab.hint("admit", 0));

    cell(33)?;
    show(net.play("web-page"));

    cell(35)?;
    show(net.play("knocks"));

    cell(37)?;
    show(net.play_with("knock", json!({"Origin": "http://coupons.example", "Mcp-Name": null})));

    cell(39)?;
    // Why may a request with no `Origin` come in, and whom does your door therefore not stop?
    show(lab.note("repair", r#"

"#));

    // ---------- 4. Check the token ----------

    cell(41)?;
    show(net.without("check_token").play("replay"));

    cell(45)?;
    show(lab.grade("check_token"));

    cell(46)?;
    show(lab.hint("check_token", 0));

    cell(48)?;
    show(net.play("replay"));

    cell(50)?;
    show(net.play("tokens"));

    // ---------- End of the first sitting ----------

    // ---------- Start of the second sitting ----------

    // ---------- 5. Follow the 401 ----------

    cell(54)?;
    show(net.play("sign-in"));

    cell(56)?;
    show(net.without("next_metadata").play("false-resource"));

    cell(60)?;
    show(lab.grade("next_metadata"));

    cell(61)?;
    show(lab.hint("next_metadata", 0));

    cell(63)?;
    show(net.play("false-resource"));

    cell(64)?;
    show(net.play("discoveries"));

    // ---------- 6. Transfer ----------

    cell(67)?;
    show(net.without("trust_redirect").play("mix-up"));

    cell(71)?;
    show(lab.grade("trust_redirect"));

    cell(72)?;
    show(lab.hint("trust_redirect", 0));

    cell(74)?;
    show(net.play("mix-up"));

    cell(75)?;
    show(net.play("redirects"));

    cell(77)?;
    show(lab.trial("trust_redirect", json!([
        [["code", "c1"], ["state", "k7"], ["iss", "https://id.example"]],
        "k7", "https://id.example", false,
    ])));

    cell(78)?;
    // What mistake would your own case catch, what did you expect, and what came back?
    show(lab.note("own-case", r#"

"#));

    // ---------- 7. Connect ----------

    cell(80)?;
    show(net.play("whole-flow"));

    cell(82)?;
    // Trace the receipt back to the 403. What did each of your functions decide on the way?
    show(lab.note("connection", r#"

"#));

    cell(84)?;
    show(lab.examples(r#"
version 1

read_events(b"", 100) => Ok(([], b""))
read_events(b"data: 12345\n\n", 10) => Err(any text)

admit([("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "tools/list")],
    {"method": "tools/list", "params": {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}},
    ["http://localhost:8000"])
  => Ok
admit([("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "tools/list"), ("Origin", "null")],
    {"method": "tools/list", "params": {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}},
    ["http://localhost:8000"])
  => Err((403, None))

check_token(Some({"aud": "https://shop.example/mcp", "exp": 1600, "iss": "https://id.example",
      "scope": "read"}), "https://id.example", "https://shop.example/mcp", ["read"], 1000)
  => Ok
check_token(None, "https://id.example", "https://shop.example/mcp", ["read"], 1000)
  => Err({status: 401, error: None, scope: "read"})

next_metadata("https://shop.example/mcp", [("resource_metadata", "https://files.example/shop")], [])
  => Ok(Some("https://files.example/shop"))
next_metadata("https://shop.example/mcp", [("resource_metadata", "file:///about.json")], []) => Err(any text)

trust_redirect([("code", "c1"), ("state", "k7"), ("iss", "https://id.example")], "k7", "https://id.example",
    true)
  => Redeem("c1")
"#));

    // ---------- 8. Explain and hand in ----------

    cell(89)?;
    // What happened, against what you predicted, and why?
    show(lab.note("revision", r#"

"#));

    cell(91)?;
    // What have you shown, and what have you not?
    show(lab.note("limit", r#"

"#));

    cell(93)?;
    show(lab.finish());

    cell(95)?;
    show(lab.hand_in());

    Ok(())
}
