//! The two macros that give a struct or an enum its JSON, and the functions that they call.

pub use serde_json::Value;

/// Gives a struct its JSON: an object with a key for each field.
///
/// ```
/// struct Page { tools: Vec<String>, cursor: Option<String> }
/// mcp_lab::json_struct!(Page { tools, cursor });
///
/// use mcp_lab::values::ToJson;
/// let page = Page { tools: vec!["a".into()], cursor: None };
/// assert_eq!(page.to_json().to_string(), r#"{"cursor":null,"tools":["a"]}"#);
/// ```
#[macro_export]
macro_rules! json_struct {
    ($type:ty { $($field:tt),* $(,)? }) => {
        impl $crate::values::ToJson for $type {
            fn to_json(&self) -> $crate::values::derive::Value {
                $crate::values::derive::object(::std::vec![
                    $((stringify!($field), $crate::values::ToJson::to_json(&self.$field))),*
                ])
            }
        }

        impl<'a> $crate::values::FromJson<'a> for $type {
            fn from_json(json: &'a $crate::values::derive::Value) -> ::std::option::Option<Self> {
                json.as_object()?;
                ::std::option::Option::Some(Self {$(
                    $field: $crate::values::FromJson::from_json(
                        $crate::values::derive::field(json, stringify!($field)),
                    )?
                ),*})
            }
        }
    };
}

/// Gives an enum its JSON: a plain variant is its name, and any other is `{"Name": fields}`.
///
/// ```
/// enum Event { Tick, Reply(u64), Sent { id: u64 } }
/// mcp_lab::json_enum!(Event { Tick, Reply(id), Sent { id } });
///
/// use mcp_lab::values::ToJson;
/// let events = vec![Event::Tick, Event::Reply(3), Event::Sent { id: 4 }];
/// assert_eq!(events.to_json().to_string(), r#"["Tick",{"Reply":3},{"Sent":{"id":4}}]"#);
/// ```
#[macro_export]
macro_rules! json_enum {
    ($type:ty {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* $(,)? })?),* $(,)?
    }) => {
        impl $crate::values::ToJson for $type {
            fn to_json(&self) -> $crate::values::derive::Value {
                #[allow(unused_imports)]
                use $crate::values::{ToJson, derive};
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        derive::variant(stringify!($variant), ::std::vec![
                            $($(ToJson::to_json($item)),*)?
                            $(derive::object(::std::vec![
                                $((stringify!($field), ToJson::to_json($field))),*
                            ]))?
                        ])
                    }
                )*}
            }
        }

        impl<'a> $crate::values::FromJson<'a> for $type {
            #[allow(unused_imports, unused_variables)]
            fn from_json(json: &'a $crate::values::derive::Value) -> ::std::option::Option<Self> {
                use $crate::values::{FromJson, derive};
                let (tag, held) = derive::untag(json)?;
                $(if tag == stringify!($variant) {
                    $(let [$($item),*] = derive::items(held)?;)?
                    return ::std::option::Option::Some(Self::$variant
                        $(($(FromJson::from_json($item)?),*))?
                        $({$($field: FromJson::from_json(derive::field(held, stringify!($field)))?),*})?
                    );
                })*
                ::std::option::Option::None
            }
        }
    };
}

/// Builds `{tag: value}`.
pub fn tagged(tag: &str, value: Value) -> Value {
    object(vec![(tag, value)])
}

/// Builds an object. A field such as `r#type` gets the key `type`.
pub fn object(fields: Vec<(&str, Value)>) -> Value {
    let unescaped = |(key, field): (&str, Value)| (key.trim_start_matches("r#").into(), field);
    Value::Object(fields.into_iter().map(unescaped).collect())
}

/// Returns a field, or null if it is absent, so that a case file can leave out a `None`.
pub fn field<'a>(object: &'a Value, key: &str) -> &'a Value {
    &object[key.trim_start_matches("r#")]
}

/// Builds the JSON of an enum's variant from its name and the values that it holds.
pub fn variant(name: &str, mut items: Vec<Value>) -> Value {
    match items.len() {
        0 => name.into(),
        1 => tagged(name, items.remove(0)),
        _ => tagged(name, items.into()),
    }
}

/// Splits the JSON of an enum's variant into its name and what it holds.
pub fn untag(variant: &Value) -> Option<(&str, &Value)> {
    match variant {
        Value::String(name) => Some((name, &Value::Null)),
        _ => variant
            .as_object()?
            .iter()
            .next()
            .map(|(name, held)| (name.as_str(), held)),
    }
}

/// Returns the `N` values that a variant holds. A single value is written as it is, and several are
/// written as a list.
pub fn items<const N: usize>(held: &Value) -> Option<[&Value; N]> {
    match N {
        1 => Some([held; N]),
        _ => Some(
            <&[Value; N]>::try_from(held.as_array()?.as_slice())
                .ok()?
                .each_ref(),
        ),
    }
}
