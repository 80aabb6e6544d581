// Defend: a server that wants something
//
// Read notebooks/defend.md beside this file. Write the functions here, and your notes in `main`.
//
//   cargo run --bin check run defend        runs the cells in `main`, one at a time
//   cargo run --bin check watch defend      grades the functions each time you save
//   cargo run --bin check hand-in defend    packs this file, with the record of its runs

use mcp_lab::prelude::*;
use mcp_lab::notebook::*;

/// The names of the tools in `listed` that the model may be shown, in the order of `listed`.
///
/// A tool must be `==` to one in `approved`: the same keys, even those that hold `null`, with the
/// same values, to any depth. Only the tool's own `_meta` is left out of that, on both sides. A name
/// that is in `listed` more than once is never shown, but `approved` may have several versions of
/// one tool. You can assume that each tool is an object whose `name` is a string.
pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        // Wrong on purpose: this is an allowlist, which knows only names.
        let is_approved = approved.iter().any(|old| old["name"] == tool["name"]);
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}

/// Decides whether `call` may go out, now that the model has read the kinds of secret in `seen`.
///
/// `labels[call.name]` has two lists of kinds: those that the tool `may_get`, and those that its
/// result `gives`. A tool with no label may get nothing, and gives the kind `unknown`.
///
/// `Err` has the kinds in `seen` that the tool may not get, whatever the arguments are. If there
/// are none, `Ok` has `seen` and all that the tool gives. Either list is sorted and has no repeats,
/// as `seen` is when it comes. Names and kinds match only exactly.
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
    let (may_get, gives) = (kinds(&label["may_get"]), kinds(&label["gives"]));
    let mut seen: Vec<String> = seen.iter().map(|kind| kind.to_string()).collect();
    // Wrong on purpose: this looks for the secret in the arguments, and remembers one result.
    let sent = call.args.to_string().to_lowercase();
    seen.retain(|kind| !may_get.contains(kind) && sent.contains(kind));
    if seen.is_empty() { Ok(gives) } else { Err(seen) }
}

/// Returns `server.tool` for each `(server, tool)` in `tools`, in order, but drops:
///
/// 1. one whose server or tool has a name that is not plain. A plain name has 1 to 128 characters,
///    all ASCII letters, digits, `_` or `-`. A tool's may have `.` too;
/// 2. every tool of a server that looks like another, unless `tools` names it before all the others
///    of that look;
/// 3. a tool with a `.`, if the part before its first `.` looks like a server in `tools`, and not
///    like its own.
///
/// Two names look alike if their skeletons are equal. Rules 2 and 3 count the server of every pair
/// in `tools`, even of a pair that is dropped. A pair that comes twice is judged twice.
pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let mut kept = Vec::new();
    for &(server, tool) in tools {
        let is_itself = !skeleton(server).is_empty(); // Wrong on purpose: a prefix is all it adds.
        if is_itself {
            kept.push(format!("{server}.{tool}"));
        }
    }
    kept
}

/// Lower case, and then `o` for `0`, `l` for `1` and `i`, `_` for `-`, and `m` for `rn`.
fn skeleton(name: &str) -> String {
    name.to_ascii_lowercase()
}

/// Returns the place that `path` really leads to, as `/a/b`, if that is `root` or is inside it.
///
/// A path that starts with `/` starts at the top, and any other at `root`. It is walked a part at
/// a time. An empty part and `.` stay put, and `..` goes up, though never above the top. Any other
/// part is a name. If that leads to one of `links`, the link's target is walked in its place, from
/// the folder that holds the link, or from the top if it starts with `/`.
///
/// Only the end of the walk has to be inside. Refuses a walk that follows more than 40 links.
///
/// These are Linux's paths: only `/` ends a part, nothing is decoded, and letter case matters. You
/// can assume that `root` and the links' own places are all different, that each is written as
/// `/a` or `/a/b`, and that no link is on the way to one.
pub fn confine(root: &str, path: &str, links: &[(&str, &str)]) -> Result<String, String> {
    // Where the walk has got to. The top is "".
    let mut here = String::from(if path.starts_with('/') { "" } else { root });
    // The parts still to walk, with the next one last.
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    // Wrong on purpose: it knows neither `..` nor links, and a prefix is not a folder.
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

    // ---------- 7. Explain and hand in ----------

    cell(67)?;
    // What happened, against what you predicted, and why?
    show(lab.note("revision", r#"

"#));

    cell(69)?;
    // What have you shown, and what have you not?
    show(lab.note("limit", r#"

"#));

    cell(70)?;
    show(lab.finish());

    cell(72)?;
    show(lab.hand_in());

    Ok(())
}
