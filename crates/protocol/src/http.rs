//! A server on Streamable HTTP: its headers, its session and its two kinds of response.

use crate::link::{Heard, Lost};
use crate::record::Record;
use crate::response::Response;
use crate::rules::MODERN;
use mcp_lab::ipc::http::Request;
use serde_json::Value;
use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const MAX_EVENT_IDS: usize = 10_000;
const STREAM_ENDS_WITHIN: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Endpoint {
    pub url: String,
    /// The user's own. Their values go to the server, and nowhere else.
    pub headers: Vec<(String, String)>,
    /// The kit's `http-request`.
    pub program: PathBuf,
}

/// A header to send in place of the usual one, or with `None` to leave out.
pub type Edit<'a> = (&'a str, Option<&'a str>);

pub struct Http {
    pub endpoint: Endpoint,
    pub session: Option<String>,
    /// What `initialize` agreed on.
    pub agreed: Option<&'static str>,
    /// `Mcp-Param-…` headers, for the next request.
    pub parameters: Vec<(String, String)>,
    /// To the last request.
    pub response: Option<Response>,
    event_ids: HashSet<String>,
}

impl Http {
    pub fn new(endpoint: &Endpoint) -> Http {
        Http {
            endpoint: endpoint.clone(),
            session: None,
            agreed: None,
            parameters: Vec::new(),
            response: None,
            event_ids: HashSet::new(),
        }
    }

