//! What a value of a Rust type looks like, so that the parser knows what to expect at each place.

use crate::cases::generic;
use crate::compile::Target;
use std::cell::LazyCell;
use syn::{Fields, Item, PathSegment, Type};

/// The types of `mcp_lab::prelude`, whose source the grader does not have. A test reads every
/// visible case back through these, so they can't drift from the real ones unnoticed.
const PRELUDE: &str = "
    struct Call { name: String, args: Value }
    enum ReplyError { Refused(String), Server { code: i64, message: String } }
    struct RpcError { code: i64, message: String, data: Value }
    enum Probe { Answered(Value), Failed(RpcError), Silent, Died }
    enum Era { Modern(String), Legacy }
    struct Ledger { waiting: BTreeMap<u64, u64>, abandoned: BTreeSet<u64> }
    enum LedgerEvent { Sent { id: u64, deadline: u64 }, Reply(u64), Cancel(u64), Tick }
    enum Settled { Answered(u64), TimedOut(u64), Cancelled(u64) }";

/// The ready-made handlers of `mcp_lab::values`.
const HANDLERS: [&str; 5] = ["echo", "same", "pong", "fails", "never"];

pub enum Shape {
    /// Any JSON. This also stands for a type that is not known.
    Json,
    Text,
    Bytes,
    Bool,
    /// A whole number, with the least and the greatest that the type holds.
    Whole(i128, i128),
    Fraction,
    List(Box<Shape>),
    Set(Box<Shape>),
    /// The shapes of its keys and of its values.
    Map(Box<Shape>, Box<Shape>),
    /// With no items, this is `()`.
    Tuple(Vec<Shape>),
    Struct(Vec<(String, Shape)>),
    Enum(Vec<Variant>),
    /// Its variants are `None` and `Some`. Unlike any other variant, `None` is null in JSON.
    Option(Vec<Variant>),
}

/// A variant's name, and what it holds.
pub type Variant = (String, Option<Shape>);

/// The shapes of a function's parameters, and of its result.
pub struct Signature {
    pub parameters: Vec<Shape>,
    pub result: Shape,
}

impl Signature {
    pub fn of(target: &Target) -> Signature {
        // Most signatures name no struct or enum, so these are parsed only if one does.
        let definitions = LazyCell::new(|| {
            let file = syn::parse_file(&(target.definitions() + PRELUDE));
            file.map_or(Vec::new(), |file| file.items)
        });
        let mut types = Types {
            definitions: &|| &definitions,
            inside: Vec::new(),
        };
        let mut shape =
            |kind: &String| syn::parse_str(kind).map_or(Shape::Json, |kind| types.shape(&kind));
        Signature {
            parameters: target.parameter_types.iter().map(&mut shape).collect(),
            result: shape(&target.return_type),
        }
    }
}

struct Types<'a> {
    definitions: &'a dyn Fn() -> &'a Vec<Item>,
    /// The types that are being read. A type that holds itself would otherwise never end.
    inside: Vec<String>,
}

impl Types<'_> {
    fn shape(&mut self, kind: &Type) -> Shape {
        match kind {
            Type::Reference(to) => self.shape(&to.elem),
            Type::Slice(of) => self.list(&of.elem),
            Type::Tuple(of) => Shape::Tuple(of.elems.iter().map(|item| self.shape(item)).collect()),
            Type::Path(named) => {
                let last = named.path.segments.last();
                last.and_then(|last| self.named(last))
                    .unwrap_or(Shape::Json)
            }
            // The one other type that a case can hold is a handler, which is given by its name.
            _ => Shape::Enum(HANDLERS.iter().map(|&name| (name.into(), None)).collect()),
        }
    }

    fn list(&mut self, item: &Type) -> Shape {
        match item {
            Type::Path(named) if named.path.is_ident("u8") => Shape::Bytes,
            _ => Shape::List(self.shape(item).into()),
        }
    }

    fn named(&mut self, segment: &PathSegment) -> Option<Shape> {
        let inner = |index| generic(&segment.arguments, index);
        Some(match segment.ident.to_string().as_str() {
            "Value" => Shape::Json,
            "str" | "String" | "char" => Shape::Text,
            "bool" => Shape::Bool,
            "u16" => Shape::Whole(0, u16::MAX.into()),
            "u32" => Shape::Whole(0, u32::MAX.into()),
            "u64" | "usize" => Shape::Whole(0, u64::MAX.into()),
            "i32" => Shape::Whole(i32::MIN.into(), i32::MAX.into()),
            "i64" => Shape::Whole(i64::MIN.into(), i64::MAX.into()),
            "f64" => Shape::Fraction,
            "Box" => self.shape(inner(0)?),
            "Vec" => self.list(inner(0)?),
            "BTreeSet" => Shape::Set(self.shape(inner(0)?).into()),
            "BTreeMap" | "HashMap" => {
                Shape::Map(self.shape(inner(0)?).into(), self.shape(inner(1)?).into())
            }
            "Option" => Shape::Option(vec![
                ("None".into(), None),
                ("Some".into(), Some(self.shape(inner(0)?))),
            ]),
            "Result" => Shape::Enum(vec![
                ("Ok".into(), Some(self.shape(inner(0)?))),
                ("Err".into(), Some(self.shape(inner(1)?))),
            ]),
            name if self.inside.iter().any(|outer| outer == name) => Shape::Json,
            name => {
                self.inside.push(name.into());
                let shape = self.defined(name);
                self.inside.pop();
                shape?
            }
        })
    }

    fn defined(&mut self, name: &str) -> Option<Shape> {
        (self.definitions)().iter().find_map(|item| match item {
            Item::Struct(own) if own.ident == name => Some(self.fields(&own.fields)),
            Item::Enum(own) if own.ident == name => {
                let variants = own.variants.iter().map(|variant| self.variant(variant));
                Some(Shape::Enum(variants.collect()))
            }
            _ => None,
        })
    }

    fn fields(&mut self, fields: &Fields) -> Shape {
        let fields = fields.iter().enumerate().map(|(index, field)| {
            let name = field.ident.as_ref().map(ToString::to_string);
            let name = name.unwrap_or(index.to_string()).replace("r#", "");
            (name, self.shape(&field.ty))
        });
        Shape::Struct(fields.collect())
    }

    fn variant(&mut self, variant: &syn::Variant) -> Variant {
        let held = match &variant.fields {
            Fields::Unit => None,
            Fields::Named(_) => Some(self.fields(&variant.fields)),
            Fields::Unnamed(fields) => {
                let items = fields.unnamed.iter().map(|field| self.shape(&field.ty));
                let mut items: Vec<Shape> = items.collect();
                match items.len() {
                    0 | 1 => items.pop(),
                    _ => Some(Shape::Tuple(items)),
                }
            }
        };
        (variant.ident.to_string(), held)
    }
}
