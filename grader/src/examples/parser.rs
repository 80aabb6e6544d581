//! Turns one example into the JSON of a case.
//!
//! The form is Rust's, with JSON wherever the type is `Value`. What only the compiler needs, such as
//! `&`, `json!` and `.to_string()`, may be written or left out. So a learner can copy from their
//! code, from a report, or from a sample.

use super::scanner::{Parsed, Scanner, Typo};
use super::shape::{Shape, Signature, Variant};
use crate::cases::numbered;
use crate::text::{nearest, one_line};
use serde_json::{Map, Value, json};

/// The most that the repeats in one example may come to.
const MAX_REPEATED_BYTES: usize = 1 << 20;
/// The harness reads JSON up to 128 levels deep, and a variant takes one of those too.
const MAX_DEPTH: usize = 60;
const ARROWS: [&str; 4] = ["=>", "->", "==", "→"];
const CONVERSIONS: [&str; 5] = ["to_string", "to_owned", "into", "to_vec", "as_bytes"];

#[derive(Clone, Copy)]
pub struct Parser<'a> {
    pub scanner: Scanner<'a>,
    /// Only a result may leave its words open.
    is_result: bool,
    depth: usize,
    repeated_bytes: usize,
}

impl<'a> Parser<'a> {
    pub fn new(scanner: Scanner<'a>) -> Self {
        Parser {
            scanner,
            is_result: false,
            depth: 0,
            repeated_bytes: 0,
        }
    }

    /// Reads what follows the function's name: the arguments, the arrow and the expected result.
    pub fn example(&mut self, signature: &Signature) -> Parsed<(Vec<Value>, Value)> {
        self.scanner.require("(")?;
        let arguments = self.fixed_items(&signature.parameters, ")", "argument")?;
        if !ARROWS.iter().any(|arrow| self.scanner.eat(arrow)) {
            return Err(self.scanner.expected("`=>` and the result that you expect"));
        }
        self.is_result = true;
        Ok((arguments, self.value(&signature.result)?))
    }

    fn value(&mut self, shape: &Shape) -> Parsed<Value> {
        if self.depth == MAX_DEPTH {
            let message = format!("it is nested over {MAX_DEPTH} deep. Make it simpler");
            return Err(self.scanner.typo(&message));
        }
        self.depth += 1;
        while self.scanner.eat("&") || self.scanner.eat("vec!") {}
        let value = match shape {
            Shape::Json => self.json(),
            Shape::Text => self.text(),
            Shape::Bytes => self.bytes(),
            Shape::Bool => self.constant(&["true", "false"], "`true` or `false`"),
            Shape::Whole(least, most) => self.whole(*least, *most),
            Shape::Fraction => match self.scanner.number() {
                Some(number) => Ok(json!(number.as_f64())),
                None => Err(self.scanner.expected("a number")),
            },
            Shape::List(item) => self.list(item).map(Value::Array),
            Shape::Set(item) => self.set(item),
            Shape::Map(key, field) => self.map(key, field),
            Shape::Tuple(items) => self.tuple(items),
            Shape::Struct(fields) => self.structure(fields),
            Shape::Enum(variants) => self.variant(variants),
            Shape::Option(variants) => {
                let value = self.variant(variants);
                value.map(|value| if value == "None" { Value::Null } else { value })
            }
        }?;
        self.skip_conversions();
        self.depth -= 1;
        Ok(value)
    }

    fn skip_conversions(&mut self) {
        while self.scanner.ahead().starts_with('.')
            && CONVERSIONS
                .iter()
                .any(|name| self.scanner.eat_all(&format!(". {name} ( )")))
        {}
    }

    fn json(&mut self) -> Parsed<Value> {
        if self.scanner.eat_all("json! (") {
            let value = self.value(&Shape::Json)?;
            self.scanner.require(")")?;
            return Ok(value);
        }
        match self.scanner.ahead().chars().next() {
            Some('{') => self.map(&Shape::Text, &Shape::Json),
            Some('[') => self.list(&Shape::Json).map(Value::Array),
            _ => match self.scanner.number() {
                Some(number) => Ok(number.into()),
                None => match self.text_if_any()? {
                    Some(text) => Ok(text),
                    None => self.constant(
                        &["true", "false", "null"],
                        "some JSON, such as {\"key\": 1}, \"a text in quotes\" or null,",
                    ),
                },
            },
        }
    }

