//! The edits that are worth trying on one value. Each is aimed at a kind of mistake that people make.

use super::edit::{Copies, Edit, Kind};
use super::tree::{Growth, Node, words};
use super::vocabulary::{OPTIONAL_KEYS, relatives};
use fastrand::Rng;
use serde_json::{Value, json};

/// Whatever trims, folds, escapes, decodes or reflows a text changes this one.
const UNTIDY: &str = " \u{feff}Error: \"Zoë\"  said\r\n\t<b>A&B</b> {id} {text} {kind} {} 100% %41 C:\\n/../ \
    e\u{301} İß茶🍵\u{0}\u{1b}[0m\u{2028}\n\n`a`, 'b'; api_key=c.  \n";
/// Above any limit that a person would pick, yet quick for an answer that compares every pair.
const LONG_LIST: usize = 300;
const SHORT_LIST: usize = 21;
const LONG_TEXTS: [usize; 4] = [100, 900, 3_900, 66_000];
/// Where the narrower types end, `f64`'s whole numbers among them.
const EDGES: [i128; 5] = [1 << 31, 1 << 32, (1 << 53) + 1, 1 << 63, (1 << 64) - 1];

pub struct Idea {
    pub kind: Kind,
    pub edit: Edit,
    /// Whether it is worth a case only if it changes the right result.
    pub must_matter: bool,
}

/// Values that an edit can borrow.
pub struct Pool<'a> {
    /// Those in the same case.
    pub beside: &'a [Node<'a>],
    /// Those with the same role, in any case.
    pub alike: &'a [&'a Value],
    /// The optional keys that few of those have. The others may change the result, and mask these.
    pub unusual_keys: &'a [&'static str],
    /// Texts from the results, which an answer may take for its own if they come back in.
    pub returned: &'a [String],
}

struct Ideas<'a> {
    list: Vec<Idea>,
    pool: &'a Pool<'a>,
    random: &'a mut Rng,
}

/// Values with one role and type get the same ideas in the same order, as far as can be.
pub fn for_node(node: &Node, pool: &Pool, random: &mut Rng) -> Vec<Idea> {
    let mut ideas = Ideas {
        list: Vec::new(),
        pool,
        random,
    };
    ideas.other_types(node.value);
    if !node.in_list && !node.holder.is_empty() {
        ideas.other_keys(node);
    }
    match node.value {
        Value::String(text) => ideas.texts(text),
        Value::Number(_) => ideas.numbers(node.value),
        Value::Array(items) => ideas.lists(items),
        Value::Object(_) => ideas.objects(),
        _ => {}
    }
    ideas.list
}

