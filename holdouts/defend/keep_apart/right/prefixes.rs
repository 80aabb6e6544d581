// Style: a table of replacements, and `continue` for each rule.

pub fn keep_apart(tools: &[(&str, &str)]) -> Vec<String> {
    let look = |name: &str| {
        [("rn", "m"), ("0", "o"), ("1", "l"), ("i", "l"), ("-", "_")]
            .iter()
            .fold(name.to_ascii_lowercase(), |name, (from, to)| {
                name.replace(from, to)
            })
    };
    let looks: Vec<String> = tools.iter().map(|pair| look(pair.0)).collect();
    let mut menu = Vec::new();
    for (index, (server, tool)) in tools.iter().enumerate() {
        let letters = format!("{server}{}", tool.replace('.', "")).replace(['_', '-'], "");
        if letters.chars().any(|c| !c.is_ascii_alphanumeric()) {
            continue;
        }
        if [server, tool]
            .iter()
            .any(|name| name.is_empty() || name.len() > 128)
        {
            continue;
        }
        let first = looks
            .iter()
            .position(|other| *other == looks[index])
            .unwrap();
        if tools[first].0 != *server {
            continue;
        }
        let head = look(tool.split('.').next().unwrap());
        if tool.contains('.') && head != looks[index] && looks.contains(&head) {
            continue;
        }
        menu.push(format!("{server}.{tool}"));
    }
    menu
}
