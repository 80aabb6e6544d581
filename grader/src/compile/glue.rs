//! Generates the glue: the few lines of Rust that turn a case's JSON into a call of the learner's
//! function, and its result back into JSON.

use super::own_types::{self, OwnType};
use crate::text::words;
use anyhow::{Context, Result, bail};
use syn::spanned::Spanned;

/// Common types that a case cannot hold, each with advice on what to use in its place.
const UNKNOWN_TYPES: [(&[&str], &str); 3] = [
    (
        &["u8", "i8", "i16", "isize", "u128", "i128", "f32"],
        "Use u16, u32, u64, usize, i32, i64 or f64",
    ),
    (
        &["HashSet", "VecDeque", "LinkedList", "BinaryHeap"],
        "Use Vec or BTreeSet",
    ),
    (
        &["dyn", "impl", "async"],
        "Take and return plain values of named types",
    ),
];

/// A function that the grader wants to call, with the signature that its contract gives it.
#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub signature: String,
    pub parameter_types: Vec<String>,
    pub return_type: String,
    pub(super) own_types: Vec<OwnType>,
}

impl AsRef<str> for Target {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

impl Target {
    pub fn parse(signature: &str) -> Result<Target> {
        let parsed: syn::Signature = syn::parse_str(signature)
            .with_context(|| format!("`{signature}` is not a signature"))?;
        let text = |kind: &syn::Type| kind.span().source_text().unwrap_or_default();
        let parameters = parsed.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(parameter) => Some(text(&parameter.ty)),
            syn::FnArg::Receiver(_) => None,
        });
        Ok(Target {
            name: parsed.ident.to_string(),
            signature: signature.into(),
            own_types: Vec::new(),
            parameter_types: parameters.collect(),
            return_type: match &parsed.output {
                syn::ReturnType::Type(_, kind) => text(kind),
                syn::ReturnType::Default => "()".into(),
            },
        })
    }

    /// Adds the structs and enums that the signature needs, from the lesson's `source`.
    pub fn with_types_from(mut self, source: &[u8]) -> Target {
        self.own_types = own_types::used_by(&self.signature, source);
        self
    }

    /// Fails if the signature has a type that a case cannot hold. That is the author's mistake, and
    /// would otherwise be reported as the learner's.
    pub fn require_known_types(&self) -> Result<()> {
        let code = format!("{}\n{}", self.signature, self.definitions());
        let lines = code.lines().flat_map(|line| line.split("//").next());
        let code = lines.collect::<Vec<_>>().join("\n");
        let code = code.replace("Vec<u8>", "").replace("[u8]", "");
        for (kinds, instead) in UNKNOWN_TYPES {
            if let Some(kind) = words(&code).find(|word| kinds.contains(word)) {
                bail!(
                    "`{}` uses `{kind}`, which a case can't hold. {instead}",
                    self.name
                );
            }
        }
        Ok(())
    }

    /// The source of the structs and enums that the exercise defines.
    pub fn definitions(&self) -> String {
        self.own_types
            .iter()
            .map(|own| format!("{}\n", own.definition))
            .collect()
    }

    pub(crate) fn defines(&self, type_name: &str) -> bool {
        self.own_types.iter().any(|own| own.name == type_name)
    }

    /// A function called `NAME_ending`, which takes the same arguments as this one.
    pub fn sibling(&self, ending: &str, return_type: &str) -> Target {
        let name = format!("{}_{ending}", self.name);
        let parameters = self.parameter_types.join(", ");
        let sibling = Target {
            signature: format!("fn {name}({parameters}) -> {return_type}"),
            name,
            return_type: return_type.into(),
            ..self.clone()
        };
        // This drops any type that only the original function's result needed.
        sibling.with_types_from(self.definitions().as_bytes())
    }

    /// The glue for this function. It is one line, so an error's line number identifies the function.
    /// `converted` lists the types whose JSON conversions an earlier entry has already written.
    fn entry(&self, converted: &mut Vec<String>) -> String {
        let mut reads = String::new();
        let mut passed = Vec::new();
        for OwnType { name, glue, .. } in &self.own_types {
            reads += &format!("use crate::{name}; ");
            if !converted.contains(name) {
                converted.push(name.clone());
                reads += glue;
            }
        }
        for (index, kind) in self.parameter_types.iter().enumerate() {
            let (reader, borrow) = match kind.strip_prefix('&') {
                Some("Value") => ("value_argument".into(), ""),
                Some("[Value]") => ("list_argument".into(), ""),
                Some(slice) if slice.starts_with('[') => {
                    let item = &slice[1..slice.len() - 1];
                    (format!("argument::<Vec<{item}>>"), "&*")
                }
                Some("str") | None => (format!("argument::<{kind}>"), ""),
                Some(inner) => (format!("argument::<{inner}>"), "&"),
            };
            reads +=
                &format!("let Some(a{index}) = {reader}(given, {index}) else {{ return None }}; ");
            passed.push(format!("{borrow}a{index}"));
        }
        let Target {
            name, return_type, ..
        } = self;
        let passed = passed.join(", ");
        // A named function compiles faster than a closure.
        format!(
            "(\"{name}\", {{ fn call(given: &[Value]) -> Option<Value> {{ \
             {reads}returned::<{return_type}>(crate::{name}({passed})) }} call as __Entry }}),"
        )
    }
}

pub const FILE: &str = "glue.rs";

/// The end of the crate's root. The glue is a child module, so it can call private functions.
pub const MAIN: &str = "\n#[path = \"glue.rs\"] mod __glue; fn main() { __glue::serve() }\n";

/// A root that declares a whole file as `learner_file::module!` does in the real program.
pub fn root_for(module: &str, file: &str) -> String {
    format!("#[allow(unused)] #[path = \"{file}\"] mod r#{module}; use self::r#{module}::*;{MAIN}")
}

/// The entry of `targets[n]` is on line `n + FIRST_ENTRY_LINE`.
pub const FIRST_ENTRY_LINE: usize = 2;

pub fn module(targets: &[&Target]) -> String {
    let mut converted = Vec::new();
    let entries: Vec<_> = targets
        .iter()
        .map(|target| target.entry(&mut converted))
        .collect();
    format!(
        "use ::__harness::{{Entry as __Entry, argument, list_argument, returned, value_argument}}; \
         use ::mcp_lab::prelude::*; \
         pub fn serve() {{ ::__harness::serve(&[\n{}\n]) }}\n",
        entries.join("\n")
    )
}
