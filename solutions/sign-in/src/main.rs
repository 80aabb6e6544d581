//! An MCP client that signs in: `my-sign-in URL`. `notebooks/sign-in.md` has the stages.

mod support;

// ANSWER
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::io::BufRead;
use support::{Outcome, Parameters, Response, Settings, Url, header};

const VERSION: &str = "2026-07-28";
const UNSUPPORTED_VERSION: i64 = -32022;
const MAX_NEW_TOKENS: usize = 3;
const MAX_ROUNDS: usize = 10;
const MAX_PAGES: usize = 100;

type Headers = Vec<(String, String)>;

struct Client {
    settings: Settings,
    last_id: u64,
    grant: Option<Grant>,
    /// How many tokens the present call has asked for.
    new_tokens: usize,
}

/// What one sign-in gave. It is of no use with any other issuer.
struct Grant {
    issuer: String,
    /// The scopes that were asked for, which may be more than the user agreed to.
    scopes: BTreeSet<String>,
    access_token: String,
    refresh_token: Option<String>,
}

impl Client {
    fn new(settings: Settings) -> Client {
        Client {
            settings,
            last_id: 0,
            grant: None,
            new_tokens: 0,
        }
    }

    /// Calls a tool, and returns its result.
    fn call(&mut self, name: &str, arguments: &Value) -> Outcome<Value> {
        self.new_tokens = 0;
        let mut headers = mirrored_arguments(&self.input_schema(name)?, arguments)?;
        headers.push(header("Mcp-Name", &header_value(name)));
        let original = json!({"name": name, "arguments": arguments});
        let mut params = original.clone();
        for _ in 0..MAX_ROUNDS {
            let result = self.request("tools/call", &params, &headers)?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            params = original.clone();
            if let Some(questions) = result["inputRequests"].as_object() {
                params["inputResponses"] = answers_to(questions)?;
            }
            if let Some(state) = result.get("requestState") {
                params["requestState"] = state.clone();
            }
        }
        Err("the server never stops asking".into())
    }

    /// The tool's `inputSchema`, which is null if the server does not list the tool.
    fn input_schema(&mut self, name: &str) -> Outcome<Value> {
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            let page = self.request("tools/list", &params, &[])?;
            let mut tools = page["tools"].as_array().into_iter().flatten();
            if let Some(tool) = tools.find(|tool| tool["name"] == name) {
                return Ok(tool["inputSchema"].clone());
            }
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(Value::Null),
            }
        }
        Err("the server's list never ends".into())
    }

    /// Sends a request until the server lets it in, and returns its result.
    fn request(
        &mut self,
        method: &str,
        params: &Value,
        headers: &[(String, String)],
    ) -> Outcome<Value> {
        let mut may_repeat_version = true;
        loop {
            let response = self.post(method, params, headers)?;
            let challenge = support::bearer_challenge(&response.header("WWW-Authenticate"));
            let lacks_scope = parameter(&challenge, "error") == Some("insufficient_scope");
            if response.status == 401 || (response.status == 403 && lacks_scope) {
                self.get_token(&challenge, response.status == 401)?;
                continue;
            }
            let mut reply = read_reply(response, self.last_id)?;
            let error = &reply["error"];
            if reply["result"].is_object() {
                return Ok(reply["result"].take());
            } else if may_repeat_version
                && error["code"] == UNSUPPORTED_VERSION
                && lists(&error["data"]["supported"], VERSION)
            {
                may_repeat_version = false;
            } else {
                return Err(format!("{method} failed: {error}").into());
            }
        }
    }

    fn post(
        &mut self,
        method: &str,
        params: &Value,
        more_headers: &[(String, String)],
    ) -> Outcome<Response> {
        self.last_id += 1;
        let mut body = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method});
        body["params"] = params.clone();
        body["params"]["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": VERSION,
            "io.modelcontextprotocol/clientInfo": {"name": "my-sign-in", "version": "0.1.0"},
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
            "progressToken": self.last_id,
        });
        let mut headers = vec![
            header("Content-Type", "application/json"),
            header("Accept", "application/json, text/event-stream"),
            header("MCP-Protocol-Version", VERSION),
            header("Mcp-Method", method),
        ];
        headers.extend_from_slice(more_headers);
        if let Some(grant) = &self.grant {
            let bearer = format!("Bearer {}", grant.access_token);
            headers.push(header("Authorization", &bearer));
        }
        support::post(&self.settings.url, &headers, &body.to_string())
    }

    /// Answers a challenge with a new token. The user is troubled only if a refresh cannot give one.
    fn get_token(&mut self, challenge: &Parameters, may_refresh: bool) -> Outcome<()> {
        self.new_tokens += 1;
        if self.new_tokens > MAX_NEW_TOKENS {
            return Err("the server refuses every token".into());
        }
        // The server may have changed its issuer, so both documents are read each time.
        let issuer = Issuer::discover(&self.settings, challenge)?;
        self.grant.take_if(|grant| grant.issuer != issuer.name);
        if let Some(grant) = self.grant.as_mut().filter(|_| may_refresh)
            && issuer.refresh(grant).is_ok()
        {
            return Ok(());
        }
        let mut scopes = match challenge.get("scope") {
            Some(scope) => scope.split_whitespace().map(String::from).collect(),
            None => issuer.default_scopes.clone(),
        };
        if let Some(grant) = &self.grant {
            scopes.extend(grant.scopes.clone());
        }
        if !scopes.is_empty() && lists(&issuer.metadata["scopes_supported"], "offline_access") {
            scopes.insert("offline_access".into());
        }
        self.grant = Some(issuer.sign_in(scopes, &self.settings.redirect_uri)?);
        Ok(())
    }
}

