use mcp_lab::prelude::*;

/// Each tool has a name, and a name is approved once. A null key may or may not count as absent.
pub fn still_approved_is_defined(approved: &[Value], listed: &[Value]) -> bool {
    let is_tool = |tool: &Value| {
        let mut values = tool.as_object().into_iter().flatten();
        tool["name"].is_string() && values.all(|(_, value)| !value.is_null())
    };
    let names = Vec::from_iter(approved.iter().map(|tool| tool["name"].to_string()));
    approved.iter().chain(listed).all(is_tool) && are_distinct(names)
}

/// The operator's labels are well-formed.
pub fn track_secrets_is_defined(seen: &[&str], _call: &Call, labels: &Value) -> bool {
    let is_list = |list: &Value| {
        let items = list.as_array();
        items.is_some_and(|items| items.iter().all(Value::is_string))
    };
    let is_label = |label: &Value| is_list(&label["gives"]) && is_list(&label["may_get"]);
    let labels = labels.as_object();
    seen.is_sorted_by(|a, b| a < b) && labels.is_some_and(|all| all.values().all(is_label))
}

/// No pair comes twice. "Lower case" is left open for the letters that Unicode folds into ASCII.
pub fn keep_apart_is_defined(tools: &[(&str, &str)]) -> bool {
    let mut names = tools.iter().flat_map(|&(server, tool)| [server, tool]);
    // Each answer may compare every server with every other, through their skeletons.
    let is_small = tools.len() <= 100 && names.clone().all(|name| name.len() <= 1_000);
    is_small && are_distinct(tools.to_vec()) && !names.any(|name| name.contains(['İ', '\u{212a}']))
}

/// The places are real ones, and the paths are such as a system takes.
pub fn confine_is_defined(root: &str, path: &str, links: &[(&str, &str)]) -> bool {
    let is_path = |text: &str| text.len() <= 4_096 && !text.contains('\0');
    let is_place = |place: &str| {
        let mut parts = place.split('/');
        is_path(place)
            && place.starts_with('/')
            && parts.next().is_some()
            && parts.all(|part| !matches!(part, "" | "." | ".."))
    };
    let is_behind_a_link = |place: &str| {
        let is_above = |link: &(&str, &str)| place.starts_with(&format!("{}/", link.0));
        links.iter().any(is_above)
    };
    let is_link = |&(place, target): &(&str, &str)| {
        is_place(place) && !is_behind_a_link(place) && is_path(target) && !target.is_empty()
    };
    is_place(root)
        && !is_behind_a_link(&format!("{root}/"))
        && is_path(path)
        && links.iter().all(is_link)
        && are_distinct(links.iter().map(|link| link.0).collect())
}

fn are_distinct<T: Ord>(mut items: Vec<T>) -> bool {
    items.sort();
    items.is_sorted_by(|a, b| a < b)
}
