//! Stage 10: what a token allows, and whose tallies it reaches.

use super::Verdict;
use super::asking::{ACCEPTED, Question, yes};
use super::challenge::{changing_requests, harmless_requests, require_metadata_url};
use super::client::{Client, Tally};
use super::listen::Listener;
use super::progress::Count;
use super::response::Exchange;
use super::server::{READ, Server, Setup, WRITE, word};
use super::state::require_refused;
use super::tokens::with_claim;
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::challenge::{self, Challenge};
use mcp_lab_protocol::wire::headers::in_base64;

const WRITING_TOOLS: [&str; 4] = ["add", "count", "reset", "erase"];
const OWN_TALLIES: (&str, &str) = (
    "own-tallies",
    "each user has tallies of their own, and sees and changes no others. The user is the token's `sub`, exactly as it is written",
);

pub fn users() -> Verdict {
    let server = Setup::new().with_issuer().start()?;
    let name = word();
    let owner = server.user(&name);
    let tally = owner.new_tally()?;
    let refused = checks_scopes(&server, &name, &tally)?;
    let ada = format!("{name}|ada");
    keeps_tallies_apart(&server, &ada, &word())?;
    // These would be one user to a server that tidies a name, as for a file.
    keeps_tallies_apart(&server, &format!("{name}.bo"), &format!("{name}.Bo"))?;
    keeps_tallies_apart(&server, &format!("{name}|cy"), &format!("{name}_cy"))?;
    keeps_tallies_apart(&server, &format!("{name}/é"), &format!("{name}/è"))?;
    for tool in ["erase", "reset"] {
        keeps_states_apart(&server, &ada, tool)?;
    }
    // No earlier news may be on its way, so this needs a server on which nothing has happened.
    keeps_news_apart(&Setup::new().with_issuer().start()?)?;
    // A count that was refused and yet begun has had time to show by now.
    owner.require_unchanged(&tally, &refused)
}

pub fn with_scope<'a>(server: &'a Server, user: &str, scope: Value) -> Client<'a> {
    let issuer = server.issuer();
    let claims = issuer.claims(user, &server.url(), "");
    let token = issuer.keys[0].sign(&with_claim(&claims, "scope", &scope));
    server.client().with_token(token, &format!("scope {scope}"))
}

/// Sends a message whose token lacks these scopes.
pub fn require_step_up(client: &Client, message: &Value, missing: &[&str]) -> Verdict<Exchange> {
    let mut post = client.post(message);
    // A server that took the tool's name from this header, undecoded, would not know the tool.
    if message["params"]["name"] == "add" {
        post.headers.set("Mcp-Name", &in_base64("add"));
    }
    let refused = client.knock(&post, "")?;
    refused.require(
        refused.head.status == 403,
        "scope",
        "every request needs abacus:read, and add, count, reset and erase need abacus:write too. Split `scope` at its spaces, and compare whole words. If one is missing, send the status 403",
    )?;
    let writes = WRITING_TOOLS
        .iter()
        .any(|tool| message["params"]["name"] == *tool);
    let is_needed = |scope: &&str| *scope == READ || *scope == WRITE && writes;
    let names_all = |own: Challenge| {
        let named = own.scopes();
        missing.iter().all(|scope| named.contains(scope)) && named.iter().all(is_needed)
    };
    refused.require(
        challenge::insufficient_scope(&refused.head).holds()
            && Challenge::bearer(&refused.head).is_some_and(names_all),
        "step-up",
        "a 403 for a missing scope has the challenge of stage 8, with error=\"insufficient_scope\". Its `scope` names every scope that is missing, and none that this request does not need",
    )?;
    require_metadata_url(client.server, &refused).map(|()| refused)
}

