//! Your half of `personal-memory`. The page is `notebooks/memory.md`.
//!
//! An *entry* is one stored memory:
//! `{"id": "m0", "text": "Ana drinks oolong.", "kind": "semantic", "importance": 5}`.
//!
//! A *character* is a Rust `char`, which is also what JSON Schema counts. Where a contract shows
//! JSON, return just those keys.

use mcp_lab::prelude::*;

const KINDS: [&str; 3] = ["episodic", "semantic", "procedural"];

// ---------- Milestone 1: say what the server offers ----------

/// Picks `"tool"`, `"resource"` or `"prompt"` for each of these proposed features.
///
/// - `"forget"`: you say "that's out of date". The model works out which memory you mean, and
///   deletes it.
/// - `"profile"`: a page of facts about you, which the app attaches to every new chat.
/// - `"weekly_review"`: you pick it from a menu on Fridays, and it opens the chat with your usual
///   three questions.
/// - `"count"`: part-way through an answer, the model wants to know how many memories mention a
///   word of its choosing. Nothing is changed.
/// - `"timeline"`: the app lists the months in a side panel and loads the one that you click. The
///   server computes each month's text afresh.
/// - `"remember_meeting"`: you type a slash command and a name, and get a ready-worded request
///   that asks the model to save what was agreed.
/// - `"related"`: after reading one memory, the model may decide to fetch those that resemble it.
/// - `"export"`: the app's backup job fetches the whole store as one document, from a fixed address.
/// - `"quiz_me"`: you choose it and a topic, and the chat starts with instructions to test you.
///
/// You will not be given any other name. The server does not call this function.
pub fn primitive_for(capability: &str) -> &'static str {
    todo!()
}

/// Returns the `inputSchema` of `memory_search` or `memory_save`, or `None` for any other name.
///
/// A schema has four keys: `type` (`"object"`), `properties`, `required` and
/// `additionalProperties` (`false`). Each property has a `description` in your own words. Apart
/// from that, it has only the keywords below. Keep `required` and `enum` in the order given here.
///
/// `memory_search` requires `query`.
/// - `query`: `type` string, `minLength` 1, `maxLength` 1000
/// - `k`: `type` integer, `minimum` 1, `maximum` 50, `default` 5
///
/// `memory_save` requires `text` and `kind`.
/// - `text`: `type` string, `minLength` 1, `maxLength` 4000
/// - `kind`: `type` string, and an `enum` of `KINDS`
/// - `importance`: `type` integer, `minimum` 1, `maximum` 10, `default` 5
pub fn memory_schema(tool: &str) -> Option<Value> {
    todo!()
}

// ---------- Milestone 2: trust nothing that arrives ----------

/// Checks the arguments of `memory_search` against its schema. They may be any JSON at all.
///
/// Return `{"query": …, "k": …}`. If `k` is absent, use its default. A null does not count as
/// absent. `7.0` is an integer, and you return it as `7`.
///
/// Never trim, shorten or lower a value to make it fit. Refuse it, and also refuse any argument
/// that the schema doesn't list. Your reason must contain the name of the bad argument as a
/// separate word, so that the model can try again. If several are bad, name any one. You may
/// shorten a name that is over 40 bytes long.
pub fn validate_search(arguments: &Value) -> Result<Value, String> {
    todo!()
}

/// Checks the arguments of `memory_save` against its schema, by the rules of `validate_search`.
///
/// Return `{"text": …, "kind": …, "importance": …}`, with the default for an absent `importance`.
pub fn validate_save(arguments: &Value) -> Result<Value, String> {
    todo!()
}

/// Returns the number of the entry that a URI names, such as 12 for `memory://entries/m12`.
///
/// Each entry has only one valid URI. It is `memory://entries/m`, followed by a number that fits a
/// `u64`. The number is in ASCII digits, with no sign and no needless zero in front. Refuse every
/// other URI, with any reason. Do not decode or tidy it first.
pub fn validate_uri(uri: &str) -> Result<u64, String> {
    todo!()
}

// ---------- Milestone 3: answer the calls ----------

/// Decides what `memory_save` stores, and what it answers: `(entry, result)`.
///
/// `arguments` has been through `validate_save`. `number` is the next free number, counting from 0.
/// The entry's id is `m` followed by that number. Once the entry is on disk, the server sends the
/// result, which looks like this:
/// `{"content": [{"type": "text", "text": "Saved m0."}]}`.
pub fn handle_save(arguments: &Value, number: u64) -> (Value, Value) {
    todo!()
}

/// The result of `memory_search`, given the entries that the store found, best first.
///
/// `{"content": [{"type": "text", "text": TEXT}], "structuredContent": {"matches": [ENTRY, …]}}`
///
/// TEXT is for the model. It has every match, whole and in the order given, with `\n` between
/// them: `m0 (semantic, importance 5): Ana drinks oolong.` Finding nothing is not an error: TEXT
/// is then `No memories match.`
pub fn handle_search(matches: &[Value]) -> Value {
    todo!()
}

// ---------- Milestone 4: resources and a prompt ----------

/// The result of `resources/list` for one page: `{"resources": […]}`, every entry in its order.
///
/// `{"uri": "memory://entries/m0", "name": "m0", "description": …, "mimeType": "text/plain"}`
///
/// The description is the first 60 characters of the text, with nothing added.
pub fn list_entries(entries: &[Value]) -> Value {
    todo!()
}

/// The result of `resources/read`, with the entry's text exactly as it was saved.
///
/// `{"contents": [{"uri": "memory://entries/m0", "mimeType": "text/plain", "text": …}]}`
pub fn read_entry(entry: &Value) -> Value {
    todo!()
}

/// The result of `prompts/get`: `{"messages": […]}`. `matches` has up to 50 entries, best first.
///
/// The first message asks for a reflection, in your own words, with `topic` in it unchanged:
/// `{"role": "user", "content": {"type": "text", "text": …}}`
///
/// Then comes one message for each of the five best matches, or as many as there are. RESOURCE is
/// the object inside `read_entry`'s `contents`:
/// `{"role": "user", "content": {"type": "resource", "resource": RESOURCE}}`
pub fn reflect_on(topic: &str, matches: &[Value]) -> Value {
    todo!()
}
