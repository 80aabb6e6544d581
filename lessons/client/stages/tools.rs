//! The scripted server's list, and its one real tool. `None` ends the server.

use super::peer::{Peer, Scene};
use super::relay::STDOUT;
use super::script::{Ending, List};
use mcp_lab::prelude::{Value, json};
use std::thread::sleep;
use std::time::Duration;

pub fn list(peer: &mut Peer, id: &Value, cursor: &Value) -> Option<()> {
    let Scene { script, words, .. } = peer.scene;
    peer.scene.log().has_asked_for_list = true;
    let mut cursors = words.cursors.clone();
    // Only 2026-07-28 says in so many words that this is a cursor.
    if peer.scene.log().is_new_era {
        cursors[1].clear();
    }
    let page = cursors
        .iter()
        .position(|own| cursor == own)
        .map(|place| place + 1);
    let is_ours =
        cursor.is_null() || page.is_some() && matches!(script.list, List::Paged | List::Endless);
    peer.require(
        is_ours,
        "cursor",
        "send `nextCursor` back as `cursor`, exactly as it came",
    )?;
    let (page, name) = (page.unwrap_or(0), &words.tool);
    let near_misses = [
        format!("{name}_{page}"),
        format!("un{name}{page}"),
        name.to_uppercase() + &"_".repeat(page),
    ];
    let (mut names, mut next) = (Vec::from(near_misses), None);
    match script.list {
        List::Refused => {
            return peer.refuse(id, json!({"code": -32603, "message": words.decoy}));
        }
        List::LacksTool => {}
        List::Endless => next = cursors.get(page % cursors.len()),
        List::Paged if page < cursors.len() => {
            names.truncate(if page == 1 { 0 } else { 3 });
            next = cursors.get(page);
        }
        List::Paged | List::OnePage => {
            names.insert(2, name.clone());
            peer.scene.log().has_listed_tool = true;
        }
    }
    let tool = |own: &String| json!({"name": own, "description": format!("Not always {name}."), "inputSchema": {"type": "object"}});
    let mut result = json!({"tools": Vec::from_iter(names.iter().map(tool))});
    if peer.scene.log().is_new_era {
        (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
    }
    if let Some(next) = next {
        result["nextCursor"] = next.as_str().into();
    }
    peer.reply(id, result)
}

pub fn call(peer: &mut Peer, id: &Value, params: &Value) -> Option<()> {
    let Scene { script, words, .. } = peer.scene;
    peer.scene.log().calls += 1;
    let (calls, has_listed_tool, is_new_era) = {
        let log = peer.scene.log();
        (log.calls, log.has_listed_tool, log.is_new_era)
    };
    peer.require(
        params["name"] == words.tool,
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
        params["arguments"] == words.arguments,
        "arguments",
        "`arguments` is ARGUMENTS, parsed: an object, and not a string",
    )?;
    let piece = |text: &String| json!({"type": "text", "text": text});
    let mut answer = json!({"content": Vec::from_iter(words.texts.iter().map(piece))});
    let decoy = json!({"content": [piece(&words.decoy)]});
    let other_id = id
        .as_i64()
        .map_or(json!("another"), |number| json!(number.wrapping_add(1)));
    match script.ending {
        Ending::SaysNoError => answer["isError"] = false.into(),
        Ending::AnswersInParts => answer["content"].as_array_mut()?.insert(
            1,
            json!({"type": "image", "data": "AAAA", "mimeType": "image/png"}),
        ),
        Ending::AnswersSlowly => sleep(Duration::from_secs(3)),
        Ending::AnswersAnotherFirst => peer.say(&peer.result(&other_id, decoy)),
        Ending::AnswersOnlyAnother => {
            peer.say(&peer.result(&other_id, decoy));
            return None;
        }
        Ending::ToolFails => answer = json!({"content": decoy["content"], "isError": true}),
        Ending::RefusesCall => {
            return peer.refuse(id, json!({"code": -32603, "message": words.decoy}));
        }
        Ending::NeedsInput if is_new_era => {
            let question = json!({"method": "elicitation/create", "params": {"message": words.decoy, "requestedSchema": {"type": "object", "properties": {}}}});
            answer = json!({"resultType": "input_required", "inputRequests": {"sure": question}});
        }
        Ending::SendsBadContent => answer = json!({"content": words.decoy}),
        Ending::Dies => return None,
        Ending::DiesInMidLine => {
            let whole = peer.result(id, decoy);
            peer.note(false, "and then it died", &whole[..whole.len() - 2]);
            peer.packet(STDOUT, &whole.as_bytes()[..whole.len() - 2]);
            return None;
        }
        Ending::FallsSilent => return Some(()),
        Ending::ChattersForEver => {
            while peer.pause(Duration::from_millis(200)) {
                peer.say(&peer.log_message());
            }
            return None;
        }
        _ => {}
    }
    peer.reply(id, answer)
}