/// Reads the reply to request `id`, from a JSON body or from an event stream.
fn read_reply(response: Response, id: u64) -> Outcome<Value> {
    let content_type = response.header("Content-Type").to_lowercase();
    if !content_type.starts_with("text/event-stream") {
        return response.json();
    }
    let mut data = String::new();
    for line in response.body.lines() {
        let line = line?;
        if let Some(more) = line.strip_prefix("data:") {
            data += more;
            data.push('\n');
        } else if line.is_empty() && !data.trim().is_empty() {
            let message: Value = serde_json::from_str(&std::mem::take(&mut data))?;
            if message["method"] == "notifications/progress" {
                support::say("progress", message["params"]["progress"].clone());
            } else if message["id"] == id {
                return Ok(message);
            }
        }
    }
    Err("the stream ended before the reply".into())
}

fn answers_to(questions: &Map<String, Value>) -> Outcome<Value> {
    let mut answers = json!({});
    for (key, question) in questions {
        if question["method"] != "elicitation/create" {
            return Err(format!("this client cannot answer {}", question["method"]).into());
        }
        answers[key] = support::ask(&question["params"])?;
    }
    Ok(answers)
}

/// An authorization server whose metadata has been checked, and what this client is to tell it.
struct Issuer {
    name: String,
    metadata: Value,
    authorization_endpoint: String,
    token_endpoint: String,
    resource: String,
    default_scopes: BTreeSet<String>,
    client_id: String,
    client_secret: Option<String>,
}

impl Issuer {
    /// Follows a challenge to the server's metadata, and from there to the issuer's.
    fn discover(settings: &Settings, challenge: &Parameters) -> Outcome<Issuer> {
        let server = Url::parse(&settings.url)?;
        let protected = match challenge.get("resource_metadata") {
            Some(address) => first_document(std::slice::from_ref(address))?,
            None => first_document(&resource_locations(&server))?,
        };
        let resource = text(&protected["resource"], "resource")?;
        let is_origin = resource.strip_suffix('/').unwrap_or(&resource) == server.origin;
        if resource != settings.url && !is_origin {
            return Err(format!("the server's metadata is for {resource}").into());
        }

        let name = text(&protected["authorization_servers"][0], "issuer")?;
        let metadata = first_document(&issuer_locations(&Url::parse(&name)?))?;
        if metadata["issuer"] != name {
            return Err(format!("the metadata of {name} is another issuer's").into());
        }
        if !lists(&metadata["code_challenge_methods_supported"], "S256") {
            return Err(format!("{name} does not offer PKCE with S256").into());
        }
        let authorization_endpoint = text(&metadata["authorization_endpoint"], "endpoint")?;
        let token_endpoint = text(&metadata["token_endpoint"], "token_endpoint")?;
        require_safe(&authorization_endpoint)?;
        require_safe(&token_endpoint)?;

        let registered = &settings.registered_clients[&name];
        let takes_documents = metadata["client_id_metadata_document_supported"] == true;
        let own_document = settings.client_metadata_url.as_deref();
        let client_id = registered["client_id"]
            .as_str()
            .or(own_document.filter(|_| takes_documents))
            .ok_or(format!("this client is not registered with {name}"))?;
        let supported = protected["scopes_supported"].as_array();
        let supported = supported.into_iter().flatten().filter_map(Value::as_str);
        Ok(Issuer {
            client_id: client_id.into(),
            client_secret: registered["client_secret"].as_str().map(String::from),
            default_scopes: supported.map(String::from).collect(),
            name,
            metadata,
            authorization_endpoint,
            token_endpoint,
            resource,
        })
    }

