//! Tells whether a case's JSON can be a value of a Rust type, and if not, how to write one.
//!
//! It objects only to what can never work. A type that it does not know, such as `Value` or one of
//! the prelude's, takes any JSON.

use super::as_rust::generic;
use super::matcher::Matcher;
use crate::compile::Target;
use serde_json::Value;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Fields, Item, Type, TypePath};

/// The error says how to write the innermost type that is wrong. It never quotes the value, which
/// may be a holdout's.
type Fit = Result<(), String>;

pub struct Types {
    own: Vec<Item>,
    /// A result is compared in full. An argument may have spare parts, or leave out a `None` field.
    is_result: bool,
}

impl Types {
    pub fn of(target: &Target, is_result: bool) -> Types {
        let own = syn::parse_file(&target.definitions()).map_or(Vec::new(), |file| file.items);
        Types { own, is_result }
    }

    pub fn require(&self, kind: &str, value: &Value) -> Fit {
        syn::parse_str(kind).map_or(Ok(()), |kind| self.fit(&kind, value))
    }

    fn fit(&self, kind: &Type, value: &Value) -> Fit {
        let wrong = |form: &str| Err(format!("Write `{}` as {form}", source_of(kind)));
        match kind {
            Type::Reference(to) => self.fit(&to.elem, value),
            Type::Slice(of) => self.list(&of.elem, value, &wrong),
            Type::Tuple(of) if of.elems.is_empty() && value.is_null() => Ok(()),
            Type::Tuple(of) if of.elems.is_empty() => wrong("null"),
            Type::Tuple(of) => self.tuple(of.elems.iter().collect(), value, &wrong),
            Type::Path(named) => self.named(named, value, &wrong),
            _ => Ok(()),
        }
    }

    fn named(&self, named: &TypePath, value: &Value, wrong: &dyn Fn(&str) -> Fit) -> Fit {
        let Some(last) = named.path.segments.last() else {
            return Ok(());
        };
        let inner = |index| generic(&last.arguments, index);
        let holds = |index, held| inner(index).map_or(Ok(()), |kind| self.fit(kind, held));
        let require = |is_right: bool, form: &str| if is_right { Ok(()) } else { wrong(form) };
        let whole = |least: i128, most: i128| {
            let number = value.as_number().and_then(|number| number.as_i128());
            let is_right = number.is_some_and(|number| (least..=most).contains(&number));
            require(is_right, &format!("a whole number from {least} to {most}"))
        };
        for item in &self.own {
            match item {
                Item::Struct(own) if own.ident == last.ident => {
                    return self.object(&own.fields, value, wrong);
                }
                Item::Enum(own) if own.ident == last.ident => {
                    return self.variant(&own.variants, value, wrong);
                }
                _ => {}
            }
        }
        match last.ident.to_string().as_str() {
            "bool" => require(value.is_boolean(), "true or false"),
            "u16" => whole(0, u16::MAX.into()),
            "u32" => whole(0, u32::MAX.into()),
            "u64" | "usize" => whole(0, u64::MAX.into()),
            "i32" => whole(i32::MIN.into(), i32::MAX.into()),
            "i64" => whole(i64::MIN.into(), i64::MAX.into()),
            // A returned 2.0 is not equal to the JSON `2`, and a returned NaN is `null`.
            "f64" if self.is_result => require(
                value.is_f64() || value.is_null(),
                "a number with a decimal point, such as 2.0",
            ),
            "f64" => require(value.is_number(), "a number"),
            "str" | "String" | "char" => require(self.is_text(value), "a text in double quotes"),
            "Box" => holds(0, value),
            "Vec" | "BTreeSet" => inner(0).map_or(Ok(()), |item| self.list(item, value, wrong)),
            "BTreeMap" | "HashMap" => match value.as_object() {
                Some(fields) => fields.values().try_for_each(|field| holds(1, field)),
                None => wrong("an object"),
            },
            "Option" => match self.tagged(value, "Some") {
                Some(held) => holds(0, held),
                None => require(value.is_null(), r#"null for `None`, or as {"Some": …}"#),
            },
            "Result" => match (self.tagged(value, "Ok"), self.tagged(value, "Err")) {
                (Some(held), _) => holds(0, held),
                (_, Some(held)) => holds(1, held),
                _ => wrong(r#"{"Ok": …} or {"Err": …}"#),
            },
            _ => Ok(()),
        }
    }

    fn is_text(&self, value: &Value) -> bool {
        value.is_string() || self.is_result && Matcher::parse(value).is_some()
    }

    /// Returns what `{tag: …}` holds.
    fn tagged<'a>(&self, value: &'a Value, tag: &str) -> Option<&'a Value> {
        let fields = value.as_object()?;
        fields.get(tag).filter(|_| self.allows(fields.len(), 1))
    }

    fn allows(&self, given: usize, needed: usize) -> bool {
        given == needed || given > needed && !self.is_result
    }

    fn list(&self, item: &Type, value: &Value, wrong: &dyn Fn(&str) -> Fit) -> Fit {
        match (source_of(item) == "u8", value.as_array()) {
            (true, _) if self.is_text(value) => Ok(()),
            (true, _) => wrong("a text with one character for each byte"),
            (false, Some(items)) => items.iter().try_for_each(|own| self.fit(item, own)),
            (false, None) => wrong("an array"),
        }
    }

