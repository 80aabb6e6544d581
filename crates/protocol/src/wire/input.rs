//! The round trip of `input_required`: the result in which a server asks, and the client's retry.

use super::request::MODERN;
use super::{RuleResult, is_same, reply, schema, shape};
use serde_json::Value;

/// The error code for a request that needs a capability which the client did not declare.
pub const MISSING_CAPABILITY: i64 = -32021;

/// Whether a result asks the client to send its request again.
pub fn is_required(result: &Value) -> bool {
    result["resultType"] == "input_required"
}

/// Returns the key and the request of each thing that a result asks for.
pub fn questions(result: &Value) -> impl Iterator<Item = (&String, &Value)> {
    result["inputRequests"].as_object().into_iter().flatten()
}

/// Judges an `input_required` result, for a client that declared these capabilities.
pub fn judge(result: &Value, capabilities: &Value) -> Vec<RuleResult> {
    let has_either = ["inputRequests", "requestState"]
        .iter()
        .any(|key| result.get(key).is_some());
    let fault = match has_either {
        true => shape::INPUT_REQUIRED.fault(result, "the result", MODERN),
        false => Some("it has neither".into()),
    };
    let mut results = vec![RuleResult::of("input-required", fault)];
    for (key, question) in questions(result) {
        let fault = question_fault(question, &format!("inputRequests.{key}"));
        results.push(RuleResult::of("input-requests", fault));
        let fault = undeclared(question, capabilities)
            .map(|needed| format!("it asked for {needed}, where error -32021 was due"));
        results.push(RuleResult::of("client-capabilities", fault));
    }
    results
}

fn question_fault(question: &Value, path: &str) -> Option<String> {
    let params = &question["params"];
    let shape = match question["method"].as_str() {
        Some("elicitation/create") if params["mode"] == "url" => &shape::URL_QUESTION,
        Some("elicitation/create") => &shape::FORM_QUESTION,
        _ => return shape::INPUT_REQUEST.fault(question, path, MODERN),
    };
    shape.fault(question, path, MODERN).or_else(|| {
        let is_object = |field: &Value| schema::allows_type(field, "object");
        let mut fields = params["requestedSchema"]["properties"].as_object()?.iter();
        let (name, _) = fields.find(|(_, field)| is_object(field) || is_object(&field["items"]))?;
        Some(format!(
            "the field `{name}` of {path} holds an object, and a form must be flat"
        ))
    })
}

/// Names the capability that a question needs, if the client did not declare it.
fn undeclared(question: &Value, capabilities: &Value) -> Option<String> {
    let name = match question["method"].as_str()? {
        "elicitation/create" => "elicitation",
        "sampling/createMessage" => "sampling",
        "roots/list" => "roots",
        _ => return None,
    };
    let Some(declared) = capabilities[name].as_object() else {
        return Some(name.into());
    };
    let mode = match question["params"]["mode"] == "url" {
        true => "url",
        false => "form",
    };
    // An empty `elicitation` stands for forms alone.
    let has_mode = declared.contains_key(mode) || mode == "form" && declared.is_empty();
    (name == "elicitation" && !has_mode).then(|| format!("elicitation in {mode} mode"))
}

/// A request that needs a capability which the client lacks gets error -32021, which names it.
pub fn missing_capability(reply: &Value, capability: &str) -> RuleResult {
    let error = &reply["error"];
    let fault = if error["code"] != MISSING_CAPABILITY {
        Some(format!("it gave {}", reply::describe(reply)))
    } else if !error["data"]["requiredCapabilities"][capability].is_object() {
        Some(format!(
            "the error has no object at data.requiredCapabilities.{capability}"
        ))
    } else {
        None
    };
    RuleResult::of("capability-error", fault)
}

/// Returns the `params` with which a client sends its request again, after this result.
/// `responses` has an answer for each question's key, or is null if there was no question.
pub fn retry_params(params: &Value, result: &Value, responses: Value) -> Value {
    let mut fields = params.as_object().cloned().unwrap_or_default();
    let state = result["requestState"].clone();
    for (key, value) in [("requestState", state), ("inputResponses", responses)] {
        match value {
            Value::Null => fields.remove(key),
            value => fields.insert(key.into(), value),
        };
    }
    fields.into()
}

/// A way in which a client's retry is wrong.
#[derive(Clone, Debug, PartialEq)]
pub enum RetryFault {
    SameId,
    /// The method, the name or the arguments are not those of the first request.
    OtherRequest,
    /// The result's `requestState` did not come back exactly.
    StateChanged,
    /// The retry has a `requestState`, and the result had none.
    StateInvented,
    /// The question with this key has no answer.
    Unanswered(String),
    /// The answer with this key has no valid `action`, or its `content` does not fit the form.
    BadAnswer(String),
}