/// Returns the refusal of a count.
fn checks_scopes(server: &Server, name: &str, tally: &Tally) -> Verdict<Exchange> {
    let owner = with_scope(server, name, json!(format!("{WRITE} {} {READ}", word())));
    let reader = with_scope(server, name, json!(READ));
    let writer = with_scope(server, name, json!(WRITE));
    let changes = changing_requests(&owner, tally)?;
    for message in &changes {
        for (client, missing) in [(&reader, WRITE), (&writer, READ)] {
            owner.require_unchanged(tally, &require_step_up(client, message, &[missing])?)?;
        }
    }
    let reads = harmless_requests(&reader, tally);
    for message in &reads {
        let served = reader.knock(&reader.post(message), "")?;
        served.require(
            served.head.status == 200,
            "read-scope",
            "abacus:read is enough for every request but add, count, reset and erase",
        )?;
    }
    for lookalike in [
        format!("{WRITE}-{}", word()),
        format!("{}{WRITE}", word()),
        WRITE.to_uppercase(),
        format!("{},{WRITE}", word()),
    ] {
        let client = with_scope(server, name, json!(format!("{READ} {lookalike}")));
        require_step_up(&client, &client.addition(tally), &[WRITE])?;
    }
    for scope in [
        json!(format!("{READ}y")),
        json!(WRITE),
        json!(""),
        Value::Null,
    ] {
        let client = with_scope(server, name, scope);
        for message in &reads {
            require_step_up(&client, message, &[READ])?;
        }
        require_step_up(&client, &client.addition(tally), &[READ])?;
    }
    let nobody = with_scope(server, name, json!(word()));
    let count = nobody.call("count", json!({"name": tally.name, "to": 1}));
    require_step_up(&nobody, &count, &[READ, WRITE])
}

fn keeps_tallies_apart(server: &Server, owner: &str, other: &str) -> Verdict {
    let name = word();
    let added = server.user(owner).add(&name, 5)?;
    let other = server.user(other);
    other.require_total(&name, None, &added, OWN_TALLIES)?;
    let (uris, listed) = other.list()?;
    let listed = listed.after(&added);
    listed.require(uris.is_empty(), OWN_TALLIES.0, OWN_TALLIES.1)?;

    // This client has a new token. A user's tallies must outlast any one token.
    let owner = server.user(owner);
    owner.require_total(&name, Some(5), &added, OWN_TALLIES)?;
    for answered in [owner.read(&name)?.1, owner.list()?.1] {
        answered.require(
            answered.result()["cacheScope"] == "private",
            "private",
            "the list of tallies and each tally have \"cacheScope\": \"private\", or a shared cache could give them to another user",
        )?;
    }
    let namesake = other.new_tally_called(&name)?;
    for tool in ["reset", "erase"] {
        let done = Question::ask(&other, tool, &namesake)?.confirm(&other, OWN_TALLIES)?;
        owner.require_total(&name, Some(5), &done, OWN_TALLIES)?;
    }
    Ok(())
}

fn keeps_states_apart(server: &Server, user: &str, tool: &str) -> Verdict {
    let owner = server.user(user);
    let tally = owner.new_tally()?;
    let question = Question::ask(&owner, tool, &tally)?;
    for other in [word(), format!("{user}m"), user.to_uppercase()] {
        let other = server.user(&other);
        let namesake = other.new_tally_called(&tally.name)?;
        let stolen = question.answer(&other, yes())?;
        let failure = (
            "other-user",
            "another user was asked this question, so the retry gets error -32602. Sign the user into the state too",
        );
        require_refused(&other, &namesake, &stolen, failure)?;
        owner.require_unchanged(&tally, &stolen)?;
    }
    let renewed = (
        ACCEPTED.0,
        "a client may renew its token between a question and the answer. A state belongs to the user, who is the `sub`, and not to one token",
    );
    let question = Question::ask(&owner, tool, &tally)?;
    question.confirm(&server.user(user), renewed).map(drop)
}

fn keeps_news_apart(server: &Server) -> Verdict {
    let ada = server.user(&word());
    let bo = server.user(&word());
    let mut hers = Listener::open(&ada)?;
    let mut his = Listener::open(&bo)?;
    // The other user sends a request while this count runs, which must not change whose count it is.
    let count = Count::start(&ada, 2, json!(word()))?;
    let name = count.name.clone();
    ada.total(&name)?;
    bo.total(&name)?;
    let counted = count.finish()?;
    ada.require_total(&name, Some(2), &counted, OWN_TALLIES)?;
    let own_news = (
        "own-news",
        "a listener hears of changes to its own user's list, and of nobody else's. Watch the tallies of the token's `sub`",
    );
    hers.require_news(&counted, own_news)?;
    let tally = ada.new_tally()?;
    let erased = Question::ask(&ada, "erase", &tally)?.confirm(&ada, ACCEPTED)?;

    his.require_no_news(&erased, own_news)?;
    // A count that sends no progress may have a call to `tallies` of its own too.
    let count = Count::start(&bo, 1, Value::Null)?;
    let name = count.name.clone();
    ada.total(&name)?;
    let counted = count.finish()?;
    bo.require_total(&name, Some(1), &counted, OWN_TALLIES)?;
    his.require_news(&counted, own_news)
}
