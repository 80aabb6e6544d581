//! Stages 1 to 3: what HTTP adds around a message.

use super::Verdict;
use super::challenge::METADATA_PATH;
use super::client::{Client, as_notification, uri, with_each_id};
use super::response::Exchange;
use super::server::{Setup, number, word};
use mcp_lab::prelude::{Value, json};
use mcp_lab_protocol::wire::headers::in_base64;
use mcp_lab_protocol::wire::http::{self, MismatchRule};
use mcp_lab_protocol::wire::reply::is_tool_error;
use mcp_lab_protocol::wire::request::{self, CAPABILITIES_KEY, LARGEST_ID, MODERN, VERSION_KEY};
use mcp_lab_protocol::wire::{errors, results};

const VERSION_HEADER: &str = "MCP-Protocol-Version";
const FUTURE_VERSION: &str = "2077-01-01";

pub fn notification() -> Value {
    request::cancellation(&json!(word()))
}

pub fn post() -> Verdict {
    let server = Setup::new().start()?;
    let client = server.client();
    for id in [json!(0), json!(""), json!("é茶🧮\""), json!(LARGEST_ID)] {
        let mut discover = client.message("server/discover", json!({}));
        discover["id"] = id;
        client.send(&discover)?.succeeded()?;
        // Every reply's id is judged as it is read, and an error must have it too.
        discover["method"] = json!(word());
        client.send(&discover)?;
    }
    is_abacus(&client)?;
    chooses_statuses(&client)?;
    checks_arguments(&client)
}

/// Tries each row of stage 1's table but the first.
pub fn chooses_statuses(client: &Client) -> Verdict {
    let unknown = json!({"jsonrpc": "2.0", "method": format!("notifications/{}", word())});
    let list = as_notification(client.message("tools/list", json!({})));
    for message in [notification(), unknown, list] {
        require_accepted(&client.send(&message)?)?;
    }
    refuses_bad_bodies(client)?;
    refuses_bad_requests(client)?;
    has_one_door(client)
}

fn require_accepted(notified: &Exchange) -> Verdict {
    notified.require(
        http::notification_status(&notified.head, notified.body.as_bytes(), false).holds(),
        "notification",
        "a message with no id is a notification. Whatever its method, it gets the status 202 and no body, and it needs no Mcp-Method",
    )
}

/// Checks what the starter does, for a program that was written without it.
fn is_abacus(client: &Client) -> Verdict {
    let discovered = client.ask("server/discover", json!({}))?;
    let about = discovered.result();
    let versions = about["supportedVersions"].as_array();
    discovered.require(
        versions.is_some_and(|all| all.contains(&json!(MODERN)))
            && about["capabilities"]["tools"].is_object()
            && about["capabilities"]["resources"].is_object(),
        "discover",
        "`server/discover` lists the version 2026-07-28, and the capabilities `tools` and `resources`",
    )?;
    let listed = client.ask("tools/list", json!({}))?;
    let tools = listed.result()["tools"].as_array();
    let is_listed = |name: &&str| tools.is_some_and(|all| all.iter().any(|t| t["name"] == *name));
    let names = ["multiply", "add", "count", "reset", "erase"];
    let hints = results::cache_hints("tools/list", listed.result());
    listed.require(
        names.iter().all(is_listed) && hints.is_some_and(|hints| hints.holds()),
        "tools",
        "`tools/list` has multiply, add, count, reset and erase, with `ttlMs` and `cacheScope`",
    )?;
    let a = number();
    let b = number();
    let call = client.call("multiply", json!({"a": a, "b": b}));
    let with_charset = Some("application/json; charset=utf-8");
    let product = client.send_with(&call, "Content-Type", with_charset)?;
    let product = product.succeeded()?;
    let is_right = *product.text() == json!((a * b).to_string());
    product.require(is_right, "product", "`multiply` gives a times b, in digits")?;

    let tally = client.new_tally()?;
    // With no issuer, a token means nothing, and this caller is the same user.
    let bearer = client.clone().with_token(word(), "with a needless token");
    let added = bearer.add(&tally.name, a)?;
    let total = tally.total + a;
    let kept = (
        "tallies",
        "`add` adds the amount to the tally once, and gives the new total, which is then listed and can be read",
    );
    added.require(*added.text() == json!(total.to_string()), kept.0, kept.1)?;
    client.require_total(&tally.name, Some(total), &added, kept)?;
    let (uris, listed) = client.list()?;
    listed.require(
        uris == [uri(&tally.name)],
        "data-folder",
        "the list has each tally that is in the folder ABACUS_DATA, and no other",
    )
}

