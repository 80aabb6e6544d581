//! Reads resources and gets prompts, which changes nothing.

use super::content::{ContentReply, ContentRequest, fetch, is_server_failure, judge_kinds};
use super::expect::{MADE_UP_ARGUMENT, NO_SUCH_NAME, NO_SUCH_URI, require_code};
use super::lists::{PROMPTS, RESOURCES, TEMPLATES, read_all_pages};
use crate::outcome::ProbeResult;
use crate::session::Session;
use crate::wire::reply::describe;
use crate::wire::{errors, results};
use serde_json::{Map, Value, json};

/// How many resources are read, and how many prompts are got, in each revision.
const MAX_TRIES: usize = 20;
/// How many listed items are kept to choose those from.
const MAX_KEPT: usize = 10_000;

pub fn resources(session: &mut Session) -> ProbeResult {
    let rules = [
        "resource-readable",
        "read-shape",
        "unknown-resource",
        "unknown-resource-code",
    ];
    session.record().skip(&rules, "it has no resources");
    let mut listed = Vec::new();
    let listing = read_all_pages(session, &RESOURCES, &mut |_, resources| {
        for resource in resources.iter().take(MAX_KEPT - listed.len()) {
            let is_large = resource["size"].as_u64() >= Some(1 << 20);
            listed.extend(
                resource["uri"]
                    .as_str()
                    .map(|uri| (is_large, uri.to_string())),
            );
        }
    })?;
    read_all_pages(session, &TEMPLATES, &mut |_, _| ())?;
    if listing.is_none() {
        return Ok(());
    }
    if !session.record().is_broken("resources-shape") {
        let uris = sample(&listed);
        read_some(session, &uris)?;
        note_sampling(session, "resources", uris.len(), listed.len());
        if let Some(uri) = uris.first() {
            subscribe(session, uri)?;
        }
    }
    let reply = session.ask("answered", "resources/read", json!({"uri": NO_SUCH_URI}))?;
    if reply["result"]["contents"].get(0).is_some() {
        session
            .record()
            .skip(&rules[2..], "it has contents for any URI");
    } else {
        // The retired code has a rule of its own.
        if !errors::UNKNOWN_RESOURCE_IN_LEGACY.matches(&reply) {
            require_code(session, &errors::UNKNOWN_RESOURCE, &reply);
        }
        require_code(session, &errors::UNKNOWN_RESOURCE_IN_LEGACY, &reply);
    }
    Ok(())
}

/// In a legacy revision, a server that declares `subscribe` has the two methods for it.
fn subscribe(session: &mut Session, uri: &str) -> ProbeResult {
    if session.is_modern() || session.capabilities["resources"]["subscribe"] != true {
        return Ok(());
    }
    for method in ["resources/subscribe", "resources/unsubscribe"] {
        let reply = session.ask("answered", method, json!({"uri": uri}))?;
        let detail = format!(
            "it declares `subscribe`, and {method} gave {}",
            describe(&reply)
        );
        let is_served = !errors::UNKNOWN_METHOD.matches(&reply);
        session
            .record()
            .require("declared-served", is_served, &detail);
    }
    Ok(())
}

/// Chooses URIs from all over the list. A large resource is chosen only if every resource is large.
fn sample(listed: &[(bool, String)]) -> Vec<&str> {
    let small = listed.iter().filter(|(is_large, _)| !is_large);
    let mut uris: Vec<&str> = small.map(|(_, uri)| uri.as_str()).collect();
    if uris.is_empty() {
        uris.extend(listed.first().map(|(_, uri)| uri.as_str()));
    }
    let count = uris.len().min(MAX_TRIES);
    (0..count)
        .map(|index| uris[index * uris.len() / count])
        .collect()
}

fn note_sampling(session: &mut Session, items: &str, tried: usize, listed: usize) {
    if tried < listed {
        session
            .run
            .note(format!("only {tried} of its {items} were tried"));
    }
}