/// Judges the request that a client sent after `first` had got this `input_required` result.
pub fn retry_fault(first: &Value, result: &Value, retry: &Value) -> Option<RetryFault> {
    let params = &retry["params"];
    let is_kept = |key: &&str| first["params"][key] == params[key];
    if is_same(&first["id"], &retry["id"]) {
        return Some(RetryFault::SameId);
    } else if first["method"] != retry["method"]
        || !["name", "uri", "arguments"].iter().all(is_kept)
    {
        return Some(RetryFault::OtherRequest);
    }
    match (result.get("requestState"), params.get("requestState")) {
        (None, Some(_)) => return Some(RetryFault::StateInvented),
        (given, echoed) if given != echoed => return Some(RetryFault::StateChanged),
        _ => {}
    }
    questions(result).find_map(|(key, question)| match params["inputResponses"].get(key) {
        None => Some(RetryFault::Unanswered(key.clone())),
        Some(answer) if is_valid_answer(question, answer) => None,
        Some(_) => Some(RetryFault::BadAnswer(key.clone())),
    })
}

fn is_valid_answer(question: &Value, answer: &Value) -> bool {
    if question["method"] != "elicitation/create" {
        return answer.is_object();
    }
    match (
        answer["action"].as_str(),
        question["params"].get("requestedSchema"),
    ) {
        (Some("accept"), Some(form)) => {
            let nothing = Value::Object(Default::default());
            schema::broken_keyword(form, answer.get("content").unwrap_or(&nothing)).is_none()
        }
        (action, _) => matches!(action, Some("accept" | "decline" | "cancel")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn asking(params: Value) -> Value {
        let question = json!({"method": "elicitation/create", "params": params});
        json!({"resultType": "input_required", "inputRequests": {"q": question}, "requestState": "s"})
    }

    fn form(field: Value) -> Value {
        let schema = json!({"type": "object", "properties": {"a": field}, "required": ["a"]});
        asking(json!({"message": "Sure?", "requestedSchema": schema}))
    }

    #[test]
    fn a_question_is_well_formed_and_of_a_declared_mode() {
        let link = asking(json!({"mode": "url", "message": "Go", "url": "https://a.example"}));
        let flag = form(json!({"type": "boolean"}));
        let nested = form(json!({"type": "array", "items": {"type": "object"}}));
        for (result, elicitation, broken) in [
            (&flag, json!({}), vec![]),
            (&flag, json!({"url": {}}), vec!["client-capabilities"]),
            (&flag, Value::Null, vec!["client-capabilities"]),
            (&link, json!({"url": {}}), vec![]),
            (&link, json!({}), vec!["client-capabilities"]),
            (&nested, json!({"form": {}}), vec!["input-requests"]),
            (&asking(json!({})), json!({}), vec!["input-requests"]),
            (
                &json!({"requestState": 7}),
                json!({}),
                vec!["input-required"],
            ),
        ] {
            let results = judge(result, &json!({"elicitation": elicitation}));
            let faults = results.iter().filter(|judged| !judged.holds());
            let rules: Vec<_> = faults.map(|judged| judged.rule).collect();
            assert_eq!(rules, broken, "{result} {elicitation}");
        }
    }

    #[test]
    fn each_fault_of_a_retry_is_told_apart() {
        use RetryFault::*;
        let first = json!({"id": 1, "method": "tools/call", "params": {"name": "wipe"}});
        let mut result = form(json!({"type": "boolean"}));
        let answers = json!({"q": {"action": "accept", "content": {"a": true}}});
        let params = retry_params(&first["params"], &result, answers);
        let retry = json!({"id": 2, "method": "tools/call", "params": params});
        assert_eq!(retry_fault(&first, &result, &retry), None);
        let bad_answer = BadAnswer("q".into());
        for (pointer, value, fault) in [
            ("/id", json!(1), SameId),
            ("/params/name", json!("other"), OtherRequest),
            ("/params/requestState", json!("S"), StateChanged),
            ("/params/inputResponses", json!({}), Unanswered("q".into())),
            (
                "/params/inputResponses/q/action",
                json!("yes"),
                bad_answer.clone(),
            ),
            (
                "/params/inputResponses/q/content/a",
                json!("true"),
                bad_answer,
            ),
        ] {
            let mut wrong = retry.clone();
            *wrong.pointer_mut(pointer).unwrap() = value;
            assert_eq!(retry_fault(&first, &result, &wrong), Some(fault));
        }
        result.as_object_mut().unwrap().remove("requestState");
        assert_eq!(retry_fault(&first, &result, &retry), Some(StateInvented));
    }
}