    /// Sends the user to sign in, and exchanges the code that their browser brings back.
    fn sign_in(&self, scopes: BTreeSet<String>, redirect_uri: &str) -> Outcome<Grant> {
        let state = support::random_text();
        let verifier = support::random_text();
        let code_challenge = support::base64url(&support::sha256(&verifier));
        let scope = scopes.iter().cloned().collect::<Vec<_>>().join(" ");
        let mut query = vec![
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", redirect_uri),
            ("state", &state),
            ("code_challenge", &code_challenge),
            ("code_challenge_method", "S256"),
            ("resource", &self.resource),
        ];
        if !scope.is_empty() {
            query.push(("scope", &scope));
        }
        if scopes.contains("offline_access") {
            // Without this, an OpenID provider ignores that scope.
            query.push(("prompt", "consent"));
        }
        let endpoint = &self.authorization_endpoint;
        let joint = if endpoint.contains('?') { '&' } else { '?' };
        let address = format!("{endpoint}{joint}{}", support::encode_form(&query));

        let redirect = support::open_in_browser(&address, redirect_uri)?;
        let tokens = self.request_tokens(vec![
            ("grant_type", "authorization_code"),
            ("code", self.code_in(&redirect, &state)?),
            ("code_verifier", &verifier),
            ("redirect_uri", redirect_uri),
        ])?;
        Ok(Grant {
            issuer: self.name.clone(),
            scopes,
            access_token: text(&tokens["access_token"], "access_token")?,
            refresh_token: tokens["refresh_token"].as_str().map(String::from),
        })
    }

    /// Nothing in a redirect is believed, not even an error, until `state` and `iss` are right.
    fn code_in<'a>(&self, redirect: &'a Parameters, state: &str) -> Outcome<&'a str> {
        if parameter(redirect, "state") != Some(state) {
            return Err("the redirect is not for this sign-in".into());
        }
        let is_from_issuer = match parameter(redirect, "iss") {
            Some(iss) => iss == self.name,
            None => self.metadata["authorization_response_iss_parameter_supported"] != true,
        };
        if !is_from_issuer {
            return Err(format!("the redirect is not from {}", self.name).into());
        }
        if let Some(error) = parameter(redirect, "error") {
            return Err(format!("the sign-in failed: {error}").into());
        }
        Ok(parameter(redirect, "code").ok_or("the redirect has no code")?)
    }

    fn refresh(&self, grant: &mut Grant) -> Outcome<()> {
        let old = grant.refresh_token.as_deref().ok_or("no refresh token")?;
        let form = vec![("grant_type", "refresh_token"), ("refresh_token", old)];
        let fresh = self.request_tokens(form)?;
        grant.access_token = text(&fresh["access_token"], "access_token")?;
        if let Some(next) = fresh["refresh_token"].as_str() {
            grant.refresh_token = Some(next.into());
        }
        Ok(())
    }

    /// Adds the resource and the client's identity to `form`, and posts it to the token endpoint.
    fn request_tokens<'a>(&'a self, mut form: Vec<(&'a str, &'a str)>) -> Outcome<Value> {
        let mut headers = vec![header("Content-Type", "application/x-www-form-urlencoded")];
        form.push(("resource", &self.resource));
        let methods = &self.metadata["token_endpoint_auth_methods_supported"];
        match &self.client_secret {
            Some(secret) if methods.is_null() || lists(methods, "client_secret_basic") => {
                let id = support::encode_value(&self.client_id);
                let pair = format!("{id}:{}", support::encode_value(secret));
                let basic = format!("Basic {}", support::base64(pair.as_bytes()));
                headers.push(header("Authorization", &basic));
            }
            Some(secret) if lists(methods, "client_secret_post") => {
                form.push(("client_id", &self.client_id));
                form.push(("client_secret", secret));
            }
            _ => form.push(("client_id", &self.client_id)),
        }
        let body = support::encode_form(&form);
        let response = support::post(&self.token_endpoint, &headers, &body)?;
        match (response.status, response.json()?) {
            (200, tokens) => Ok(tokens),
            (_, refusal) => Err(format!("the issuer gave no token: {}", refusal["error"]).into()),
        }
    }
}

fn resource_locations(server: &Url) -> Vec<String> {
    let root = format!("{}/.well-known/oauth-protected-resource", server.origin);
    match server.path.trim_end_matches('/') {
        "" => vec![root],
        path => vec![format!("{root}{path}"), root],
    }
}

fn issuer_locations(issuer: &Url) -> Vec<String> {
    let origin = &issuer.origin;
    let path = issuer.path.trim_end_matches('/');
    let mut locations = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
    ];
    if !path.is_empty() {
        locations.push(format!("{origin}{path}/.well-known/openid-configuration"));
    }
    locations
}

