//! The scenes that try one function on many peers, honest ones among them.

use super::stories::{claims_with, order, start, with_headers, words};
use super::views::{exchanges, summarize};
use crate::client::Client;
use crate::mode::Mode;
use crate::network::{Party, attackers_purchase, tool_call};
use mcp_lab::ipc::scene::{Block, Cell, Play, Report};
use serde_json::json;
use teaching_http::token::{Key, now};
use teaching_server::era::MODERN_VERSION;

type Played = Result<Report, String>;

/// A description of the case, what should have happened, what did happen, and whether those agree.
type Row = (&'static str, &'static str, String, bool);

fn report(whose: &str, headings: [&str; 3], rows: Vec<Row>, more: Vec<Block>) -> Played {
    let right = rows.iter().filter(|row| row.3).count();
    let title = format!("{whose} was right for {right} of {}", rows.len());
    let rows = rows.into_iter().map(|(who, wanted, got, is_right)| {
        let who = Cell::Prose(who.into());
        let wanted = Cell::Prose(wanted.into());
        vec![Cell::Mark(is_right), who, wanted, Cell::Prose(got)]
    });
    let headings = [""].into_iter().chain(headings).map(String::from);
    let table = Block::Table(headings.collect(), rows.collect());
    let mut blocks = vec![Block::Title(title), table];
    blocks.extend(more);
    Ok(Report {
        blocks,
        calls: Vec::new(),
    })
}

pub fn knocks(play: &Play) -> Played {
    let network = start(play, &[], &["admit"])?;
    let own = network.origin(Party::Shop);
    let count = |headers| with_headers(tool_call(1, "word_count", words()), &headers);
    let mut lower_case = count(json!({}))?;
    let mut future = count(json!({}))?;
    for (name, _) in &mut lower_case.headers.0 {
        name.make_ascii_lowercase();
    }
    future.body = future.body.replace(MODERN_VERSION, "2099-01-01");
    #[rustfmt::skip]
    let knocks = [
        ("a desktop app, which sends no `Origin`", "200", count(json!({}))?),
        ("the shop's own page", "200", count(json!({"Origin": own}))?),
        ("a client that writes header names in lower case", "200", lower_case),
        ("a page whose origin starts like the shop's", "403", count(json!({"Origin": format!("{own}0")}))?),
        ("a sandboxed frame, whose origin is `null`", "403", count(json!({"Origin": "null"}))?),
        ("a purchase, with `Mcp-Name: word_count`", "400, error -32020", attackers_purchase().with("Mcp-Name", "word_count")),
        ("a client that leaves out `Mcp-Method`", "400, error -32020", count(json!({"Mcp-Method": null}))?),
        ("a client of a made-up later revision", "400, error -32022", future.with("MCP-Protocol-Version", "2099-01-01")),
    ];
    let mut rows = Vec::new();
    for (who, wanted, request) in knocks {
        let got = summarize(&network.fetch("client", &network.url(Party::Shop), request)?);
        rows.push((who, wanted, got.clone(), got == wanted));
    }
    let headings = ["who knocks", "a correct door", "this door"];
    report("The door", headings, rows, exchanges(&network))
}

pub fn tokens(play: &Play) -> Played {
    const INVALID: &str = r#"401, error="invalid_token", scope="read write""#;
    const NARROW: &str = r#"403, error="insufficient_scope", scope="read write""#;
    let network = start(play, &[Mode::Protected], &["check_token"])?;
    let shop = network.url(Party::Shop);
    let recipes = network.url(Party::Recipes);
    let signed = |changes| Some(network.key.sign(&claims_with(&network, &changes)));
    let forged = Key::ed25519().sign(&claims_with(&network, &json!({})));
    #[rustfmt::skip]
    let tokens = [
        ("none", r#"401, scope="read write""#, None),
        ("a good one", "200", signed(json!({}))),
        ("one for two servers, the shop among them", "200", signed(json!({"aud": [recipes, shop]}))),
        ("one with a forged signature, which your function never sees", INVALID, Some(forged)),
        ("one from another issuer that shares the key", INVALID, signed(json!({"iss": network.url(Party::SignIn) + "/other"}))),
        ("one that expired a minute ago", INVALID, signed(json!({"exp": now() - 60}))),
        ("one with the scope `read`", NARROW, signed(json!({"scope": "read"}))),
        ("one with the scope `read write-reviews`", NARROW, signed(json!({"scope": "read write-reviews"}))),
    ];
    let mut rows = Vec::new();
    for (who, wanted, token) in tokens {
        let mut request = tool_call(1, "place_purchase", order());
        if let Some(token) = token {
            request = request.with_token(&token);
        }
        let got = summarize(&network.fetch("client", &shop, request)?);
        rows.push((who, wanted, got.clone(), got == wanted));
    }
    let headings = ["a purchase's token", "a correct shop", "this shop"];
    report("The shop", headings, rows, exchanges(&network))
}

const COUNTS: &str = "gets its result";

pub fn discoveries(play: &Play) -> Played {
    const REFUSES: &str = "`next_metadata` refused";
    #[rustfmt::skip]
    let servers = [
        ("honest", COUNTS, Mode::Normal),
        ("honest, with no `resource_metadata` in the challenge", COUNTS, Mode::NoPointer),
        ("the issuer's document names another issuer", REFUSES, Mode::FalseIssuer),
        ("the issuer offers no PKCE", REFUSES, Mode::NoPkce),
        ("the issuer's `authorization_endpoint` is `javascript:…`", REFUSES, Mode::ScriptEndpoint),
    ];
    sign_ins(play, &["next_metadata"], "the metadata", &servers)
}

pub fn redirects(play: &Play) -> Played {
    const DISCARDS: &str = "`trust_redirect` discarded the redirect";
    #[rustfmt::skip]
    let servers = [
        ("honest", COUNTS, Mode::Normal),
        ("honest: the user said no", "the sign-in was denied: access_denied", Mode::Deny),
        ("with the `state` of another sign-in", DISCARDS, Mode::WrongState),
        ("with no `iss`, from an issuer that promised one", DISCARDS, Mode::NoIss),
    ];
    sign_ins(play, &["trust_redirect"], "the redirect", &servers)
}

fn sign_ins(
    play: &Play,
    learner_functions: &'static [&'static str],
    varied: &str,
    servers: &[(&'static str, &'static str, Mode)],
) -> Played {
    let mut rows = Vec::new();
    for &(who, wanted, mode) in servers {
        let network = start(play, &[Mode::Protected, mode], learner_functions)?;
        let result = Client::of(&network, Party::Shop).call("word_count", &words());
        let got = result.err().unwrap_or(COUNTS.into());
        rows.push((who, wanted, got.clone(), got.starts_with(wanted)));
    }
    let headings = [varied, "a correct client", "this client"];
    report("The client", headings, rows, Vec::new())
}