    /// Sends one request, with the headers that its body calls for, and reads the response's head.
    pub fn send(
        &mut self,
        record: &mut Record,
        method: &str,
        body: &str,
        edits: &[Edit],
        deadline: Instant,
    ) -> Result<Response, Lost> {
        let message: Value = serde_json::from_str(body).unwrap_or_default();
        let params = &message["params"];
        let mut headers = Vec::new();
        let mut add = |name: &str, value: Option<&str>| {
            headers.extend(value.map(|value| (name.to_string(), value.to_string())))
        };
        add(
            "Accept",
            Some(if method == "GET" {
                "text/event-stream"
            } else {
                "application/json, text/event-stream"
            }),
        );
        add(
            "Content-Type",
            (method == "POST").then_some("application/json"),
        );
        if record.revision == MODERN {
            add(
                "MCP-Protocol-Version",
                params["_meta"][VERSION_KEY].as_str().or(Some(MODERN)),
            );
            add("Mcp-Method", message["method"].as_str());
            add(
                "Mcp-Name",
                params["name"].as_str().or(params["uri"].as_str()),
            );
        } else {
            add(
                "MCP-Protocol-Version",
                self.agreed.filter(|agreed| *agreed >= "2025-06-18"),
            );
            add("Mcp-Session-Id", self.session.as_deref());
        }
        headers.append(&mut self.parameters);
        let mut shown = method.to_string();
        let own = self
            .endpoint
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), Some(value.as_str())));
        for (name, value) in own.chain(edits.iter().copied()) {
            headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
            headers.extend(value.map(|value| (name.into(), value.into())));
        }
        for (name, value) in edits {
            shown += &value.map_or(format!(", no {name}"), |value| format!(", {name}: {value}"));
        }
        record.sent(&shown, body.as_bytes());
        let request = Request {
            method: method.into(),
            url: self.endpoint.url.clone(),
            headers,
            body: body.into(),
        };
        let response = Response::to(&self.endpoint.program, &request, deadline)?;
        let (status, is_usual) = (response.status, edits.is_empty() && method == "POST");
        Err(Lost::Obstacle(match status {
            300..=399 if is_usual => format!(
                "the server redirects ({status}) to {}, and only the address that you give is contacted. Give that one, if you trust it",
                response.header("location").unwrap_or("no address")
            ),
            401 => "the server wants authorization (401). Give --header 'Authorization: Bearer TOKEN', with a token that it takes".into(),
            403 if is_usual && self.response.is_none() => "the server forbids us (403). Check the address, and any --header".into(),
            429 => "the server asks us to slow down (429). Try again later".into(),
            _ => return Ok(response),
        }))
    }

    /// The next message in the response to the last request.
    pub fn next(&mut self, record: &mut Record, deadline: Instant) -> Heard {
        loop {
            let response = self.response.as_mut().ok_or(Lost::Silence)?;
            let (head, is_success) = (response.head(), response.status < 300);
            let Some((id, data)) = response.next(deadline)? else {
                self.resume(record, deadline)?;
                continue;
            };
            record.heard(&head, &data);
            if let Some(id) =
                id.filter(|_| self.session.is_some() && self.event_ids.len() < MAX_EVENT_IDS)
            {
                let is_new = self.event_ids.insert(mcp_lab::message::excerpt(&id));
                record.require(
                    "event-ids",
                    is_new,
                    &format!("an earlier event also had the id {id}"),
                );
            }
            if data.trim_ascii().is_empty() {
                record.set_aside();
                continue;
            }
            let message = serde_json::from_str(&String::from_utf8_lossy(&data))
                .ok()
                .filter(Value::is_object);
            if !is_success
                && message
                    .as_ref()
                    .is_none_or(|message| message.get("jsonrpc").is_none())
            {
                return Err(Lost::Ended(format!(
                    "the response was {head}, with no JSON-RPC error in it"
                )));
            }
            record.require(
                "utf8-out",
                str::from_utf8(&data).is_ok(),
                "this has bytes that are not UTF-8",
            );
            record.require(
                "body-json",
                message.is_some(),
                "this is not a JSON-RPC message",
            );
            let is_stream = response.is_stream();
            let is_known = is_stream || response.media_type() == "application/json";
            match message {
                Some(message) => {
                    if is_success {
                        record.require(
                            "content-type",
                            is_known,
                            &format!("the response was {head}"),
                        );
                    }
                    return Ok(message);
                }
                None if is_stream => record.set_aside(),
                None => return Err(Lost::Explained),
            }
        }
    }

    /// Before 2026-07-28 a server may close a stream early, for the client to take it up again.
    fn resume(&mut self, record: &mut Record, deadline: Instant) -> Result<(), Lost> {
        let response = self.response.as_ref().ok_or(Lost::Silence)?;
        let Some(id) = response
            .last_event
            .clone()
            .filter(|_| record.revision != MODERN)
        else {
            record.heard(&response.head(), b"");
            return Err(Lost::Ended(format!(
                "the response ({}) ended with no reply in it",
                response.head()
            )));
        };
        std::thread::sleep(
            response
                .retry
                .min(deadline.saturating_duration_since(Instant::now())),
        );
        self.response =
            Some(self.send(record, "GET", "", &[("Last-Event-ID", Some(&id))], deadline)?);
        Ok(())
    }

    /// The rules about a response that has brought its reply.
    pub fn judge_response(&mut self, record: &mut Record, reply: &Value) {
        let Some(response) = &mut self.response else {
            return;
        };
        if reply.get("result").is_some() {
            let status = response.status;
            record.require(
                "result-status",
                status == 200,
                &format!("the status was {status}"),
            );
        }
        if response.is_stream() {
            let is_unbuffered = response.header("x-accel-buffering") == Some("no");
            record.require(
                "stream-unbuffered",
                is_unbuffered,
                "the stream came without it",
            );
            // A stream that was taken up again may stay open for other messages.
            if !record.is_broken("stream-ends") && !response.is_resumed {
                let ends = response.ends_by(Instant::now() + STREAM_ENDS_WITHIN);
                record.require(
                    "stream-ends",
                    ends,
                    "the stream was still open a second later",
                );
            }
        }
    }

    pub fn is_local(&self) -> bool {
        let authority = self
            .endpoint
            .url
            .split(['/', '?'])
            .nth(2)
            .unwrap_or_default();
        let host = authority
            .rsplit('@')
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let name = host.split(':').next().unwrap_or_default();
        host.starts_with("[::1]")
            || name == "localhost"
            || name
                .parse()
                .is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback())
    }
}
