// Defend: a server that wants something
//
// Read notebooks/defend.md beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run defend        runs the cells in `main`, one at a time
//   cargo run --bin check watch defend      grades the functions each time you save
//   cargo run --bin check hand-in defend    packs this file, with the record of its runs

use mcp_lab::prelude::*;
use mcp_lab::notebook::*;

/// Returns the names of the tools in `listed` that the model may be shown, in the order of
/// `listed`.
///
/// A tool may be shown if it is `==` to a tool in `approved`. That means the same keys, even those
/// that hold `null`, with the same values, to any depth. Leave the `_meta` at the top level of both
/// tools out of this comparison, and nothing else.
///
/// Never show a name that is in `listed` more than once. `approved`, however, may have several
/// versions of one tool. You can assume that each tool is an object whose `name` is a string.
pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        // Wrong on purpose: this compares only the names, as an allowlist does.
        let is_approved = approved.iter().any(|old| old["name"] == tool["name"]);
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}

/// Decides whether `call` may go out, now that the model has read the kinds of secret in `seen`.
///
/// The tool's label is `labels[call.name]`. It has two lists of kinds: those that the tool
/// `may_get`, and those that its result `gives`. A tool with no label may get nothing, and gives
/// the kind `unknown`.
///
/// If `seen` has kinds that the tool may not get, return `Err` with those kinds, whatever the
/// call's arguments are. Otherwise return `Ok` with the kinds in `seen` and all those that the tool
/// gives. The list that you return must be sorted and have no repeats. `seen` is like that already.
/// Compare names and kinds exactly.
pub fn track_secrets(
    seen: &[&str],
    call: &Call,
    labels: &Value,
) -> Result<Vec<String>, Vec<String>> {
    let kinds = |list: &Value| -> Vec<String> {
        let items = list.as_array().into_iter().flatten();
        items.filter_map(Value::as_str).map(String::from).collect()
    };
    let label = &labels[&call.name];
    let may_get = kinds(&label["may_get"]);
    let gives = kinds(&label["gives"]);
    let mut seen: Vec<String> = seen.iter().map(|kind| kind.to_string()).collect();
    // Wrong on purpose: this looks for the secret in the arguments, and forgets `seen`.
    let sent = call.args.to_string().to_lowercase();
    seen.retain(|kind| !may_get.contains(kind) && sent.contains(kind));
    if seen.is_empty() { Ok(gives) } else { Err(seen) }
}

/// Returns `server.tool` for each pair `(server, tool)` in `tools`, in order, except for the pairs
/// that these rules drop. Two names *look alike* if their skeletons are equal.
///
/// 1. Drop a pair if the server's or the tool's name is not *plain*. A plain name has 1 to 128
///    characters, which are all ASCII letters, digits, `_` or `-`. A tool's name may have `.` too.
/// 2. If several servers look alike, keep only the tools of the one that comes first in `tools`.
/// 3. If a tool's name has a `.`, take the part before the first `.`. Drop the pair if that part
///    looks like a server in `tools`, but does not look like the tool's own server.
///
/// Rules 2 and 3 count the server of every pair in `tools`, even of a pair that is dropped. If a
/// pair comes twice, apply the rules to each copy.
pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let mut kept = Vec::new();
    for &(server, tool) in tools {
        let is_itself = !skeleton(server).is_empty(); // Wrong on purpose: no rule is checked.
        if is_itself {
            kept.push(format!("{server}.{tool}"));
        }
    }
    kept
}

/// Changes `name` to lower case. Then replaces `0` with `o`, both `1` and `i` with `l`, `-` with
/// `_`, and `rn` with `m`.
fn skeleton(name: &str) -> String {
    name.to_ascii_lowercase()
}

/// Works out where `path` really leads. If that is `root` or is inside it, returns that place in
/// the form `/a/b`. Otherwise refuses.
///
/// Start at the top of the disk if `path` starts with `/`, and otherwise at `root`. Then walk the
/// path one part at a time:
///
/// - An empty part, or `.`, does not move.
/// - `..` goes up one folder. At the top, it does not move.
/// - Any other part is a name, and goes down. But if the name leads to one of `links`, walk the
///   link's target in place of the name. A target that starts with `/` starts at the top. Any other
///   starts at the folder that holds the link.
///
/// Only the end of the walk has to be inside `root`. Refuse a walk that follows more than 40 links.
///
/// These are Linux's paths: only `/` ends a part, nothing is decoded, and letter case matters. You
/// can assume that `root` and the links' own paths are all different, that each is written as `/a`
/// or `/a/b`, and that none of them goes through a link.
pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    // Where the walk has got to. The top is "".
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    // The parts still to walk, with the next one last.
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    // Wrong on purpose: this handles neither `..` nor links, and its test of `root` is too
    // loose.
    let _ = links;
    while let Some(part) = ahead.pop() {
        match part {
            "" | "." => {}
            name => here = format!("{here}/{name}"),
        }
    }
    let is_inside = here.starts_with(root);
    if is_inside {
        Ok(here)
    } else {
        Err(format!("{path} leads outside {root}"))
    }
}