fn first_document(locations: &[String]) -> Outcome<Value> {
    for location in locations {
        require_safe(location)?;
        let response = support::get(location)?;
        if response.status == 200 {
            return response.json();
        }
    }
    Err(format!("there is no metadata at {}", locations.join(" or ")).into())
}

/// Allows HTTPS, and plain HTTP only to this machine.
fn require_safe(address: &str) -> Outcome<()> {
    let url = Url::parse(address)?;
    let is_loopback = ["127.0.0.1", "localhost", "[::1]"].contains(&url.host.as_str());
    if url.scheme == "https" || (url.scheme == "http" && is_loopback) {
        return Ok(());
    }
    Err(format!("{address} is not a safe address").into())
}

/// The `Mcp-Param-` headers that a tool's schema asks for. A tool that asks wrongly is refused.
fn mirrored_arguments(schema: &Value, arguments: &Value) -> Outcome<Headers> {
    let marked = marked_properties(schema, arguments);
    if marked.len() != count_marks(schema) {
        return Err("the tool has an x-mcp-header that is not on a property".into());
    }
    let mut names = BTreeSet::new();
    let mut headers = Headers::new();
    for (property, value) in marked {
        let name = property["x-mcp-header"].as_str().unwrap_or_default();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let is_name = !name.is_empty() && name.chars().all(is_allowed);
        let kind = property["type"].as_str();
        let is_simple = matches!(kind, Some("string" | "integer" | "boolean"));
        if !is_name || !is_simple || !names.insert(name.to_lowercase()) {
            return Err(format!("the tool's x-mcp-header {name:?} is not allowed").into());
        }
        let text = match value {
            Value::Null => continue,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        headers.push((format!("Mcp-Param-{name}"), header_value(&text)));
    }
    Ok(headers)
}

/// Each property that has an `x-mcp-header`, at any depth, with its argument.
fn marked_properties<'a>(schema: &'a Value, arguments: &'a Value) -> Vec<(&'a Value, &'a Value)> {
    let mut marked = Vec::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        if property.get("x-mcp-header").is_some() {
            marked.push((property, &arguments[key]));
        }
        marked.extend(marked_properties(property, &arguments[key]));
    }
    marked
}

fn count_marks(schema: &Value) -> usize {
    match schema {
        Value::Array(items) => items.iter().map(count_marks).sum(),
        Value::Object(keys) => {
            let inner: usize = keys.values().map(count_marks).sum();
            inner + usize::from(keys.contains_key("x-mcp-header"))
        }
        _ => 0,
    }
}

/// Puts the text in Base64 unless a header can carry it unchanged.
fn header_value(text: &str) -> String {
    let is_plain = text.chars().all(|c| matches!(c, ' '..='~')) && text.trim() == text;
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if is_plain && !looks_encoded {
        return text.into();
    }
    format!("=?base64?{}?=", support::base64(text.as_bytes()))
}

fn parameter<'a>(parameters: &'a Parameters, name: &str) -> Option<&'a str> {
    parameters.get(name).map(String::as_str)
}

fn text(value: &Value, what: &str) -> Outcome<String> {
    let text = value.as_str().ok_or(format!("a peer sent no {what}"))?;
    Ok(text.into())
}

fn lists(array: &Value, item: &str) -> bool {
    let mut items = array.as_array().into_iter().flatten();
    items.any(|own| own == item)
}

/// The client ID metadata document.
fn document(settings: &Settings) -> Value {
    json!({
        "client_id": settings.client_metadata_url,
        "client_name": "My sign-in client",
        "application_type": "native",
        "redirect_uris": [settings.redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "token_endpoint_auth_method": "none",
    })
}
// STARTER
// use serde_json::Value;
// use support::{Outcome, Settings};
//
// /// Whatever you keep from one call to the next goes in here.
// struct Client {
//     settings: Settings,
// }
//
// impl Client {
//     fn new(settings: Settings) -> Client {
//         Client { settings }
//     }
//
//     /// Calls a tool, and returns its result, which is the object that has `content`.
//     fn call(&mut self, name: &str, arguments: &Value) -> Outcome<Value> {
//         todo!("call {name} with {arguments} at {}", self.settings.url)
//     }
// }
//
// /// The client ID metadata document, which you write in stage 4.
// fn document(settings: &Settings) -> Value {
//     todo!("describe the client at {}", settings.redirect_uri)
// }
// END

fn main() -> Outcome<()> {
    let settings = Settings::read()?;
    if settings.url == "document" {
        println!("{}", document(&settings));
        return Ok(());
    }
    let mut client = Client::new(settings);
    support::run_calls(|name, arguments| client.call(name, arguments))
}