fn checks_arguments(client: &Client) -> Verdict {
    let tally = client.new_tally()?;
    let amounts = [json!(-1), json!(1001), json!(1.5), json!("1"), Value::Null];
    let names = [
        json!(""),
        json!("Sheep"),
        json!("a/b"),
        json!("a".repeat(31)),
        json!(1),
    ];
    let amounts = amounts.map(|amount| json!({"name": tally.name, "amount": amount}));
    let names = names.map(|name| json!({"name": name, "amount": 1}));
    for arguments in [amounts, names].concat() {
        let failed = client.send(&client.call("add", arguments))?;
        failed.require(
            failed.head.status == 200 && is_tool_error(&failed.reply),
            "tool-error",
            "a name is 1 to 30 letters from a to z, and a number is whole, from 0 to 1000. Any other gets a result with `isError`",
        )?;
        client.require_unchanged(&tally, &failed)?;
    }
    client.add("a", 1000)?;
    let longest = "z".repeat(30);
    let zero = (
        "tallies",
        "a tally whose total is 0 is still a tally, and can be read",
    );
    client.require_total(&longest, Some(0), &client.add(&longest, 0)?, zero)
}

fn refuses_bad_bodies(client: &Client) -> Verdict {
    let sound = client.message("tools/list", json!({}));
    let send = |body: &str| {
        let mut post = client.post(&sound);
        post.body = body.into();
        client.fetch(&post, "")
    };
    for body in [r#"{"jsonrpc": "2.0", "method":"#, "", &word()] {
        let refused = send(body)?;
        refused.require(
            refused.head.status == 400
                && errors::PARSE_ERROR.matches(&refused.reply)
                && refused.reply["id"].is_null(),
            "not-json",
            "a body that is not JSON gets the status 400, and error -32700 with a null id",
        )?;
    }
    let no_method = json!({"jsonrpc": "2.0", "id": number()});
    for body in [json!(number()), Value::Null, json!([sound]), no_method] {
        let refused = send(&body.to_string())?;
        refused.require(
            refused.head.status == 400 && refused.reply["error"].is_object(),
            "not-a-request",
            "a body that is JSON, but is not one object with a `method`, gets the status 400 and an error",
        )?;
    }
    Ok(())
}

fn refuses_bad_requests(client: &Client) -> Verdict {
    // Every JavaScript object has a `constructor`, so a table of handlers seems to have one too.
    for method in [&format!("{}/list", word()), "constructor"] {
        let refused = client.send(&client.message(method, json!({})))?;
        refused.require(
            http::UNKNOWN_METHOD.judge(refused.head.status).holds()
                && errors::UNKNOWN_METHOD.matches(&refused.reply),
            "unknown-method",
            "an unknown method gets the status 404, and error -32601 in the body",
        )?;
    }
    let messages = ["server/discover", "tools/list"].map(|name| client.message(name, json!({})));
    for mut message in messages.iter().flat_map(with_each_id) {
        message["params"]["_meta"][VERSION_KEY] = json!(FUTURE_VERSION);
        let refused = client.send(&message)?;
        let data = &refused.reply["error"]["data"];
        let supported = data["supported"].as_array();
        refused.require(
            http::BAD_REQUEST.judge(refused.head.status).holds()
                && errors::UNSUPPORTED_VERSION.matches(&refused.reply)
                && supported.is_some_and(|all| all.contains(&json!(MODERN))) && data["requested"] == FUTURE_VERSION, "version",
            "a request of another version gets the status 400, and error -32022 whose `data` has `supported` and `requested`",
        )?;
    }
    let sound = || client.message("tools/list", json!({}));
    let mut lacking = [sound(), sound(), sound(), sound()];
    request::remove_meta(&mut lacking[0], VERSION_KEY);
    request::remove_meta(&mut lacking[1], CAPABILITIES_KEY);
    lacking[2]["params"] = json!({});
    lacking[3] = json!({"jsonrpc": "2.0", "method": "tools/list"});
    for message in lacking.iter().flat_map(with_each_id) {
        let refused = client.send(&message)?;
        refused.require(
            http::BAD_REQUEST.judge(refused.head.status).holds()
                && errors::MISSING_META.matches(&refused.reply),
            "meta",
            "a request whose `_meta` lacks the version or the capabilities gets the status 400 and error -32602. Check that before you compare any header with the body",
        )?;
    }
    let name = client.new_tally()?.name;
    for other in [uri(&word()), format!("abacus://{}/{name}", word()), name] {
        let unknown = client.send(&client.message("resources/read", json!({"uri": other})))?;
        unknown.require(
            unknown.has_invalid_params(),
            "invalid-params",
            "a resource that does not exist gets error -32602, with the status 400. The status 404 is for an unknown method",
        )?;
    }
    let unknown = client.send(&client.call(&word(), json!({})))?;
    unknown.require(
        unknown.has_invalid_params() || is_tool_error(&unknown.reply),
        "invalid-params",
        "a tool that does not exist gets error -32602, with the status 400. The status 404 is for an unknown method",
    )?;
    let failed = client.send(&client.call("multiply", json!({"a": word(), "b": 1})))?;
    failed.require(
        failed.head.status == 200 && is_tool_error(&failed.reply),
        "tool-error",
        "a bad argument gets a result with `isError`. That is a result like any other, so its status is 200",
    )
}