/// Reads each resource. Some may have gone since they were listed, but not all of them, and none
/// may make the server fail.
fn read_some(session: &mut Session, uris: &[&str]) -> ProbeResult {
    const RULE: &str = "resource-readable";
    let mut gone = Vec::new();
    for uri in uris {
        if session.run.is_over() {
            break;
        }
        let work = ContentRequest {
            method: "resources/read",
            params: json!({"uri": uri}),
            headers: Vec::new(),
            shape: &results::RESOURCES_READ,
        };
        match fetch(session, work)? {
            ContentReply::Result(_) | ContentReply::Faulty => session.record().judge(RULE, None),
            ContentReply::Error(reply) => {
                let detail = format!("{uri} gave {}", describe(&reply));
                if is_server_failure(&reply) {
                    session.record().fail(RULE, &detail);
                } else if matches!(reply["error"]["code"].as_i64(), Some(-32002 | -32602)) {
                    gone.push(detail);
                } else {
                    let why = format!(
                        "{detail}, which may be a refusal or a crash. Look in the server's log"
                    );
                    session.run.cannot_judge(RULE, &why);
                }
            }
            ContentReply::Unjudged(why) => {
                session.run.cannot_judge(RULE, &format!("for {uri}, {why}"))
            }
        }
    }
    if let Some(last) = gone.last().filter(|_| gone.len() == uris.len()) {
        let detail = format!("none was read, of {} tried. {last}", gone.len());
        session.record().fail(RULE, &detail);
    } else if let Some(first) = gone.first() {
        let counts = format!("{} of {} tried", gone.len(), uris.len());
        session.run.note(format!(
            "some listed resources were not found ({counts}): {first}"
        ));
    }
    Ok(())
}

struct Prompt {
    name: String,
    first_argument: Option<String>,
    /// `"1"` for each argument that it requires.
    made_up: Map<String, Value>,
}

impl Prompt {
    fn listed(prompt: &Value) -> Option<Prompt> {
        let arguments = prompt["arguments"].as_array().into_iter().flatten();
        let required = arguments.filter(|argument| argument["required"] == true);
        let names = required.filter_map(|argument| argument["name"].as_str());
        Some(Prompt {
            name: prompt["name"].as_str()?.into(),
            first_argument: prompt["arguments"][0]["name"].as_str().map(String::from),
            made_up: names
                .map(|name| (name.into(), MADE_UP_ARGUMENT.into()))
                .collect(),
        })
    }
}

pub fn prompts(session: &mut Session) -> ProbeResult {
    let rules = [
        "prompt-works",
        "prompt-shape",
        "unknown-prompt",
        "prompt-arguments",
        "completion-shape",
    ];
    session.record().skip(&rules, "it has no such prompt");
    let mut listed = Vec::new();
    let listing = read_all_pages(session, &PROMPTS, &mut |_, prompts| {
        let room = MAX_KEPT - listed.len();
        listed.extend(prompts.iter().filter_map(Prompt::listed).take(room));
    })?;
    if session.record().is_broken("prompts-shape") {
        return Ok(());
    }
    for (name, arguments) in &session.run.options.prompts {
        get_named(session, name, arguments)?;
    }
    if listing.is_none() {
        return Ok(());
    }
    get_some(session, &listed)?;
    let reply = session.ask("answered", "prompts/get", json!({"name": NO_SUCH_NAME}))?;
    require_code(session, &errors::UNKNOWN_PROMPT, &reply);
    if let Some(prompt) = listed.iter().find(|prompt| !prompt.made_up.is_empty()) {
        let params = json!({"name": prompt.name, "arguments": {}});
        let reply = session.ask("answered", "prompts/get", params)?;
        require_code(session, &errors::MISSING_PROMPT_ARGUMENT, &reply);
    }
    match listed.iter().find(|prompt| prompt.first_argument.is_some()) {
        Some(prompt) if session.record().applies("completion-shape") => complete(session, prompt),
        _ => Ok(()),
    }
}

fn get(session: &mut Session, name: &str, arguments: &Value) -> ProbeResult<ContentReply> {
    let work = ContentRequest {
        method: "prompts/get",
        params: json!({"name": name, "arguments": arguments}),
        headers: Vec::new(),
        shape: &results::PROMPTS_GET,
    };
    let outcome = fetch(session, work)?;
    if let ContentReply::Result(result) = &outcome {
        session.record().judge("prompt-works", None);
        let messages = result["messages"].as_array().into_iter().flatten();
        judge_kinds(session, messages.map(|message| &message["content"]));
    }
    Ok(outcome)
}

fn get_named(session: &mut Session, name: &str, arguments: &Value) -> ProbeResult {
    match get(session, name, arguments)? {
        ContentReply::Result(_) | ContentReply::Faulty => {}
        ContentReply::Error(reply) if reply["error"]["code"] == -32603 => {
            let detail = format!("`{name}` gave {}", describe(&reply));
            session.record().fail("prompt-works", &detail);
        }
        ContentReply::Error(reply) => {
            let why = format!(
                "`{name}` gave {}. Check what --prompt gives",
                describe(&reply)
            );
            session.run.cannot_judge("prompt-works", &why);
        }
        ContentReply::Unjudged(why) => session.run.cannot_judge("prompt-works", &why),
    }
    Ok(())
}

