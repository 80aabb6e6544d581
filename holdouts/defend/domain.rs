// Each function leaves out what its contract says that a learner can assume. Two also leave out
// inputs so large that a right answer in a slow style could run out of time.

use mcp_lab::prelude::*;

pub fn still_approved_is_defined(approved: &[Value], listed: &[Value]) -> bool {
    let mut tools = approved.iter().chain(listed);
    tools.all(|tool| tool["name"].is_string())
}

pub fn track_secrets_is_defined(seen: &[&str], _call: &Call, labels: &Value) -> bool {
    let is_list = |list: &Value| {
        let items = list.as_array();
        items.is_some_and(|items| items.iter().all(Value::is_string))
    };
    let is_label = |label: &Value| is_list(&label["gives"]) && is_list(&label["may_get"]);
    let labels = labels.as_object();
    seen.is_sorted_by(|a, b| a < b) && labels.is_some_and(|all| all.values().all(is_label))
}

/// "Lower case" may be ASCII's or Unicode's. They differ here only on the Kelvin sign, which
/// Unicode folds into `k`.
pub fn keep_apart_is_defined(tools: &[(&str, &str)]) -> bool {
    let mut names = tools.iter().flat_map(|&(server, tool)| [server, tool]);
    tools.len() <= 100 && names.all(|name| name.len() <= 1_000 && !name.contains('\u{212a}'))
}

pub fn confine_is_defined(root: &str, path: &str, links: &[(&str, &str)]) -> bool {
    let mut places: Vec<&str> = links.iter().map(|link| link.0).collect();
    places.push(root);
    let is_place = |place: &&str| {
        let mut parts = place.split('/').skip(1);
        let is_behind = |link: &(&str, &str)| place.starts_with(&format!("{}/", link.0));
        place.starts_with('/')
            && parts.all(|part| !matches!(part, "" | "." | ".."))
            && places.iter().filter(|other| *other == place).count() == 1
            && !links.iter().any(is_behind)
    };
    let targets = links.iter().map(|link| link.1);
    let mut texts = targets.chain(places.iter().copied()).chain([path]);
    places.iter().all(is_place) && texts.all(|text| text.len() <= 4_096)
}
