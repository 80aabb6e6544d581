//! Names that nearly match another, or that need care.

use crate::cases::json_tree::words;

/// Makes a name that needs escaping in JSON and in a JSON pointer. Each of its characters fits in
/// a byte, so it can also stand in an argument of bytes.
pub fn awkward_name(word: &str) -> String {
    format!(" {}-É/~0 \"a\\,*\t\u{1} ", word.to_uppercase())
}

/// Lists the texts that a loose comparison would take for `name`, because it ignores case, trims,
/// or looks at only one end.
pub fn near_names(name: &str) -> [String; 9] {
    let mut start = name.to_string();
    start.pop();
    let other_case = match name.to_lowercase() {
        lower if lower != name => lower,
        _ => name.to_uppercase(),
    };
    [
        other_case,
        start,
        name.chars().skip(1).collect(),
        format!("{name}s"),
        format!("x{name}"),
        format!("{name} "),
        format!(" {name}"),
        format!("{name}/"),
        "*".into(),
    ]
}

/// Lists the texts that rarer mistakes would take for `name`. `other` is another text in the same case.
pub fn rarer_near_names(name: &str, other: &str) -> Vec<String> {
    let is_separator = |c: char| !c.is_alphanumeric();
    let mut letters = name.chars();
    let last = letters.next_back().unwrap_or('x');
    let start = letters.as_str();
    let mut names = vec![
        name.to_uppercase(),
        capitalised(name),
        format!("{start}*"),
        format!("{start}%{:02x}", last as u32),
        format!("\"{name}\""),
        format!("<{name}>"),
        name.replace(' ', "%20"),
        name.replace(is_separator, ""),
        name.replace("__", "."),
        name.replace("__", "_"),
        name.replace('.', "__"),
        name.trim_end_matches(char::is_alphanumeric).into(),
        words(name).next().unwrap_or("").into(),
        words(name).last().unwrap_or("").into(),
    ];
    for separator in ["_", "-", ".", " "] {
        names.push(name.replace(is_separator, separator));
        let last = name.rsplit_once(is_separator);
        names.push(last.map_or(name.into(), |(start, end)| [start, separator, end].concat()));
    }
    let endings = [
        "\n", "\r", "0", "/x", ".x", "_x", "?a", "#a", "()", "\u{200b}",
    ];
    names.extend(endings.map(|ending| format!("{name}{ending}")));
    names.extend(["/", "_", "mcp__"].map(|beginning| format!("{beginning}{name}")));
    names.extend([".", "__", ","].map(|separator| format!("{other}{separator}{name}")));
    names
}

/// Drops, doubles or pads the first, middle and last separator of `text`, to test a function that
/// parses it.
pub fn other_separators(text: &str) -> Vec<String> {
    let separators: Vec<_> = text.match_indices(|c: char| !c.is_alphanumeric()).collect();
    let count = separators.len();
    if count < 2 {
        return Vec::new();
    }
    let changed = |(start, separator): (usize, &str)| {
        let before = &text[..start];
        let after = &text[start + separator.len()..];
        [String::new(), separator.repeat(2), format!("{separator} ")]
            .map(|middle| format!("{before}{middle}{after}"))
    };
    let chosen = [0, count / 2, count - 1].map(|index| separators[index]);
    chosen.into_iter().flat_map(changed).collect()
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
