//! What a server sends for a subscription. In each rule, `listen` is the whole
//! `subscriptions/listen` request.

use super::request::SUBSCRIPTION_KEY;
use super::{RuleResult, is_same};
use serde_json::Value;

pub const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

/// Whether a notification has this subscription's id.
pub fn is_about(listen: &Value, message: &Value) -> bool {
    is_same(&message["params"]["_meta"][SUBSCRIPTION_KEY], &listen["id"])
}

/// A subscription begins with an acknowledgement that has its id.
pub fn acknowledgement(listen: &Value, first: &Value) -> RuleResult {
    let holds = first["method"] == ACKNOWLEDGED && is_about(listen, first);
    RuleResult::new("subscription-acknowledged", holds, || {
        "this came first".into()
    })
}

/// An acknowledgement agrees to nothing that was not asked for.
pub fn acknowledged_filter(listen: &Value, acknowledgement: &Value) -> RuleResult {
    let asked = &listen["params"]["notifications"];
    let is_extra = |kind: &str, agreed: &Value| match agreed.as_array() {
        Some(uris) => {
            let is_asked = |uri| asked[kind].as_array().is_some_and(|own| own.contains(uri));
            !uris.iter().all(is_asked)
        }
        None => *agreed == true && asked[kind] != true,
    };
    let agreed = acknowledgement["params"]["notifications"].as_object();
    let mut kinds = agreed.into_iter().flatten();
    let extra = kinds.find(|(kind, agreed)| is_extra(kind, agreed));
    let fault = extra.map(|(kind, _)| format!("it agrees to {kind}, which was not asked for"));
    RuleResult::of("subscription-filter", fault)
}

/// News of a change has the subscription's id, and is of a kind that the subscription asked for.
pub fn notification(listen: &Value, message: &Value) -> RuleResult {
    let method = message["method"].as_str().unwrap_or_default();
    let asked = &listen["params"]["notifications"];
    let is_wanted = match method.strip_prefix("notifications/") {
        Some("tools/list_changed") => asked["toolsListChanged"] == true,
        Some("prompts/list_changed") => asked["promptsListChanged"] == true,
        Some("resources/list_changed") => asked["resourcesListChanged"] == true,
        // The URI is not compared, because it may be that of a part of the resource.
        Some("resources/updated") => asked["resourceSubscriptions"].get(0).is_some(),
        _ => false,
    };
    let fault = if listen.is_null() || !is_about(listen, message) {
        Some(format!("{method} has the id of no subscription"))
    } else {
        (!is_wanted).then(|| format!("the subscription did not ask for {method}"))
    };
    RuleResult::of("notifications-asked", fault)
}

/// The result with which a server ends a subscription has that subscription's id in its `_meta`.
pub fn closing(listen: &Value, reply: &Value) -> RuleResult {
    let id = &reply["result"]["_meta"][SUBSCRIPTION_KEY];
    RuleResult::new("subscription-closed", is_same(id, &listen["id"]), || {
        format!("its subscriptionId is {id}").replace("is null", "is missing")
    })
}
