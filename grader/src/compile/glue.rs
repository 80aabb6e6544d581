//! The few lines of Rust that connect a learner's function to the harness.

use anyhow::{Context, Result};
use syn::spanned::Spanned;

/// A function that the grader wants to call, with the signature that its contract gives it.
#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub signature: String,
    pub parameter_types: Vec<String>,
    pub return_type: String,
}

impl Target {
    pub fn parse(signature: &str) -> Result<Target> {
        let parsed: syn::Signature = syn::parse_str(signature)
            .with_context(|| format!("`{signature}` in course.toml is not a signature"))?;
        let text = |kind: &syn::Type| kind.span().source_text().unwrap_or_default();
        let parameters = parsed.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(parameter) => Some(text(&parameter.ty)),
            syn::FnArg::Receiver(_) => None,
        });
        Ok(Target {
            name: parsed.ident.to_string(),
            signature: signature.into(),
            parameter_types: parameters.collect(),
            return_type: match &parsed.output {
                syn::ReturnType::Type(_, kind) => text(kind),
                syn::ReturnType::Default => "()".into(),
            },
        })
    }

    /// One line, so that the line of a compiler's error says which function it is about.
    fn entry(&self) -> String {
        let (mut reads, mut passed) = (String::new(), Vec::new());
        for (index, kind) in self.parameter_types.iter().enumerate() {
            let (owned, borrow) = match kind.strip_prefix('&') {
                Some(slice) if slice.starts_with('[') => {
                    (format!("Vec<{}>", &slice[1..slice.len() - 1]), "&*")
                }
                Some("str") | None => (kind.clone(), ""),
                Some(inner) => (inner.into(), "&"),
            };
            reads +=
                &format!("let a{index}: {owned} = FromJson::from_json(given.get({index})?)?; ");
            passed.push(format!("{borrow}a{index}"));
        }
        let Target {
            name, return_type, ..
        } = self;
        let passed = passed.join(", ");
        format!(
            "(\"{name}\", |given| {{ {reads}let returned: {return_type} = crate::{name}({passed}); \
             Some(returned.to_json()) }}),"
        )
    }
}

pub const FILE: &str = "glue.rs";

/// Follows the learner's code in the crate's root, which lets the glue call private functions.
pub const MAIN: &str = "\n#[path = \"glue.rs\"] mod __glue; fn main() { __glue::serve() }\n";

/// A root that declares a whole file as `learner_file::module!` does in the real program.
pub fn root_for(module: &str, file: &str) -> String {
    format!("#[allow(unused)] #[path = \"{file}\"] mod r#{module}; use self::r#{module}::*;{MAIN}")
}

/// The entry of `targets[n]` is on line `n + FIRST_ENTRY_LINE`.
pub const FIRST_ENTRY_LINE: usize = 2;

pub fn module(targets: &[&Target]) -> String {
    let entries: Vec<String> = targets.iter().map(|target| target.entry()).collect();
    format!(
        "use ::__harness::{{FromJson, ToJson}}; use ::mcp_lab::prelude::*; \
         pub fn serve() {{ ::__harness::serve(&[\n{}\n]) }}\n",
        entries.join("\n")
    )
}