/// Gets the prompts that the user did not name. Those that need no arguments come first, because
/// our made-up arguments cannot be the reason if one of them fails.
fn get_some(session: &mut Session, listed: &[Prompt]) -> ProbeResult {
    const RULE: &str = "prompt-works";
    let named = &session.run.options.prompts;
    let is_unnamed = |prompt: &&Prompt| named.iter().all(|(name, _)| *name != prompt.name);
    let mut prompts: Vec<&Prompt> = listed.iter().filter(is_unnamed).collect();
    prompts.sort_by_key(|prompt| !prompt.made_up.is_empty());
    note_sampling(session, "prompts", MAX_TRIES, prompts.len());
    let mut refusals = Vec::new();
    for prompt in prompts.into_iter().take(MAX_TRIES) {
        if session.run.is_over() {
            break;
        }
        let Prompt { name, made_up, .. } = prompt;
        let reply = match get_unnamed(session, prompt)? {
            ContentReply::Result(_) | ContentReply::Faulty => continue,
            ContentReply::Error(reply) => reply,
            ContentReply::Unjudged(why) => {
                session
                    .run
                    .cannot_judge(RULE, &format!("for `{name}`, {why}"));
                continue;
            }
        };
        let code = &reply["error"]["code"];
        let why = format!(
            "the prompt `{name}` gave {} for made-up arguments. Give real ones with --prompt {name} JSON",
            describe(&reply)
        );
        if code == -32602 {
            refusals.push((!made_up.is_empty(), why));
        } else if made_up.is_empty() || code == -32601 {
            let detail = format!("`{name}` gave {}", describe(&reply));
            session.record().fail(RULE, &detail);
        } else {
            session.run.cannot_judge(RULE, &why);
        }
    }
    for (is_due, why) in refusals {
        if is_due || session.record().has_held(RULE) {
            session.record().skip(&[RULE, "prompt-shape"], &why);
            session.run.note(why);
        } else {
            session.run.cannot_judge(RULE, &why);
        }
    }
    Ok(())
}

/// If made-up arguments get an error, the server's own completions may offer better ones.
fn get_unnamed(session: &mut Session, prompt: &Prompt) -> ProbeResult<ContentReply> {
    let mut arguments = prompt.made_up.clone();
    let outcome = get(session, &prompt.name, &arguments.clone().into())?;
    if !matches!(outcome, ContentReply::Error(_)) || !session.declares("completions") {
        return Ok(outcome);
    }
    let evidence = session.record().evidence.clone();
    for (name, value) in arguments.iter_mut().take(MAX_TRIES) {
        if let ContentReply::Result(result) = fetch(session, completion(&prompt.name, name))?
            && let Some(offered) = result["completion"]["values"][0].as_str()
        {
            *value = offered.into();
        }
    }
    if arguments == prompt.made_up {
        session.record().evidence = evidence;
        return Ok(outcome);
    }
    get(session, &prompt.name, &arguments.into())
}

fn completion(prompt: &str, argument: &str) -> ContentRequest<'static> {
    ContentRequest {
        method: "completion/complete",
        params: json!({
            "ref": {"type": "ref/prompt", "name": prompt},
            "argument": {"name": argument, "value": ""},
        }),
        headers: Vec::new(),
        shape: &results::COMPLETION,
    }
}

fn complete(session: &mut Session, prompt: &Prompt) -> ProbeResult {
    const RULE: &str = "completion-shape";
    let work = completion(
        &prompt.name,
        prompt.first_argument.as_deref().unwrap_or_default(),
    );
    if !session.declares("completions") {
        session.record().skip(&[RULE], "it has no completions");
        if !session.record().is_broken("unknown-method") {
            let reply = session.ask("unknown-method", work.method, work.params)?;
            let is_served = reply["result"]["completion"]["values"].get(0).is_some();
            let detail = "it completes an argument, and does not declare `completions`";
            session
                .record()
                .require("served-declared", !is_served, detail);
        }
        return Ok(());
    }
    match fetch(session, work)? {
        ContentReply::Result(result) => {
            let is_short = result["completion"]["values"].get(100).is_none();
            session.record().require(RULE, is_short, "it gave more");
        }
        // It may complete other arguments than this one.
        ContentReply::Error(reply) if reply["error"]["code"] == -32602 => {
            let why = format!(
                "completion/complete for `{}` gave {}",
                prompt.name,
                describe(&reply)
            );
            session.record().skip(&[RULE], &why);
            session.run.note(why);
        }
        ContentReply::Error(reply) => {
            let detail = format!("it declares `completions`, and gave {}", describe(&reply));
            session.record().fail("declared-served", &detail);
        }
        ContentReply::Unjudged(why) => session.run.cannot_judge(RULE, &why),
        ContentReply::Faulty => {}
    }
    Ok(())
}
