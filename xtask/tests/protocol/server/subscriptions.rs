//! Subscriptions, and a list of tools that a call can change.

use crate::is;
use serde_json::{Value, json};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// The id and the filter of each subscription that has been opened.
static OPENED: Mutex<Vec<(Value, Value)>> = Mutex::new(Vec::new());
static HAS_CHANGED: AtomicBool = AtomicBool::new(false);

fn meta(id: &Value) -> Value {
    json!({"io.modelcontextprotocol/subscriptionId": id})
}

fn notice(kind: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": format!("notifications/{kind}"), "params": params})
}

pub fn is_any_open() -> bool {
    !OPENED.lock().unwrap().is_empty()
}

pub fn has_tools_changed() -> bool {
    HAS_CHANGED.load(SeqCst)
}

pub fn open(id: &Value, filter: &Value) -> Vec<Value> {
    OPENED.lock().unwrap().push((id.clone(), filter.clone()));
    let meta = match is("subscription-acknowledged") {
        true => json!({}),
        false => meta(id),
    };
    let mut agreed = filter.clone();
    agreed["promptsListChanged"] = is("subscription-filter").into();
    let acknowledgement = json!({"_meta": meta, "notifications": agreed});
    let mut messages = vec![notice("subscriptions/acknowledged", acknowledgement)];
    let closing = |meta| json!({"jsonrpc": "2.0", "id": id, "result": {"resultType": "complete", "_meta": meta}});
    if is("announces") {
        messages.push(notice("tools/list_changed", json!({"_meta": meta})));
        messages.push(notice("cancelled", json!({"requestId": id})));
    } else if is("announces-too-much") {
        messages.push(notice(
            "resources/updated",
            json!({"_meta": meta, "uri": "test://a"}),
        ));
    } else if is("subscription-closed") {
        messages.push(closing(json!({})));
    } else if is("ends-subscriptions") {
        messages.push(closing(meta));
    }
    messages
}

/// Changes the list of tools, if this server is one that does, and returns the news of that.
pub fn after_call() -> Vec<Value> {
    let changes = ["changes-tools", "changes-announced", "announces-to-all"]
        .into_iter()
        .any(is);
    if !changes || HAS_CHANGED.swap(true, SeqCst) || is("changes-announced") {
        return Vec::new();
    }
    let opened = OPENED.lock().unwrap();
    opened
        .iter()
        .filter(|(_, filter)| filter["toolsListChanged"] == true || is("announces-to-all"))
        .map(|(id, _)| notice("tools/list_changed", json!({"_meta": meta(id)})))
        .collect()
}
