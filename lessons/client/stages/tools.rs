//! The scripted server's list, and its one real tool. `None` ends the server.

use super::inputs::PAGES;
use super::peer::{Peer, Scenario, request};
use super::relay::STDOUT;
use super::script::{BadContent, Behaviour, Ending, List, Noise, OtherId};
use mcp_lab::prelude::{Value, json};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Long enough that 10 s for each request comes to more than the contract's 15 s.
const STALL: Duration = Duration::from_secs(8);
const BETWEEN_NOISES: Duration = Duration::from_millis(200);

pub fn list(peer: &mut Peer, id: &Value, cursor: Option<&Value>) -> Option<()> {
    let Scenario { script, inputs, .. } = peer.scenario;
    peer.scenario.log().has_asked_for_list = true;
    peer.require(
        cursor != Some(&Value::Null),
        "null-cursor",
        "a `cursor` is a string. For the first page, leave it out: null is not the same",
    )?;
    let page = match (cursor, script.list) {
        (None, _) => Some(0),
        (Some(cursor), List::Paged { .. } | List::Endless) => {
            cursor.as_str().and_then(|cursor| inputs.page_of(cursor))
        }
        _ => None,
    };
    peer.require(
        page.is_some(),
        "cursor",
        "send `nextCursor` back as `cursor`, exactly as it came",
    )?;
    let page = page?;
    let (has_tool, has_more) = match script.list {
        List::Refused => {
            return peer.refuse(id, json!({"code": -32603, "message": inputs.decoy}));
        }
        List::OnePage => (true, false),
        List::LacksTool | List::LacksInheritedKey => (false, false),
        List::Paged { tool_on } => (tool_on == Some(page), page + 1 < PAGES),
        List::Endless => {
            // This keeps all that a client can send in its time within the relay's limit.
            sleep(Duration::from_micros(100));
            (false, true)
        }
    };
    if script.behaviour == Behaviour::Stalls {
        let end = Instant::now() + STALL;
        while Instant::now() < end {
            make_noise(peer, Noise::Logs)?;
        }
    }
    let name = &inputs.tool;
    let mut names = inputs.near_misses(page);
    if has_tool {
        names.insert(inputs.place * names.len() / 2, name.clone());
        peer.scenario.log().has_listed_tool = true;
    }
    let tool = |own: &String| json!({"name": own, "description": format!("Not always {name}."), "inputSchema": {"type": "object"}});
    let mut result = json!({"tools": names.iter().map(tool).collect::<Value>()});
    if peer.scenario.log().is_new_era {
        result["ttlMs"] = 0.into();
        result["cacheScope"] = "private".into();
    }
    if has_more {
        result["nextCursor"] = inputs.cursor(page + 1).into();
    }
    peer.reply(id, result)
}

pub fn call(peer: &mut Peer, id: &Value, params: &Value) -> Option<()> {
    let Scenario { script, inputs, .. } = peer.scenario;
    peer.scenario.log().calls += 1;
    let (calls, has_listed_tool, is_new_era) = {
        let log = peer.scenario.log();
        (log.calls, log.has_listed_tool, log.is_new_era)
    };
    peer.require(
        params["name"] == inputs.tool,
        "name",
        "call the tool whose name is exactly TOOL",
    )?;
    peer.require(
        has_listed_tool,
        "listed",
        "call a tool only once you have seen exactly its name in the server's list",
    )?;
    peer.require(
        calls == 1,
        "once",
        "call the tool once. A call that got no good reply may still have been carried out",
    )?;
    peer.require(
        params["arguments"] == inputs.arguments,
        "arguments",
        "`arguments` is ARGUMENTS, parsed and otherwise unchanged: an object, and not a string",
    )?;
    let piece = |text: &String| json!({"type": "text", "text": text});
    let mut answer = json!({"content": inputs.texts.iter().map(piece).collect::<Value>()});
    let decoy = json!({"content": [piece(&inputs.decoy)]});
    match script.ending {
        Ending::SaysNoError => answer["isError"] = false.into(),
        Ending::AnswersInParts => {
            let pieces = answer["content"].as_array_mut()?;
            pieces.insert(
                1,
                json!({"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}),
            );
            pieces.insert(
                0,
                json!({"type": "image", "data": "AAAA", "mimeType": "image/png"}),
            );
        }
        Ending::AnswersAfterStrayLines => {
            for line in ["42", "null", "[]", "Working on it"] {
                peer.send_line(line);
            }
        }
        Ending::AnswersSlowly => sleep(Duration::from_secs(3)),
        Ending::AnswersAnotherFirst(other) => {
            peer.send_line(&peer.result(&other_id(peer, id, other), decoy))
        }
        Ending::AnswersOnlyAnother => {
            peer.send_line(&peer.result(&other_id(peer, id, OtherId::Next), decoy));
            return None;
        }
        Ending::ToolFails => answer = json!({"content": decoy["content"], "isError": true}),
        Ending::RefusesCall => {
            return peer.refuse(id, json!({"code": -32603, "message": inputs.decoy}));
        }
        Ending::NeedsInput if is_new_era => {
            let question = json!({"method": "elicitation/create", "params": {"message": inputs.decoy, "requestedSchema": {"type": "object", "properties": {}}}});
            answer = json!({"resultType": "input_required", "inputRequests": {"sure": question}});
        }
        Ending::SendsBadContent(BadContent::Text) => answer = json!({"content": inputs.decoy}),
        Ending::SendsBadContent(BadContent::EmptyObject) => answer = json!({"content": {}}),
        Ending::SendsBadContent(BadContent::Null) => answer = json!({"content": null}),
        Ending::Dies => return None,
        Ending::DiesInMidLine => {
            let whole = peer.result(id, decoy);
            peer.add_evidence(false, "and then it died", &whole[..whole.len() - 2]);
            peer.packet(STDOUT, &whole.as_bytes()[..whole.len() - 2]);
            return None;
        }
        Ending::FallsSilent => return Some(()),
        Ending::NeverAnswers(noise) => {
            if noise == Noise::EndlessLine {
                let start =
                    r#"{"jsonrpc":"2.0","method":"notifications/message","params":{"data":""#;
                peer.add_evidence(false, "and then a few more bytes, for ever", start);
                peer.packet(STDOUT, start.as_bytes());
            }
            loop {
                make_noise(peer, noise)?;
            }
        }
        _ => {}
    }
    peer.reply(id, answer)
}

fn other_id(peer: &Peer, id: &Value, other: OtherId) -> Value {
    let next = id.as_i64().map(|number| json!(number.wrapping_add(1)));
    let earlier = peer
        .ids
        .iter()
        .filter(|own| *own != id)
        .max_by_key(|own| own.to_string());
    match other {
        OtherId::Next => next.unwrap_or(json!("another")),
        OtherId::Earlier => earlier.cloned().unwrap_or(json!("another")),
    }
}

fn make_noise(peer: &mut Peer, noise: Noise) -> Option<()> {
    peer.pause(BETWEEN_NOISES).then_some(())?;
    let is_new_era = peer.scenario.log().is_new_era;
    match noise {
        Noise::EndlessLine => peer.packet(STDOUT, b"and on "),
        Noise::Pings if !is_new_era => {
            peer.pings += 1;
            let id = json!(format!("own-{}", peer.pings));
            peer.send_line(&request(&id, "ping"));
        }
        Noise::Logs | Noise::Pings => peer.send_line(&peer.log_message()),
    }
    Some(())
}