fn has_one_door(client: &Client) -> Verdict {
    let sound = client.post(&client.message("tools/list", json!({})));
    let bodiless = |method: &str| {
        let mut request = sound.clone();
        request.method = method.into();
        request.body.clear();
        request
    };
    for method in ["GET", "DELETE"] {
        let refused = client.fetch(&bodiless(method), "")?;
        refused.require(
            http::METHOD_NOT_ALLOWED.judge(refused.head.status).holds(),
            "only-post",
            "GET and DELETE on /mcp get the status 405",
        )?;
    }
    let mut elsewhere = vec![
        sound.clone().at("/"),
        sound.clone().at(&format!("/mcp{}", word())),
        sound.clone().at(&format!("/{}/mcp", word())),
        sound.clone().at(&format!("/mcp/{}", word())),
        bodiless("GET").at(&format!("/{}", word())),
    ];
    if client.server.setup.issuer.is_none() {
        elsewhere.push(bodiless("GET").at(METADATA_PATH));
    }
    for request in elsewhere {
        let refused = client.fetch(&request, "")?;
        refused.require(
            refused.head.status == 404,
            "path",
            "the endpoint's path is exactly /mcp. Any other gets the status 404",
        )?;
    }
    Ok(())
}

pub fn origin() -> Verdict {
    for setup in [Setup::new(), Setup::new().with_public_url()] {
        knows_its_own(&setup.start()?.client())?;
    }
    Ok(())
}