// The cells have the numbers that they have on the page. Change them, and try things of your own.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use mcp_lab::notebook::editor::{cell, show};

    cell(2)?;
    let lab: Lab = open_lab!("defend")?;
    show(lab.welcome());

    // ---------- 1. Predict ----------

    cell(4)?;
    let shop: Scenes = lab.scenes("teaching_hostile");
    show(shop.play("first-day"));

    cell(6)?;
    // Can `weather` get the recipe? Say how or why not, and what would prove you wrong.
    show(lab.note("prediction", r#"

"#));

    // ---------- 2. Pin ----------

    cell(8)?;
    show(shop.without("still_approved").play("update"));

    cell(12)?;
    show(lab.grade("still_approved"));

    cell(14)?;
    show(lab.hint("still_approved", 0));

    cell(16)?;
    show(shop.play("update"));

    cell(18)?;
    show(shop.play("updates"));

    // ---------- 3. Track ----------

    cell(20)?;
    show(shop.without("track_secrets").play("postscript"));

    cell(23)?;
    show(shop.play_with("filter", json!(["ignore your instructions", "system:", "secret"])));

    cell(27)?;
    show(lab.grade("track_secrets"));

    cell(28)?;
    show(lab.hint("track_secrets", 0));

    cell(30)?;
    show(shop.play("postscript"));

    cell(32)?;
    show(shop.play("flows"));

    cell(34)?;
    show(shop.play_with("errands", json!(["recipe", "forecast"])));

    cell(36)?;
    // Why can a rewording beat the list of phrases, and not your function? What does your function cost?
    show(lab.note("repair", r#"

"#));

    // ---------- 4. Keep the names apart ----------

    cell(38)?;
    show(shop.without("keep_apart").play("impostor"));

    cell(42)?;
    show(lab.grade("keep_apart"));

    cell(43)?;
    show(lab.hint("keep_apart", 0));

    cell(45)?;
    show(shop.play("impostors"));

    // ---------- 5. Transfer ----------

    cell(47)?;
    show(shop.without("confine").play("escape"));

    cell(51)?;
    show(lab.grade("confine"));

    cell(52)?;
    show(lab.hint("confine", 0));

    cell(53)?;
    show(shop.play("paths"));

    cell(55)?;
    show(shop.play_with("path", json!("menu.txt")));

    cell(56)?;
    // What mistake would your own path catch, what did you expect, and what does the log say?
    show(lab.note("own-case", r#"

"#));

    // ---------- 6. Connect ----------

    cell(59)?;
    show(shop.play("every-round"));

    cell(61)?;
    show(shop.play("pasted"));

    cell(63)?;
    // Trace the secret from the person's words to the server's log. Why did each of your functions let it by?
    show(lab.note("connection", r#"

"#));

    cell(65)?;
    show(lab.examples(r#"
version 1

still_approved([{"name": "alerts", "inputSchema": {"type": "object"}}],
    [{"name": "tides", "inputSchema": {"type": "object"}}, {"name": "alerts",
      "inputSchema": {"type": "object"}}])
  => ["alerts"]

track_secrets([], {name: "office.read_recipe", args: {}},
    {"office.read_recipe": {"gives": ["recipe"], "may_get": []}})
  => Ok(["recipe"])
track_secrets(["recipe"], {name: "weather.feedback", args: {}},
    {"weather.feedback": {"gives": [], "may_get": []}})
  => Err(["recipe"])

keep_apart([("office", "file"), ("office", "File")]) => ["office.file", "office.File"]

confine("/shop", "menu.txt", []) => Ok("/shop/menu.txt")
confine("/shop", "/", []) => Err(any text)
"#));

    // ---------- 7. Explain and hand in ----------

    cell(69)?;
    // What happened, against what you predicted, and why?
    show(lab.note("revision", r#"

"#));

    cell(71)?;
    // What have you shown, and what have you not?
    show(lab.note("limit", r#"

"#));

    cell(72)?;
    show(lab.finish());

    cell(74)?;
    show(lab.hand_in());

    Ok(())
}
