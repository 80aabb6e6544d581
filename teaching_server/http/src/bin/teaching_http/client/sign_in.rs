//! Gets a token after a challenge. It fetches the metadata, sends the browser to sign in, and
//! exchanges the code that comes back.

use crate::network::{CALLBACK, CLIENT_ID, Network};
use mcp_lab::json_enum;
use serde_json::{Value, json};
use teaching_http::token::{challenge_for, random_text};
use teaching_http::wire::{Pairs, Request};

const MAX_REDIRECTS: usize = 3;

#[derive(Debug)]
enum Redirect {
    Redeem(String),
    Denied(String),
    Discard,
}
json_enum!(Redirect { Redeem(code), Denied(error), Discard });

pub fn token(
    network: &Network,
    server: &str,
    challenge: &Pairs,
    scope: &str,
) -> Result<String, String> {
    let [about_server, about_issuer] = discover(network, server, challenge)?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_string();
    let resource = text(&about_server["resource"]);
    let state = random_text();
    let verifier = random_text();
    let query = Pairs::of(&[
        ("response_type", "code"),
        ("client_id", CLIENT_ID),
        ("redirect_uri", CALLBACK),
        ("scope", scope),
        ("resource", &resource),
        ("state", &state),
        ("code_challenge", &challenge_for(&verifier)),
        ("code_challenge_method", "S256"),
    ]);
    let endpoint = text(&about_issuer["authorization_endpoint"]);
    let answer = browse(network, format!("{endpoint}?{}", query.encode()))?;

    let promised = about_issuer["authorization_response_iss_parameter_supported"] == true;
    let arguments = json!([answer.0, state, text(&about_issuer["issuer"]), promised]);
    let code = match network.decide("client", "trust_redirect", arguments)? {
        Some(Redirect::Redeem(code)) => code,
        Some(Redirect::Denied(error)) => return Err(format!("the sign-in was denied: {error}")),
        Some(Redirect::Discard) => return Err("`trust_redirect` discarded the redirect".into()),
        None => answer
            .get("code")
            .filter(|_| answer.get("state") == Some(&state))
            .ok_or("the redirect has no code, or another state")?
            .into(),
    };
    let form = Pairs::of(&[
        ("grant_type", "authorization_code"),
        ("client_id", CLIENT_ID),
        ("redirect_uri", CALLBACK),
        ("resource", &resource),
        ("code", &code),
        ("code_verifier", &verifier),
    ]);
    let endpoint = text(&about_issuer["token_endpoint"]);
    let issued = network
        .fetch("client", &endpoint, Request::form(&form))?
        .value();
    let token = issued["access_token"].as_str().map(String::from);
    token.ok_or_else(|| format!("no token: {}", text(&issued["error_description"])))
}

/// Fetches the MCP server's metadata, and then its authorization server's.
fn discover(network: &Network, server: &str, challenge: &Pairs) -> Result<[Value; 2], String> {
    let mut fetched: Vec<Value> = Vec::new();
    loop {
        let arguments = json!([server, challenge.0, fetched]);
        let own: Option<Result<_, String>> =
            network.decide("client", "next_metadata", arguments)?;
        let next: Option<String> = own
            .unwrap_or_else(|| Ok(trusting(challenge, &fetched)))
            .map_err(|why| format!("`next_metadata` refused: {why}"))?;
        let Some(url) = next else {
            let early = |_| "`next_metadata` stopped before it had both documents".into();
            return fetched.try_into().map_err(early);
        };
        if fetched.len() == 2 {
            return Err("`next_metadata` asked for a third document".into());
        }
        match network.fetch("client", &url, Request::get())? {
            response if response.status == 200 => fetched.push(response.value()),
            response => return Err(format!("`{url}` answered {}", response.status)),
        }
    }
}

/// A naive `next_metadata`. It goes wherever it is pointed, and checks nothing.
fn trusting(challenge: &Pairs, fetched: &[Value]) -> Option<String> {
    match fetched {
        [] => challenge.get("resource_metadata").map(String::from),
        [about_server] => about_server["authorization_servers"][0]
            .as_str()
            .map(|issuer| format!("{issuer}/.well-known/oauth-authorization-server")),
        _ => None,
    }
}

/// Plays the user's browser, and returns the parameters with which it comes back to the client.
fn browse(network: &Network, mut url: String) -> Result<Pairs, String> {
    for _ in 0..MAX_REDIRECTS {
        let response = network.fetch("browser", &url, Request::get())?;
        let location = response.headers.get("Location");
        url = location
            .ok_or(format!("the browser was shown `{}`", response.body))?
            .into();
        if let Some((CALLBACK, query)) = url.split_once('?') {
            return Ok(Pairs::decode(query));
        }
    }
    Err("the browser never came back".into())
}