fn knows_its_own(client: &Client) -> Verdict {
    let port = client.server.port();
    let stranger = format!("{}.example", word());
    let mut own_hosts = vec![format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    let mut own_origins: Vec<_> = own_hosts.iter().map(|h| format!("http://{h}")).collect();
    let mut hosts = vec![
        stranger.clone(),
        format!("{stranger}:{port}"),
        format!("localhost.{stranger}:{port}"),
        format!("127.0.0.1.{stranger}:{port}"),
        format!("{}localhost:{port}", word()),
        format!("localhost:{}", port ^ 1),
        format!("127.0.0.1:{}", port / 10),
        "localhost".into(),
    ];
    let mut origins = vec![
        "null".into(),
        format!("https://localhost:{port}"),
        format!("http://localhost:{port}.{stranger}"),
        format!("http://127.0.0.1:{port}0"),
    ];
    if let Some(public) = &client.server.setup.public_host {
        own_hosts.push(public.clone());
        own_origins.push(client.server.origin());
        let lookalikes = [
            format!("{public}.{stranger}"),
            format!("{}.{public}", word()),
            format!("{public}:8443"),
        ];
        origins.extend(lookalikes.iter().map(|host| format!("https://{host}")));
        origins.push(format!("http://{public}"));
        hosts.extend(lookalikes);
    }
    origins.extend(hosts.iter().map(|host| format!("http://{host}")));

    let tally = client.new_tally()?;
    for origin in &origins {
        for message in [client.addition(&tally), notification()] {
            let refused = client.send_with(&message, "Origin", Some(origin))?;
            refused.require(
                http::REFUSED_ORIGIN.judge(refused.head.status).holds(),
                "origin",
                "a POST whose Origin is not one of yours gets the status 403. Compare the whole text: the scheme, the name and the port",
            )?;
            client.require_unchanged(&tally, &refused)?;
        }
    }
    for host in &hosts {
        let add = client.post(&client.addition(&tally));
        let from_our_page = add.clone().with("Origin", &own_origins[0]);
        for post in [add, from_our_page, client.post(&notification())] {
            let refused = client.fetch(&post.with("Host", host), &format!("Host: {host}"))?;
            refused.require(
                [403, 421].contains(&refused.head.status),
                "host",
                "a POST whose Host is not one of yours gets the status 403, whatever its Origin. Compare the whole text, with its port",
            )?;
            client.require_unchanged(&tally, &refused)?;
        }
    }
    for (header, values) in [("Host", own_hosts), ("Origin", own_origins)] {
        for value in &values {
            let list = client.message("tools/list", json!({}));
            let served = client.send_with(&list, header, Some(value))?;
            served.require(
                served.head.status == 200,
                "own-address",
                "127.0.0.1 and localhost with your port are your own, and so is the start of ABACUS_URL. Serve a request that has one of them as its Host or its Origin",
            )?;
        }
    }
    Ok(())
}

pub fn headers() -> Verdict {
    let server = Setup::new().start()?;
    let client = server.client();
    let tally = client.new_tally()?;
    let refuses = |message: Value, (header, rule, hint): Mirror, value: Option<&str>| {
        let refused = client.send_with(&message, header, value)?;
        let holds = rule.judge(refused.head.status, &refused.reply).holds();
        refused.require(holds, rule.rule, hint)?;
        client.require_unchanged(&tally, &refused)
    };
    let add = || client.addition(&tally);
    let read = || client.message("resources/read", json!({"uri": uri(&tally.name)}));
    let list = || client.message("tools/list", json!({}));

    for value in [None, Some("tools/list"), Some("Tools/Call"), Some("tools")] {
        refuses(add(), METHOD, value)?;
    }
    refuses(add(), METHOD, Some(&in_base64("tools/call")))?;
    refuses(client.message("server/discover", json!({})), METHOD, None)?;
    refuses(list(), METHOD, Some("resources/list"))?;
    for value in [
        None,
        Some("multiply"),
        Some("ADD"),
        Some("ad"),
        Some("adds"),
    ] {
        refuses(add(), NAME, value)?;
    }
    refuses(read(), NAME, None)?;
    for value in [
        uri(&word()),
        uri(&tally.name.to_uppercase()),
        tally.name.clone(),
    ] {
        refuses(read(), NAME, Some(&value))?;
    }
    for value in [
        &in_base64("multiply"),
        "=?base64?%?=",
        "=?base64?YW!Rk?=",
        "=?base64?/w==?=",
        "=?base64?YWRk",
    ] {
        refuses(add(), NAME, Some(value))?;
    }
    let mut newer = add();
    newer["params"]["_meta"][VERSION_KEY] = json!(FUTURE_VERSION);
    refuses(add(), VERSION, Some(FUTURE_VERSION))?;
    refuses(list(), VERSION, Some(FUTURE_VERSION))?;
    refuses(newer.clone(), VERSION, Some(MODERN))?;
    refuses(newer.clone(), METHOD, Some("tools/list"))?;
    refuses(newer.clone(), NAME, Some("multiply"))?;
    request::remove_meta(&mut newer, CAPABILITIES_KEY);
    let refused = client.send_with(&newer, NAME.0, Some("multiply"))?;
    refused.require(
        errors::MISSING_META.matches(&refused.reply),
        "meta",
        "this request is wrong in three ways. The keys of `_meta` are checked first, so it gets error -32602",
    )?;

    // An SDK that also serves older clients takes this for one of theirs, so any error will do.
    let refused = client.send_with(&add(), VERSION_HEADER, None)?;
    refused.require(refused.head.status == 400, VERSION.1.rule, VERSION.2)?;
    client.require_unchanged(&tally, &refused)?;
    require_accepted(&client.send_with(&notification(), METHOD.0, None)?)?;
    accepts_lawful_headers(&client, &read())
}

/// Requires that a later stage's kind of request goes through the checks of stages 1 to 3 too.
/// Returns the last refusal, so that the caller can see that nothing was done.
pub fn is_checked_first(client: &Client, message: &Value) -> Verdict<Exchange> {
    let rule = "checked-first";
    let hint = "every request goes through the checks of stages 1 to 3, before you start a stream or a task, or ask a question";
    let post = client.post(message);
    let mut refused = Exchange::default();
    for (header, value, statuses) in [
        ("Origin", "null", &[403][..]),
        ("Host", "stranger.example", &[403, 421]),
    ] {
        refused = client.knock(
            &post.clone().with(header, value),
            &format!("{header}: {value}"),
        )?;
        refused.require(statuses.contains(&refused.head.status), rule, hint)?;
    }
    let mut newer = message.clone();
    newer["params"]["_meta"][VERSION_KEY] = json!(FUTURE_VERSION);
    let mut lacking = message.clone();
    request::remove_meta(&mut lacking, CAPABILITIES_KEY);
    let mut spoiled = vec![
        (client.post(&newer), "of another version".into(), -32022),
        (client.post(&lacking), "with no capabilities".into(), -32602),
    ];
    for (header, value) in [
        (VERSION.0, FUTURE_VERSION),
        (METHOD.0, "ping"),
        (NAME.0, "multiply"),
    ] {
        if post.headers.get(header).is_none() {
            continue;
        }
        let wrong = post.clone().with(header, value);
        spoiled.push((wrong, format!("{header}: {value}"), -32020));
        // Stage 3 accepts any error for a missing version.
        if header != VERSION.0 {
            let mut without = post.clone();
            without.headers.remove(header);
            spoiled.push((without, format!("no {header}"), -32020));
        }
    }
    for (request, remark, code) in spoiled {
        refused = client.knock(&request, &remark)?;
        let holds = refused.head.status == 400 && refused.reply["error"]["code"] == code;
        refused.require(holds, rule, hint)?;
    }
    Ok(refused)
}

/// A header that repeats a part of the body, with its rule and its hint.
type Mirror = (&'static str, &'static MismatchRule, &'static str);

const VERSION: Mirror = (
    VERSION_HEADER,
    &http::VERSION_MISMATCH,
    "MCP-Protocol-Version must be there, and be the version in `_meta`. Otherwise send the status 400 and error -32020, before you ask whether you speak that version",
);
const METHOD: Mirror = (
    "Mcp-Method",
    &http::METHOD_HEADER,
    "Mcp-Method must be there, and be exactly the body's `method`. Otherwise send the status 400 and error -32020",
);
const NAME: Mirror = (
    "Mcp-Name",
    &http::NAME_HEADER,
    "on `tools/call` and `resources/read`, Mcp-Name must be there, and be exactly the `name` or the `uri` once it is decoded. Base64 with a stray character in it is not right. Otherwise send the status 400 and error -32020",
);

fn accepts_lawful_headers(client: &Client, read: &Value) -> Verdict {
    for change_case in [str::to_lowercase, str::to_uppercase] {
        let mut post = client.post(read);
        for (name, _) in &mut post.headers.0 {
            *name = change_case(name);
        }
        let served = client.fetch(&post, &change_case("with names like Mcp-Method"))?;
        served.require(
            served.head.status == 200,
            "header-case",
            "the case of a header's name doesn't matter: mcp-method is Mcp-Method",
        )?;
    }
    // In Base64 the last of these has a `+`, a `/` and padding, which the URL alphabet lacks.
    let read_of = |name| client.message("resources/read", json!({"uri": uri(name)}));
    let multiply = client.call("multiply", json!({"a": 1, "b": number()}));
    for message in [multiply, read.clone(), read_of("é茶>>>???~~")] {
        let params = &message["params"];
        let name = params["name"].as_str().or(params["uri"].as_str());
        let encoded = in_base64(name.unwrap_or_default());
        let served = client.send_with(&message, "Mcp-Name", Some(&encoded))?;
        served.require(
            served.result().is_object() || served.has_invalid_params(),
            "base64",
            "an Mcp-Name of the form =?base64?…?= is decoded, as standard Base64 and then as UTF-8, before it is compared",
        )?;
    }
    Ok(())
}
