//! Finds the structs and enums that an exercise's starter defines, and writes their JSON conversions.

use crate::source::Submission;
use crate::text::words;
use syn::{Fields, Item};

#[derive(Clone)]
pub struct OwnType {
    pub name: String,
    /// The type's source, as the starter has it.
    pub definition: String,
    /// A call of `json_struct!` or `json_enum!`.
    pub glue: String,
}

/// The types that `signature` names and `starter` defines, and those that they hold in turn.
pub fn used_by(signature: &str, starter: &[u8]) -> Vec<OwnType> {
    let text = String::from_utf8_lossy(starter);
    let after = |keyword| {
        text.split(keyword)
            .skip(1)
            .flat_map(|rest| words(rest).next())
    };
    let defined: Vec<_> = after("struct ").chain(after("enum ")).collect();
    let is_defined = |name: &&str| name.starts_with(char::is_uppercase) && defined.contains(name);
    let mut waiting: Vec<_> = words(signature).filter(is_defined).collect();
    // Most exercises have no such type, so the starter need not be parsed.
    if waiting.is_empty() {
        return Vec::new();
    }
    let starter = Submission::from_bytes("starter", starter);
    let mut found = Vec::<OwnType>::new();
    while let Some(name) = waiting.pop() {
        let item = starter
            .function(name)
            .filter(|_| found.iter().all(|own| own.name != name));
        if let Some(item) = item
            && let Some(glue) = glue(&item.code)
        {
            let code = item
                .code
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            waiting.extend(code.flat_map(words).filter(is_defined));
            found.push(OwnType {
                name: name.into(),
                definition: item.code.clone(),
                glue,
            });
        }
    }
    found
}

fn glue(definition: &str) -> Option<String> {
    let names = |fields: &Fields, unnamed: &str| {
        let name = |(index, field): (usize, &syn::Field)| {
            field
                .ident
                .as_ref()
                .map_or(format!("{unnamed}{index}"), ToString::to_string)
        };
        fields
            .iter()
            .enumerate()
            .map(name)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match syn::parse_str(definition).ok()? {
        Item::Struct(own) => {
            let name = own.ident;
            let fields = names(&own.fields, "");
            Some(format!(
                "::mcp_lab::json_struct!(crate::{name} {{ {fields} }});"
            ))
        }
        Item::Enum(own) => {
            let variants =
                own.variants
                    .iter()
                    .map(|syn::Variant { ident, fields, .. }| match fields {
                        Fields::Unit => ident.to_string(),
                        Fields::Unnamed(_) => format!("{ident}({})", names(fields, "item")),
                        Fields::Named(_) => format!("{ident} {{ {} }}", names(fields, "")),
                    });
            let variants = variants.collect::<Vec<_>>().join(", ");
            Some(format!(
                "::mcp_lab::json_enum!(crate::{} {{ {variants} }});",
                own.ident
            ))
        }
        _ => None,
    }
}
