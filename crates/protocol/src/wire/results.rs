//! The fields that each kind of result must have.

use super::reply::is_complete;
use super::request::MODERN;
use super::shape::{self, Shape};
use super::{RuleResult, input};
use serde_json::Value;

/// A rule that says which shape a certain result has.
pub struct ShapeRule {
    /// The rule's id in `rules.md`.
    pub rule: &'static str,
    pub shape: Shape,
}

pub const INITIALIZE: ShapeRule = rule("initialize-shape", shape::INITIALIZE);
pub const DISCOVER: ShapeRule = rule("discover-shape", shape::DISCOVER);
pub const NAMES_SERVER: ShapeRule = rule("discover-names-server", shape::NAMES_SERVER);
/// For a page of any list.
pub const NEXT_CURSOR: ShapeRule = rule("cursor-text", shape::PAGE);
pub const TOOLS_LIST: ShapeRule = rule("tools-shape", shape::TOOLS);
pub const TOOLS_CALL: ShapeRule = rule("call-shape", shape::CALL);
pub const RESOURCES_LIST: ShapeRule = rule("resources-shape", shape::RESOURCES);
pub const TEMPLATES_LIST: ShapeRule = rule("templates-shape", shape::TEMPLATES);
pub const RESOURCES_READ: ShapeRule = rule("read-shape", shape::READ);
pub const PROMPTS_LIST: ShapeRule = rule("prompts-shape", shape::PROMPTS);
pub const PROMPTS_GET: ShapeRule = rule("prompt-shape", shape::MESSAGES);
pub const COMPLETION: ShapeRule = rule("completion-shape", shape::COMPLETION);
const CACHE_HINTS: ShapeRule = rule("cache-hints", shape::CACHEABLE);

const CACHEABLE_METHODS: [&str; 6] = [
    "server/discover",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
];

const fn rule(rule: &'static str, shape: Shape) -> ShapeRule {
    ShapeRule { rule, shape }
}

impl ShapeRule {
    pub fn judge(&self, result: &Value, revision: &str) -> RuleResult {
        RuleResult {
            rule: self.rule,
            fault: self.shape.fault(result, "the result", revision),
        }
    }
}

/// In the modern revision, every result has a `resultType` that its method allows.
pub fn result_type(method: &str, result: &Value) -> RuleResult {
    let kind = &result["resultType"];
    let may_ask = ["tools/call", "resources/read", "prompts/get"].contains(&method);
    let holds = is_complete(result) || input::is_required(result) && may_ask;
    RuleResult::new("result-type", holds, || {
        format!("that of {method} is {kind}").replace("is null", "is missing")
    })
}

/// In the modern revision, a result that can be cached has `ttlMs` and `cacheScope`. Returns `None`
/// for a result that cannot be cached.
pub fn cache_hints(method: &str, result: &Value) -> Option<RuleResult> {
    let is_cacheable = CACHEABLE_METHODS.contains(&method) && !input::is_required(result);
    is_cacheable.then(|| CACHE_HINTS.judge(result, MODERN))
}

/// In the modern revision, the keys of `_meta` and the names of extensions have a set form. This
/// looks at the result itself, and at each item that it lists.
pub fn meta_keys(result: &Value) -> RuleResult {
    RuleResult {
        rule: "meta-keys",
        fault: meta_key_fault(result),
    }
}

fn meta_key_fault(result: &Value) -> Option<String> {
    fn keys(object: &Value) -> impl Iterator<Item = &String> {
        object.as_object().into_iter().flat_map(|own| own.keys())
    }
    let lists = result
        .as_object()?
        .iter()
        .filter(|(key, _)| *key != "structuredContent");
    let items = lists.filter_map(|(_, list)| list.as_array()).flatten();
    let mut meta_keys = items
        .chain([result])
        .flat_map(|owner| keys(&owner["_meta"]));
    let mut extensions = keys(&result["capabilities"]["extensions"]);
    let key = meta_keys
        .find(|key| !shape::is_meta_key(key))
        .or_else(|| extensions.find(|name| !shape::is_meta_key(name) || !name.contains('/')))?;
    Some(format!("{key:?} is not of the form com.example/name"))
}
