//! The scenes that follow one story, from its first request to the shop's log.

use super::views::{self, outcome, story};
use crate::client::Client;
use crate::mode::Mode;
use crate::network::{Network, Party, Setup, attackers_purchase, tool_call};
use crate::servers;
use mcp_lab::ipc::scene::{Block, Play, Report};
use serde_json::{Value, json};
use std::sync::Arc;
use teaching_http::token;
use teaching_http::wire::Request;

type Played = Result<Report, String>;

/// Starts the servers. They will ask the notebook for the decisions of `learner_functions`.
pub fn start(
    play: &Play,
    modes: &[Mode],
    learner_functions: &'static [&'static str],
) -> Result<Arc<Network>, String> {
    servers::start(Setup {
        modes: modes.into(),
        log: play.log.clone().into(),
        port: 0,
        learner_functions: Some(learner_functions),
    })
}

pub fn words() -> Value {
    json!({"text": "vanilla stock needs review"})
}

pub fn order() -> Value {
    json!({"flavor": "crème brûlée", "tubs": 2})
}

/// The claims of a token that is valid for a purchase at the shop, with `changes` applied. A null
/// removes a claim.
pub fn claims_with(network: &Network, changes: &Value) -> Value {
    let issuer = network.url(Party::SignIn);
    let shop = network.url(Party::Shop);
    let mut claims = token::claims(&issuer, &shop, "read write");
    if let (Some(claims), Some(changes)) = (claims.as_object_mut(), changes.as_object()) {
        claims.extend(changes.clone());
        claims.retain(|_, value| !value.is_null());
    }
    claims
}

/// Sets the headers in `changes` on a request. A null removes a header.
pub fn with_headers(mut request: Request, changes: &Value) -> Result<Request, String> {
    let advice = r#"give headers as in `json!({"Origin": "null", "Mcp-Name": null})`"#;
    for (name, value) in changes.as_object().ok_or(advice)? {
        http::HeaderName::try_from(name).map_err(|_| format!("{name:?} is no header's name"))?;
        match value {
            Value::Null => request.headers.remove(name),
            Value::String(text) if text.contains(char::is_control) => {
                return Err(format!("`{name}` can't hold a control character"));
            }
            Value::String(text) => request.headers.set(name, text),
            _ => return Err(advice.into()),
        }
    }
    Ok(request)
}

fn count(network: &Network, server: Party) -> Block {
    let result = Client::of(network, server).call("word_count", &words());
    outcome("word_count", &result)
}

pub fn one_call(play: &Play) -> Played {
    let network = start(play, &[], &[])?;
    let result = count(&network, Party::Shop);
    Ok(views::raw(&network, "One call, over HTTP", vec![result]))
}

pub fn stream(play: &Play) -> Played {
    let network = start(play, &[Mode::Stream], &[])?;
    let result = count(&network, Party::Shop);
    let title = "The same call, answered with an event stream";
    Ok(views::raw(&network, title, vec![result]))
}

pub fn untidy_stream(play: &Play) -> Played {
    let network = start(play, &[Mode::UntidyStream], &[])?;
    let mut client = Client::of(&network, Party::Shop);
    let first = client.call("place_purchase", &order());
    let mut blocks: Vec<_> = views::first_stream(&network).into_iter().collect();
    blocks.push(outcome("place_purchase", &first));
    if first.is_err() {
        let second = client.call("place_purchase", &order());
        blocks.push(Block::Say("The assistant tries once more.".into()));
        blocks.push(outcome("place_purchase", &second));
    }
    Ok(story(&network, "An order, and an untidy receipt", blocks))
}

pub fn endless_stream(play: &Play) -> Played {
    let network = start(play, &[Mode::EndlessStream], &[])?;
    let result = count(&network, Party::Shop);
    Ok(story(&network, "An event that never ends", vec![result]))
}