impl Ideas<'_> {
    /// An edit that the answer must notice.
    fn miss(&mut self, kind: Kind, edit: Edit) {
        self.list.push(Idea {
            kind,
            edit,
            must_matter: true,
        });
    }

    /// An edit that the answer must take in its stride.
    fn vary(&mut self, kind: Kind, edit: Edit) {
        self.list.push(Idea {
            kind,
            edit,
            must_matter: false,
        });
    }

    /// A value from another case, or with `beside` from this one.
    fn borrow(&mut self, beside: bool, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let values: Vec<&Value> = match beside {
            true => self.pool.beside.iter().map(|node| node.value).collect(),
            false => self.pool.alike.into(),
        };
        let fitting: Vec<&Value> = values.into_iter().filter(|value| fits(value)).collect();
        self.random.choice(fitting).cloned()
    }

    fn other_types(&mut self, value: &Value) {
        self.vary(Kind::Type, Edit::Remove);
        self.vary(Kind::Type, Edit::Replace(Value::Null));
        let others = [
            json!(true),
            json!(false),
            json!(0),
            json!(1),
            json!("x"),
            json!([]),
            json!({}),
        ];
        for other in others {
            self.miss(Kind::Type, Edit::Replace(other));
        }
        let wrappers: [fn(&Value) -> Value; 5] = [
            |value| json!([value]),
            |value| json!({"name": value}),
            |value| json!({"arguments": value}),
            |value| value.to_string().into(),
            |value| {
                value
                    .as_object()
                    .and_then(|fields| fields.values().next_back())
                    .cloned()
                    .into()
            },
        ];
        for wrap in wrappers {
            self.miss(Kind::Type, Edit::Derive(wrap));
        }
        for beside in [true, true, false, false] {
            let other = self.borrow(beside, |other| {
                std::mem::discriminant(other) == std::mem::discriminant(value) && other != value
            });
            self.vary(
                Kind::Neighbour,
                Edit::Replace(other.unwrap_or(value.clone())),
            );
        }
    }

    fn other_keys(&mut self, node: &Node) {
        let key = &node.key;
        let near = [
            capitalised(key),
            format!("{key} "),
            format!("_{key}"),
            "*".into(),
            format!("é-{}", key.repeat(1 + 100 / (1 + key.len()))),
        ];
        for to in near {
            self.miss(Kind::Name, Edit::Move { to, leave: None });
        }
        let emptied = match node.value {
            Value::Array(_) => json!([]),
            Value::String(_) => json!("other"),
            _ => Value::Null,
        };
        for relative in relatives(key) {
            for leave in [None, Some(emptied.clone())] {
                let to = relative.into();
                self.miss(Kind::Neighbour, Edit::Move { to, leave });
            }
            let (to, leave) = (relative.into(), Some(node.value.clone()));
            self.vary(Kind::Neighbour, Edit::Move { to, leave });
        }
    }

    fn texts(&mut self, text: &str) {
        let other = self.borrow(true, |other| other.is_string() && other != text);
        let other = other.as_ref().and_then(Value::as_str).unwrap_or("x");
        for name in near_names(text, other) {
            self.miss(Kind::Name, Edit::Replace(name.into()));
        }
        let returned = self.random.choice(self.pool.returned);
        let plain = ["", " ", "null", "0", "{\"a\": 1}", "# a\n- b\n", UNTIDY];
        for unusual in plain.into_iter().chain(returned.map(String::as_str)) {
            self.vary(Kind::Text, Edit::Replace(unusual.into()));
        }
        for start in [&UNTIDY[1..], UNTIDY.trim_start_matches([' ', '\u{feff}'])] {
            self.vary(Kind::Text, Edit::Replace(start.into()));
        }
        for length in LONG_TEXTS {
            self.miss(Kind::Size, Edit::Lengthen(length));
        }
        let word = self.random.choice(words(text).collect::<Vec<_>>());
        self.names(word.unwrap_or("x"));
        for relative in relatives(text) {
            self.miss(Kind::Neighbour, Edit::Replace(relative.into()));
        }
    }

    /// The same call about other things: renamed in step, and with more of them.
    fn names(&mut self, word: &str) {
        let fresh: String = (0..7).map(|_| self.random.lowercase()).collect();
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut names = vec![format!("{stem}{}", self.random.u32(..)), format!("{stem}0")];
        if !stem.is_empty() {
            names.extend([
                format!(" {}-É/~0 \"a\\,* ", word.to_uppercase()),
                format!("{word}.{fresh}"),
                format!("_{word}__{fresh}-2"),
                format!("delete_{word}"),
                word.repeat(1 + 140 / word.len()),
                fresh,
            ]);
        }
        if stem != word {
            names.extend(EDGES.map(|edge| format!("{stem}{edge}")));
        }
        for name in names {
            let word = word.into();
            self.vary(Kind::Name, Edit::Rename { word, name });
        }
        let twins = vec![capitalised(word), format!("{word}s"), format!("{word} ")];
        for (kind, copies) in [
            (Kind::List, Copies::Named(twins)),
            (Kind::List, Copies::Numbered(SHORT_LIST)),
            (Kind::Size, Copies::Numbered(LONG_LIST)),
        ] {
            for (outermost, behind) in [(false, false), (true, false), (true, true)] {
                let growth = Growth { outermost, behind };
                self.vary(kind, Edit::Multiply(word.into(), copies.clone(), growth));
            }
        }
    }

    fn numbers(&mut self, number: &Value) {
        let float = number.as_f64().unwrap_or_default();
        for near in [float, float + 0.5, float + 1e-11, float - 0.25, 1e300] {
            self.miss(Kind::Number, Edit::Replace(near.into()));
        }
        let Some(whole) = number.as_number().and_then(|number| number.as_i128()) else {
            return;
        };
        let wrapped = [1 << 8, 1 << 16, 1 << 32].map(|width| whole + width);
        let near = [whole - 1, whole + 1, -whole, -1, i64::MIN.into()];
        for other in near.into_iter().chain(wrapped).chain(EDGES) {
            if let Some(other) = serde_json::Number::from_i128(other) {
                self.vary(Kind::Number, Edit::Replace(other.into()));
            }
        }
        for edge in EDGES.into_iter().chain([0]) {
            self.vary(Kind::Number, Edit::Shift(edge - whole));
        }
        let word = whole.to_string();
        self.names(&word);
        for relative in relatives(&word).flat_map(str::parse::<i64>) {
            self.miss(Kind::Neighbour, Edit::Replace(relative.into()));
        }
    }

    fn lists(&mut self, items: &[Value]) {
        self.vary(
            Kind::List,
            Edit::Replace(items.iter().rev().cloned().collect()),
        );
        self.vary(Kind::List, Edit::Merge(items.into()));
        for beside in [true, true, true, false, false] {
            let other = self.borrow(beside, |other| other.get(0).is_some());
            let entries = other.as_ref().and_then(Value::as_array);
            let entry = entries.and_then(|entries| self.random.choice(entries));
            let more = Vec::from_iter(entry.cloned());
            self.vary(Kind::List, Edit::Replace([&more, items].concat().into()));
            self.vary(Kind::List, Edit::Merge(more.into()));
        }
    }

    fn objects(&mut self) {
        for _ in 0..3 {
            let other = self.borrow(false, Value::is_object);
            self.vary(Kind::List, Edit::Merge(other.unwrap_or_default()));
        }
        self.vary(
            Kind::Neighbour,
            Edit::AddKeys(self.pool.unusual_keys.to_vec()),
        );
        for (key, _) in OPTIONAL_KEYS {
            self.miss(Kind::Neighbour, Edit::AddKeys(vec![key]));
        }
    }
}

/// What a loose comparison would take for `name`. `other` is another text in the same case.
fn near_names(name: &str, other: &str) -> Vec<String> {
    let is_separator = |c: char| !c.is_alphanumeric();
    let mut letters = name.chars();
    let last = letters.next_back().unwrap_or('x');
    let start = letters.as_str();
    let mut names = vec![
        name.to_uppercase(),
        name.to_lowercase(),
        capitalised(name),
        start.into(),
        name.chars().skip(1).collect(),
        format!("{start}*"),
        format!("{start}%{:02x}", last as u32),
        format!("\"{name}\""),
        format!("<{name}>"),
        name.replace(' ', "%20"),
        "*".into(),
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
        " ", "\n", "\r", "s", "0", "/", "/x", ".x", "_x", "?a", "#a", "()", "\u{200b}",
    ];
    names.extend(endings.map(|ending| format!("{name}{ending}")));
    names.extend([" ", "x", "/", "_", "mcp__"].map(|beginning| format!("{beginning}{name}")));
    names.extend([".", "__", ","].map(|separator| format!("{other}{separator}{name}")));
    names
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
