//! A notebook's JSON as Python reads it, since that decides what Jupyter opens.
//!
//! Python takes `NaN`, `Infinity`, half of a surrogate pair and a repeated key. `serde_json` takes
//! none of them, and nor does it take deep nesting or a huge number, unless it is skipping them.

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The keys whose values are kept. The value of any other key is skipped.
const KEYS: [&str; 9] = [
    "cells",
    "cell_type",
    "source",
    "outputs",
    "data",
    "text/plain",
    // Before version 4 of the format.
    "worksheets",
    "input",
    "code",
];

/// The parts of a notebook's JSON that the grader needs. A whole `serde_json::Value` would take 20
/// times the file's size in memory.
pub(super) enum Json {
    /// A text, or a list of its lines.
    Text(String),
    /// The objects in a list.
    List(Vec<Json>),
    Object(Box<[(&'static str, Json)]>),
    Other,
}

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Json> {
        let read = |bytes: &[u8]| {
            let mut input = serde_json::Deserializer::from_slice(bytes);
            let json = Reader { key: "" }.deserialize(&mut input)?;
            input.end().map(|()| json)
        };
        // Nearly every notebook is standard JSON, and is spared the slow pass over its bytes.
        read(text.as_bytes()).or_else(|_| read(&standardise(text.into())))
    }

    /// Of two equal keys, the last counts.
    pub fn get(&self, key: &str) -> &Json {
        let Json::Object(fields) = self else {
            return &Json::Other;
        };
        let field = fields.iter().rfind(|(name, _)| *name == key);
        field.map_or(&Json::Other, |(_, value)| value)
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Json::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn list(&self) -> Option<&[Json]> {
        match self {
            Json::List(objects) => Some(objects),
            _ => None,
        }
    }
}

/// Overwrites what only Python reads, in place, so that an error keeps its line and column.
fn standardise(mut json: Vec<u8>) -> Vec<u8> {
    let mut at = 0;
    let mut in_string = false;
    while at < json.len() {
        let rest = &mut json[at..];
        match rest[0] {
            b'"' => in_string = !in_string,
            b'N' if !in_string && rest.starts_with(b"NaN") => rest[..3].fill(b'1'),
            b'I' if !in_string && rest.starts_with(b"Infinity") => rest[..8].fill(b'1'),
            b'\\' => match (escaped_unit(rest, 0), escaped_unit(rest, 6)) {
                (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 11,
                (Some(0xD800..0xE000), _) => rest[..6].copy_from_slice(br"\ufffd"),
                _ => at += 1,
            },
            _ => {}
        }
        at += 1;
    }
    json
}

/// The number in a `\u1234` that starts at this byte.
fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// Reads the value of `key`, whatever its type: Jupyter opens a notebook that breaks the schema.
#[derive(Clone, Copy)]
struct Reader {
    key: &'static str,
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Json, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Json;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Json, A::Error> {
        let mut text = String::new();
        let mut objects = Vec::new();
        while let Some(element) = list.next_element_seed(self)? {
            match element {
                // Version 2 saved lines without their endings.
                Json::Text(line) if self.key == "input" && !line.ends_with('\n') => {
                    text += &(line + "\n")
                }
                Json::Text(line) => text += &line,
                Json::Object(ref fields) if !fields.is_empty() => objects.push(element),
                _ => {}
            }
        }
        Ok(match text.is_empty() {
            true => Json::List(objects),
            false => Json::Text(text),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        let mut fields = Vec::new();
        while let Some(name) = map.next_key::<String>()? {
            match KEYS.into_iter().find(|key| *key == name) {
                Some(key) => fields.push((key, map.next_value_seed(Reader { key })?)),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(Json::Object(fields.into()))
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Json, E> {
        Ok(Json::Other)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Json, E> {
        Ok(Json::Other)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Json, E> {
        Ok(Json::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Json, E> {
        Ok(Json::Other)
    }
}