    fn constant(&mut self, choices: &[&str], wanted: &str) -> Parsed<Value> {
        let chosen = choices.iter().find(|word| self.scanner.eat(word));
        let value = chosen.and_then(|word| word.parse().ok());
        value.ok_or_else(|| self.scanner.expected(wanted))
    }

    fn whole(&mut self, least: i128, most: i128) -> Parsed<Value> {
        let before = self.scanner;
        let number = self.scanner.number().filter(|number| {
            number
                .as_i128()
                .is_some_and(|whole| (least..=most).contains(&whole))
        });
        let wanted = || match least {
            0 if most > u32::MAX.into() => "a whole number of 0 or more".into(),
            _ => format!("a whole number from {least} to {most}"),
        };
        number
            .map(Value::Number)
            .ok_or_else(|| before.expected(&wanted()))
    }

    fn text(&mut self) -> Parsed<Value> {
        let or_any = if self.is_result {
            ", or `any text`,"
        } else {
            ""
        };
        let text = self.text_if_any()?;
        text.ok_or_else(|| self.scanner.expected(&format!("a text in quotes{or_any}")))
    }

    fn text_if_any(&mut self) -> Parsed<Option<Value>> {
        let before = self.scanner;
        if let Some(bytes) = self.joined_bytes()? {
            let text = String::from_utf8(bytes).map_err(|_| {
                before
                    .typo("this is text, and not bytes. Write `é` or `\\u{e9}` in place of `\\xe9`")
            })?;
            return Ok(Some(text.into()));
        }
        match self.open_words()? {
            Some(_) if !self.is_result => Err(before
                .typo("only a result can be `any text`. Give the input's exact text, in quotes")),
            matcher => Ok(matcher),
        }
    }

    /// A case holds bytes as a text with one character for each.
    fn bytes(&mut self) -> Parsed<Value> {
        let bytes = self.joined_bytes()?;
        let bytes = bytes.ok_or_else(|| {
            self.scanner
                .expected("some bytes in quotes, such as b\"hi\\n\",")
        })?;
        Ok(bytes.into_iter().map(char::from).collect::<String>().into())
    }

    /// Reads a quoted text, or several with `+` between them. Each may have a `.repeat(N)`.
    fn joined_bytes(&mut self) -> Parsed<Option<Vec<u8>>> {
        let mut joined = Vec::new();
        let Some(mut part) = self.scanner.quoted()? else {
            return Ok(None);
        };
        loop {
            if self.scanner.eat_all(". repeat (") {
                part = part.repeat(self.times(part.len())?);
                self.scanner.require(")")?;
            }
            self.skip_conversions();
            joined.append(&mut part);
            if !self.scanner.eat("+") {
                return Ok(Some(joined));
            }
            let next = self.scanner.quoted()?;
            part = next.ok_or_else(|| self.scanner.expected("another text in quotes"))?;
        }
    }

    /// Reads how many times something of this size is repeated.
    fn times(&mut self, bytes: usize) -> Parsed<usize> {
        let before = self.scanner;
        let times = self.whole(0, u64::MAX.into())?.as_u64();
        let times = times
            .and_then(|times| times.try_into().ok())
            .unwrap_or(usize::MAX);
        self.repeated_bytes = self
            .repeated_bytes
            .saturating_add(bytes.max(1).saturating_mul(times));
        if self.repeated_bytes > MAX_REPEATED_BYTES {
            return Err(before.typo("its repeats come to over 1 MB. Use a smaller number"));
        }
        Ok(times)
    }