    fn tuple(&self, kinds: Vec<&Type>, value: &Value, wrong: &dyn Fn(&str) -> Fit) -> Fit {
        match value.as_array() {
            Some(items) if self.allows(items.len(), kinds.len()) => {
                let mut typed = kinds.into_iter().zip(items);
                typed.try_for_each(|(kind, item)| self.fit(kind, item))
            }
            _ => wrong(&format!("an array of {} items", kinds.len())),
        }
    }

    fn object(&self, fields: &Fields, value: &Value, wrong: &dyn Fn(&str) -> Fit) -> Fit {
        let key = |(index, field): (usize, &syn::Field)| match &field.ident {
            Some(name) => name.to_string().replace("r#", ""),
            None => index.to_string(),
        };
        let keys: Vec<String> = fields.iter().enumerate().map(key).collect();
        let is_whole = value.as_object().is_some_and(|given| {
            given.len() == keys.len() && keys.iter().all(|key| given.contains_key(key))
        });
        if self.is_result && !is_whole {
            return wrong(&format!("an object with exactly the keys {keys:?}"));
        }
        let mut typed = fields.iter().zip(&keys);
        typed.try_for_each(|(field, key)| {
            let fit = self.fit(&field.ty, &value[key]);
            fit.map_err(|advice| format!("{advice}, under the key \"{key}\""))
        })
    }

    fn variant(
        &self,
        variants: &Punctuated<syn::Variant, syn::Token![,]>,
        value: &Value,
        wrong: &dyn Fn(&str) -> Fit,
    ) -> Fit {
        let mut forms = Vec::new();
        for syn::Variant { ident, fields, .. } in variants {
            let name = ident.to_string();
            let kinds: Vec<&Type> = fields.iter().map(|field| &field.ty).collect();
            let is_bare = *value == name && (kinds.is_empty() || !self.is_result);
            if is_bare || kinds.is_empty() && !value.is_string() && self.is_text(value) {
                return Ok(());
            }
            let part = |form: &str| wrong(&format!("{{\"{name}\": …}} with {form} in it"));
            match (self.tagged(value, &name), fields, &kinds[..]) {
                (Some(held), Fields::Named(_), _) => return self.object(fields, held, &part),
                (Some(held), _, [only]) => return self.fit(only, held),
                (Some(held), _, [_, ..]) => return self.tuple(kinds, held, &part),
                (Some(_), ..) if !self.is_result => return Ok(()),
                (.., []) => forms.push(format!("\"{name}\"")),
                _ => forms.push(format!("{{\"{name}\": …}}")),
            }
        }
        wrong(&forms.join(" or "))
    }
}

fn source_of(kind: &Type) -> String {
    kind.span().source_text().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str = "pub struct Page { pub r#type: String, pub next: Option<u32> }
pub enum Next { Stop, Ask { page: Page }, Wait(u32), Both(u32, bool) }";

    fn fit(kind: &str, json: &str, is_result: bool) -> Fit {
        let target = Target::parse(&format!("fn f() -> {kind}")).unwrap();
        let types = Types::of(&target.with_types_from(OWN.as_bytes()), is_result);
        types.require(kind, &json.parse().unwrap())
    }

    #[test]
    fn a_result_that_no_function_can_return_is_refused_with_how_to_write_it() {
        let any = r#"{"$contains": ""}"#;
        let option = r#"as null for `None`, or as {"Some": …}"#;
        for (kind, right, slip, advice) in [
            ("Option<u32>", r#"{"Some": 600}"#, "600", option),
            ("Option<u32>", "null", r#"{"some": 100}"#, option),
            ("Option<u32>", "null", r#""None""#, option),
            ("Option<u16>", "null", r#"{"Some": 70000}"#, "0 to 65535"),
            (
                "Result<(), String>",
                r#"{"Ok": null}"#,
                any,
                r#"{"Err": …}"#,
            ),
            ("Result<(), u32>", r#"{"Err": 1}"#, r#"{"Ok": []}"#, "null"),
            ("(i32, bool)", "[-1, true]", "[1, true, 2]", "of 2 items"),
            ("&'static str", any, "7", "double quotes"),
            ("u64", "7", any, "whole number"),
            ("f64", "2.0", "2", "decimal point"),
            ("Vec<u8>", r#""ab""#, "[97]", "for each byte"),
            ("Vec<Value>", "[7, {}]", r#""ab""#, "an array"),
            ("HashMap<u32, bool>", "{}", r#"{"1": 1}"#, "true or false"),
            ("Next", r#""Stop""#, r#""Wait""#, r#""Stop" or {"Ask": …}"#),
            (
                "Next",
                r#"{"Both": [1, true]}"#,
                r#"{"Both": 1}"#,
                "2 items",
            ),
            (
                "Next",
                r#"{"Ask": {"page": {"type": {"$prose": ""}, "next": null}}}"#,
                r#"{"Ask": {"page": {"type": ""}}}"#,
                r#"the keys ["type", "next"]"#,
            ),
        ] {
            assert_eq!(fit(kind, right, true), Ok(()), "{right}");
            let refusal = fit(kind, slip, true).expect_err(slip);
            assert!(refusal.contains(advice), "{refusal}");
        }
    }

    #[test]
    fn an_argument_may_be_whatever_the_harness_reads() {
        for (kind, json) in [("&Page", r#"{"type": "", "spare": 1}"#), ("f64", "2")] {
            assert_eq!(fit(kind, json, false), Ok(()));
        }
        assert!(fit("&str", r#"{"$contains": ""}"#, false).is_err());
    }
}