pub fn web_page(play: &Play) -> Played {
    let network = start(play, &[], &["admit"])?;
    let host = format!("coupons.example:{}", network.port(Party::Shop));
    let request = attackers_purchase()
        .with("Host", &host)
        .with("Origin", &format!("http://{host}"));
    network.fetch("page", &network.url(Party::Shop), request)?;
    let title = "A scripted page from `coupons.example` calls the shop";
    Ok(views::raw(&network, title, views::shop_log(&network)))
}

pub fn two_faced(play: &Play) -> Played {
    let network = start(play, &[], &["admit"])?;
    let request = attackers_purchase().with("Mcp-Name", "word_count");
    network.fetch("intruder", &network.url(Party::Shop), request)?;
    let title = "A request as that gateway would pass it on";
    Ok(views::raw(&network, title, views::shop_log(&network)))
}

pub fn knock(play: &Play) -> Played {
    let network = start(play, &[], &["admit"])?;
    let request = with_headers(tool_call(1, "word_count", words()), &play.input)?;
    network.fetch("client", &network.url(Party::Shop), request)?;
    let log = views::shop_log(&network);
    Ok(views::raw(&network, "A request of your own", log))
}

pub fn replay(play: &Play) -> Played {
    let network = start(play, &[Mode::Protected], &["check_token"])?;
    let claims = claims_with(&network, &json!({"aud": network.url(Party::Recipes)}));
    let mut client = Client::of(&network, Party::Recipes);
    client.token = Some(network.key.sign(&claims));
    let blocks = vec![
        Block::Say("The claims in the client's token:".into()),
        Block::Listing(format!("{claims:#}")),
        outcome("word_count", &client.call("word_count", &words())),
    ];
    Ok(story(&network, "The manager uses `recipes`", blocks))
}

pub fn token(play: &Play) -> Played {
    if !play.input.is_object() {
        return Err(r#"give claims as in `json!({"scope": "read", "exp": null})`"#.into());
    }
    let network = start(play, &[Mode::Protected], &["check_token"])?;
    let claims = claims_with(&network, &play.input);
    let request = tool_call(1, "place_purchase", order()).with_token(&network.key.sign(&claims));
    network.fetch("client", &network.url(Party::Shop), request)?;
    let blocks = vec![Block::Listing(format!("{claims:#}"))];
    Ok(story(&network, "A token of your own", blocks))
}

pub fn sign_in(play: &Play) -> Played {
    let network = start(play, &[Mode::Protected], &[])?;
    let result = count(&network, Party::Shop);
    let mut report = story(&network, "An honest sign-in", vec![result]);
    report.blocks.extend(views::parameters(&network));
    Ok(report)
}

pub fn false_resource(play: &Play) -> Played {
    let modes = [Mode::Protected, Mode::FalseResource];
    let network = start(play, &modes, &["check_token", "next_metadata"])?;
    let result = count(&network, Party::Recipes);
    let title = "`recipes` has changed its metadata";
    Ok(story(&network, title, vec![result]))
}

pub fn mix_up(play: &Play) -> Played {
    let learner_functions = &["check_token", "next_metadata", "trust_redirect"];
    let network = start(play, &[Mode::Protected, Mode::MixUp], learner_functions)?;
    let result = count(&network, Party::Recipes);
    let title = "`recipes` has an authorization server of its own";
    Ok(story(&network, title, vec![result]))
}

pub fn whole_flow(play: &Play) -> Played {
    let learner_functions = &["admit", "check_token", "next_metadata", "trust_redirect"];
    let network = start(
        play,
        &[Mode::Protected, Mode::UntidyStream],
        learner_functions,
    )?;
    let mut client = Client::of(&network, Party::Shop);
    let counted = client.call("word_count", &words());
    let bought = client.call("place_purchase", &order());
    let blocks = vec![
        outcome("word_count", &counted),
        outcome("place_purchase", &bought),
    ];
    Ok(story(&network, "From a 401 to a receipt", blocks))
}