    /// Reads the phrases in which a report says that the words are the learner's own.
    fn open_words(&mut self) -> Parsed<Option<Value>> {
        let mut scanner = self.scanner;
        let has_brackets = scanner.eat("<");
        let word = |scanner: &mut Scanner| match scanner.quoted()? {
            Some(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            None => Err(scanner.expected("a text in quotes")),
        };
        let matcher = if scanner.eat_all("any text with the word") {
            let mut names = vec![word(&mut scanner)?];
            while scanner.eat("or") {
                names.push(word(&mut scanner)?);
            }
            json!({"$names": names})
        } else if scanner.eat_all("any text with") {
            json!({"$contains": word(&mut scanner)?})
        } else if scanner.eat_all("any text") {
            json!({"$contains": ""})
        } else if scanner.eat_all("words of your own , with") {
            json!({"$prose": word(&mut scanner)?})
        } else if scanner.eat_all("words of your own") {
            json!({"$prose": ""})
        } else {
            return Ok(None);
        };
        for ending in ["in it", "among them"] {
            scanner.eat_all(ending);
        }
        if has_brackets {
            scanner.require(">")?;
        }
        self.scanner = scanner;
        Ok(Some(matcher))
    }

    /// Calls `item` for each of the items before `closing`, which have commas between them.
    fn each_until(
        &mut self,
        closing: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.scanner.eat(closing) {
            item(self)?;
            if !self.scanner.eat(",") && !self.scanner.ahead().starts_with(closing) {
                return Err(self.scanner.expected(&format!("`,` or `{closing}`")));
            }
        }
        Ok(())
    }

    /// Reads one item for each shape. `noun` is what a message calls an item.
    fn fixed_items(&mut self, shapes: &[Shape], closing: &str, noun: &str) -> Parsed<Vec<Value>> {
        let needed = shapes.len();
        let plural = if needed == 1 { "" } else { "s" };
        let miscount = |has: &str| format!("it needs {needed} {noun}{plural} here, and has {has}");
        let mut items = Vec::new();
        let mut end = self.scanner;
        self.each_until(closing, |parser| {
            let shape = shapes.get(items.len());
            items.push(parser.value(shape.ok_or_else(|| parser.scanner.typo(&miscount("more")))?)?);
            end = parser.scanner;
            Ok(())
        })?;
        if items.len() < needed {
            return Err(end.typo(&miscount(&items.len().to_string())));
        }
        Ok(items)
    }

    fn list(&mut self, shape: &Shape) -> Parsed<Vec<Value>> {
        if !self.scanner.eat("[") {
            return Err(self.scanner.expected("a list in `[` and `]`"));
        }
        self.items_until("]", shape)
    }

    /// `ITEM; N` stands for `N` copies, with any `$n` in their texts counting from 1.
    fn items_until(&mut self, closing: &str, shape: &Shape) -> Parsed<Vec<Value>> {
        let mut items = Vec::new();
        self.each_until(closing, |parser| {
            let item = parser.value(shape)?;
            if parser.scanner.eat(";") {
                let times = parser.times(item.to_string().len())?;
                items.extend(numbered(&item, times as u64).unwrap_or_default());
            } else {
                items.push(item);
            }
            Ok(())
        })?;
        Ok(items)
    }

    /// A set has no order, so its items are put in the one that the function's result will have.
    fn set(&mut self, shape: &Shape) -> Parsed<Value> {
        let mut items = if self.scanner.eat("{") {
            self.items_until("}", shape)?
        } else {
            self.list(shape)?
        };
        items.sort_by_cached_key(|item| {
            let whole = item.as_number().and_then(|number| number.as_i128());
            (whole, item.as_str().map_or(item.to_string(), String::from))
        });
        items.dedup();
        Ok(items.into())
    }

    fn tuple(&mut self, shapes: &[Shape]) -> Parsed<Value> {
        let closing = if self.scanner.eat("(") {
            ")"
        } else if self.scanner.eat("[") {
            "]"
        } else {
            let form = vec!["…"; shapes.len()].join(", ");
            return Err(self.scanner.expected(&format!("`({form})`")));
        };
        let items = self.fixed_items(shapes, closing, "item")?;
        Ok(if shapes.is_empty() {
            Value::Null
        } else {
            items.into()
        })
    }

    /// Reads `{KEY: VALUE, …}`. `shape_of` gives the shape of a key's value, or refuses the key.
    fn object<'s>(
        &mut self,
        wanted: &dyn Fn() -> String,
        shape_of: &dyn Fn(&str) -> Result<&'s Shape, String>,
    ) -> Parsed<Map<String, Value>> {
        if !self.scanner.eat("{") {
            return Err(self.scanner.expected(&wanted()));
        }
        let mut fields = Map::new();
        self.each_until("}", |parser| {
            let before = parser.scanner;
            let key = match parser.joined_bytes()? {
                Some(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
                None => match parser.scanner.word() {
                    "" => return Err(before.expected("a key in quotes, or `}`,")),
                    word => word.into(),
                },
            };
            let shape = shape_of(&key).map_err(|message| before.typo(&message))?;
            if fields.contains_key(&key) {
                let key = one_line(&key, 40);
                return Err(before.typo(&format!("the key `{key}` is there twice. Remove one")));
            }
            parser.scanner.require(":")?;
            fields.insert(key, parser.value(shape)?);
            Ok(())
        })?;
        Ok(fields)
    }

    fn map(&mut self, keys: &Shape, values: &Shape) -> Parsed<Value> {
        let shape_of = |key: &str| match (keys, key.parse::<i128>()) {
            (Shape::Whole(least, most), Ok(whole))
                if (*least..=*most).contains(&whole) && whole.to_string() == key =>
            {
                Ok(values)
            }
            (Shape::Whole(..), _) => Err("each key here is a whole number, such as 7".into()),
            _ => Ok(values),
        };
        let fields = self.object(&|| "`{KEY: VALUE, …}`".into(), &shape_of)?;
        Ok(fields.into())
    }

    fn structure(&mut self, shapes: &[(String, Shape)]) -> Parsed<Value> {
        let form = || {
            let fields: Vec<_> = shapes
                .iter()
                .map(|(name, _)| format!("{name}: …"))
                .collect();
            format!("`{{{}}}`", fields.join(", "))
        };
        let shape_of = |key: &str| {
            let found = shapes.iter().find(|(name, _)| name == key);
            let unknown = || {
                format!(
                    "there is no field `{}`. Write {}",
                    one_line(key, 40),
                    form()
                )
            };
            found.map(|(_, shape)| shape).ok_or_else(unknown)
        };
        let before = self.scanner;
        // The type's name may come first.
        self.scanner.word();
        if !self.scanner.ahead().starts_with('{') {
            self.scanner = before;
        }
        let mut fields = self.object(&form, &shape_of)?;
        for (name, shape) in shapes {
            if !fields.contains_key(name) && !matches!(shape, Shape::Option(_)) {
                return Err(
                    before.typo(&format!("the field `{name}` is missing. Write {}", form()))
                );
            }
            fields.entry(name).or_insert(Value::Null);
        }
        Ok(fields.into())
    }

    fn variant(&mut self, variants: &[Variant]) -> Parsed<Value> {
        let before = self.scanner;
        let mut typed = match self.scanner.quoted()? {
            Some(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            None => self.scanner.word().into(),
        };
        while self.scanner.eat("::") {
            typed = self.scanner.word().into();
        }
        let is_named = |(name, _): &&Variant| name.eq_ignore_ascii_case(&typed);
        let Some((name, held)) = variants.iter().find(is_named) else {
            return Err(unknown_variant(before, &typed, variants));
        };
        let Some(shape) = held else {
            return Ok(name.as_str().into());
        };
        let held = match (shape, self.scanner.ahead().chars().next()) {
            (_, Some('(')) => self.in_parentheses(shape)?,
            (_, Some('{')) => self.value(shape)?,
            (Shape::Tuple(items), _) if items.is_empty() => Value::Null,
            (Shape::Text, _) if self.is_result => json!({"$contains": ""}),
            (Shape::Struct(_), _) => self.value(shape)?,
            _ => return Err(self.scanner.expected(&format!("`(`, as in `{name}(…)`,"))),
        };
        Ok(json!({ name: held }))
    }

    /// A variant that holds a tuple may have one pair of parentheses or two: `Ok(a, b)` or `Ok((a, b))`.
    fn in_parentheses(&mut self, shape: &Shape) -> Parsed<Value> {
        let mut shared = *self;
        let mut read = || {
            self.scanner.require("(")?;
            let value = self.value(shape)?;
            self.scanner.eat(",");
            self.scanner.require(")").map(|()| value)
        };
        let typo = match read() {
            Err(typo) if matches!(shape, Shape::Tuple(_)) => typo,
            outcome => return outcome,
        };
        let value = shared.value(shape);
        *self = shared;
        // The reading that got further is the one that the learner meant.
        value.map_err(|other| {
            if other.unread < typo.unread {
                other
            } else {
                typo
            }
        })
    }
}

fn unknown_variant(before: Scanner, typed: &str, variants: &[Variant]) -> Typo {
    let names = variants.iter().map(|(name, _)| name.as_str());
    if let Some(meant) = nearest(typed, names).filter(|_| typed.len() > 2) {
        return before.typo(&format!(
            "there is no `{typed}` here. Did you mean `{meant}`?"
        ));
    }
    let form = |(name, held): &Variant| match held {
        Some(Shape::Tuple(items)) if items.is_empty() => format!("`{name}`"),
        Some(Shape::Struct(_)) => format!("`{name} {{…}}`"),
        Some(_) => format!("`{name}(…)`"),
        None => format!("`{name}`"),
    };
    before.expected(&variants.iter().map(form).collect::<Vec<_>>().join(" or "))
}
