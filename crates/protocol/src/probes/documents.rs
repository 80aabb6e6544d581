//! Reads a resource and gets a prompt, which changes nothing.

use super::calls::fetch;
use super::expect::{NO_SUCH_NAME, NO_SUCH_URI, require_code};
use super::lists::{LISTS, TEMPLATES, walk};
use crate::link::Step;
use crate::session::Session;
use crate::shape;
use serde_json::{Map, Value, json};

const SAMPLES: usize = 2;

pub fn resources(session: &mut Session) -> Step {
    let listing = walk(session, &LISTS[2], |_, _| ())?;
    walk(session, &TEMPLATES, |_, _| ())?;
    let rules = ["read-shape", "unknown-resource", "unknown-resource-code"];
    session.record().skip(&rules, "it has no resources");
    let Some(listing) = listing else {
        return Ok(());
    };
    let is_small = |resource: &&Value| {
        resource["uri"].is_string() && resource["size"].as_u64() < Some(1 << 20)
    };
    let is_sound = !session.record().is_broken("resources-shape");
    for resource in listing
        .items
        .iter()
        .filter(is_small)
        .take(SAMPLES)
        .filter(|_| is_sound)
    {
        fetch(
            session,
            "resources/read",
            json!({"uri": resource["uri"]}),
            "read-shape",
            &shape::READ,
        )?;
    }
    let reply = session.ask("answered", "resources/read", json!({"uri": NO_SUCH_URI}))?;
    if reply["result"]["contents"].get(0).is_some() {
        session
            .record()
            .skip(&rules[1..], "it has contents for any URI");
    } else {
        // The retired code has a rule of its own.
        if reply["error"]["code"] != -32002 {
            require_code(session, "unknown-resource", &reply, -32602);
        }
        require_code(session, "unknown-resource-code", &reply, -32002);
    }
    Ok(())
}

pub fn prompts(session: &mut Session) -> Step {
    let listing = walk(session, &LISTS[1], |_, _| ())?;
    let rules = [
        "prompt-shape",
        "unknown-prompt",
        "prompt-arguments",
        "completion-shape",
    ];
    session.record().skip(&rules, "it has no such prompt");
    let Some(listing) = listing.filter(|_| !session.record().is_broken("prompts-shape")) else {
        return Ok(());
    };
    let required = |prompt: &Value| {
        let arguments = prompt["arguments"].as_array().into_iter().flatten();
        let names = arguments
            .filter(|argument| argument["required"] == true)
            .filter_map(|argument| argument["name"].as_str());
        Map::from_iter(names.map(|name| (name.to_string(), "1".into())))
    };
    for prompt in listing.items.iter().take(SAMPLES) {
        let params = json!({"name": prompt["name"], "arguments": required(prompt)});
        fetch(
            session,
            "prompts/get",
            params,
            "prompt-shape",
            &shape::MESSAGES,
        )?;
    }
    let reply = session.ask("answered", "prompts/get", json!({"name": NO_SUCH_NAME}))?;
    require_code(session, "unknown-prompt", &reply, -32602);
    let Some(prompt) = listing
        .items
        .iter()
        .find(|prompt| !required(prompt).is_empty())
    else {
        return Ok(());
    };
    let reply = session.ask(
        "answered",
        "prompts/get",
        json!({"name": prompt["name"], "arguments": {}}),
    )?;
    require_code(session, "prompt-arguments", &reply, -32602);
    session
        .record()
        .skip(&["completion-shape"], "it has no completions");
    if session.declares("completions") {
        let params = json!({"ref": {"type": "ref/prompt", "name": prompt["name"]}, "argument": {"name": prompt["arguments"][0]["name"], "value": ""}});
        if let Some(result) = fetch(
            session,
            "completion/complete",
            params,
            "completion-shape",
            &shape::COMPLETION,
        )? {
            session.record().require(
                "completion-shape",
                result["completion"]["values"].get(100).is_none(),
                "it gave more",
            );
        }
    }
    Ok(())
}
