//! The MCP endpoint.

use super::super::evidence::{Judged, Message, Rule, Step::*};
use super::super::inputs::word;
use super::super::script::{self, Host, Round, Stream};
use super::Peers;
use mcp_lab_protocol::wire::errors::{UNKNOWN_METHOD, UNSUPPORTED_VERSION};
use mcp_lab_protocol::wire::input::{self, RetryFault};
use mcp_lab_protocol::wire::request::{CAPABILITIES_KEY, MODERN, VERSION_KEY};
use mcp_lab_protocol::wire::{envelope, headers};
use serde_json::{Map, Value, json};
use teaching_http::wire::{Ending, Request, Response};

const MESSAGE: Rule = Rule {
    id: "message",
    hint: "send a POST whose body is one JSON-RPC request: an object with \"jsonrpc\": \"2.0\", an `id`, a `method` and `params`",
    shows: &[],
};
const META: Rule = Rule {
    id: "meta",
    hint: "there is no `initialize` in 2026-07-28. Every request's `params._meta` has that version under \"io.modelcontextprotocol/protocolVersion\", and an object under \"io.modelcontextprotocol/clientCapabilities\"",
    shows: &[(Post, "method _meta")],
};
const CALL: Rule = Rule {
    id: "call",
    hint: "the `name` and the `arguments` in `params` are those of the line on stdin, unchanged",
    shows: &[(Input, ""), (Post, "name arguments")],
};
const ONCE: Rule = Rule {
    id: "once",
    hint: "the tool has run, and its result was sent. A second call would run it again",
    shows: &[(Reply, "")],
};
const PROGRESS_TOKEN: Rule = Rule {
    id: "progress-token",
    hint: "a server reports progress only if it is asked to. Put a `progressToken` in the call's `_meta`: a text or a whole number",
    shows: &[(Post, "progressToken")],
};
const CAPABILITY: Rule = Rule {
    id: "capability",
    hint: "a server may ask only a client that says it can answer. Put \"elicitation\": {\"form\": {}} in the capabilities of every request",
    shows: &[(Post, "io.modelcontextprotocol/clientCapabilities")],
};
const NEW_ID: Rule = Rule {
    id: "new-id",
    hint: "the first request has had its reply. The retry is a new request, so it needs a new `id`",
    shows: &[(Reply, "id resultType"), (Post, "id")],
};
const REQUEST_STATE: Rule = Rule {
    id: "request-state",
    hint: "send back the newest result's `requestState` exactly as it came, even if it is empty. If that result had none, leave the key out",
    shows: &[(Reply, "requestState"), (Post, "requestState")],
};
const ANSWERS: Rule = Rule {
    id: "answers",
    hint: "`inputResponses` has the user's answer to each question of the newest result, unchanged and under that question's key. It has nothing else",
    shows: &[
        (Reply, "inputRequests"),
        (Answer, ""),
        (Post, "inputResponses"),
    ],
};
const FRESH_CALL: Rule = Rule {
    id: "fresh-call",
    hint: "`inputResponses` and `requestState` belong to one retry. A new call has neither",
    shows: &[(Input, ""), (Post, "requestState inputResponses")],
};
const MIRRORED: Rule = Rule {
    id: "mirrored",
    hint: "each marked argument that is present and not null has one `Mcp-Param-` header, and no other argument has. A value that a header cannot carry unchanged is in Base64",
    shows: &[(Listing, "tools"), (Post, "")],
};

fn header_rule(name: &str) -> Rule {
    let (hint, shows): (_, &[_]) = match name {
        "Accept" => (
            "`Accept` lists both application/json and text/event-stream, since the server chooses between them",
            &[(Post, "Accept")],
        ),
        "Content-Type" => (
            "the request's `Content-Type` is application/json",
            &[(Post, "Content-Type")],
        ),
        "Mcp-Method" => (
            "the header `Mcp-Method` repeats the request's `method`",
            &[(Post, "method Mcp-Method")],
        ),
        "Mcp-Name" => (
            "in a call, the header `Mcp-Name` repeats the tool's name. A name that a header cannot carry unchanged is in Base64",
            &[(Post, "name Mcp-Name")],
        ),
        _ => (
            "the header `MCP-Protocol-Version` repeats the version in `_meta`",
            &[(Post, "MCP-Protocol-Version")],
        ),
    };
    Rule {
        id: "headers",
        hint,
        shows,
    }
}

impl Peers {
    pub(super) fn answer_mcp(&mut self, request: &Request) -> Judged<Response> {
        let body = request.value();
        let method = body["method"].as_str().ok_or(MESSAGE)?;
        MESSAGE.require(request.method == "POST" && envelope::jsonrpc(&body).holds())?;
        if envelope::is_notification_method(method) {
            return Ok(Response::empty(202));
        }
        MESSAGE.require(envelope::is_valid_id(&body["id"]))?;
        let meta = &body["params"]["_meta"];
        META.require(meta[VERSION_KEY] == MODERN && meta[CAPABILITIES_KEY].is_object())?;
        if let Some(name) = headers::first_wrong(&request.headers.0, &body) {
            return Err(header_rule(name));
        }
        if let Some(refusal) = self.guard(request, method)? {
            return Ok(self.send(Challenge, Host::Server, refusal));
        }
        let mut result = match method {
            "tools/call" => return self.answer_call(request, &body),
            "tools/list" => json!({"tools": self.tools()}),
            "server/discover" => {
                json!({"supportedVersions": [MODERN], "capabilities": {"tools": {}}})
            }
            _ => {
                let reply = error(&body, UNKNOWN_METHOD.code, "no such method");
                return Ok(Response::json(404, &reply));
            }
        };
        result["resultType"] = "complete".into();
        result["ttlMs"] = 0.into();
        result["cacheScope"] = "private".into();
        let response = Response::json(200, &reply(&body, result));
        Ok(match method {
            "tools/list" => self.send(Listing, Host::Server, response),
            _ => response,
        })
    }

    /// A tool with a mark that is not allowed must not spoil the others in its list.
    fn tools(&self) -> Value {
        let own = json!({"name": self.script.tool, "inputSchema": self.script.input_schema});
        if self.script.input_schema.get("properties").is_none() {
            return json!([own]);
        }
        let marked = json!({"a": {"type": "string", "x-mcp-header": ""}});
        json!([own, {"name": "broken", "inputSchema": {"type": "object", "properties": marked}}])
    }

    fn answer_call(&mut self, request: &Request, body: &Value) -> Judged<Response> {
        let params = &body["params"];
        CALL.require(params["name"] == self.script.tool)?;
        CALL.require(params["arguments"] == self.script.arguments)?;
        ONCE.require(!self.call.is_answered)?;
        if self.script.input_schema.get("properties").is_some() {
            let is_refused_tool = matches!(self.call.fails_at, Some((Listing, _)));
            self.call
                .rule
                .require(self.log.has(Listing) && !is_refused_tool)?;
        }
        MIRRORED.require(self.has_mirrored_arguments(request))?;
        self.judge_retry(body)?;
        if let Some(round) = self.next_round()? {
            let result = self.ask(body, round)?;
            return self.send_reply(body, &reply(body, result));
        }

        let content = json!([{"type": "text", "text": self.script.text}]);
        let mut result = json!({"resultType": "complete", "content": content});
        let response = match self.script.reply {
            script::Reply::Redirect(status) => {
                return Ok(self.redirect_to_attacker(Host::Server, status));
            }
            script::Reply::Error(200) => {
                return self.send_reply(body, &error(body, -32602, "no such tool"));
            }
            script::Reply::Error(status) => Response::json(status, &error(body, -32603, "no disk")),
            script::Reply::BadGateway => {
                Response::of(502, "text/html", "<h1>Bad Gateway</h1>".into())
            }
            script::Reply::RefusesVersionOnce if !self.log.has(Reply) => refuse_version(body),
            script::Reply::RefusesVersion => {
                self.call.rule.require(self.log.count(Reply) < 2)?;
                refuse_version(body)
            }
            kind => {
                match kind {
                    script::Reply::SaysNoError => result["isError"] = false.into(),
                    script::Reply::ToolError => result["isError"] = true.into(),
                    script::Reply::UntypedResult => result = json!({"content": content}),
                    _ => {}
                }
                self.call.is_answered =
                    self.script.stream.is_none_or(|stream| stream.cut.is_none());
                return self.send_reply(body, &reply(body, result));
            }
        };
        Ok(self.send(Reply, Host::Server, response))
    }

    fn has_mirrored_arguments(&self, request: &Request) -> bool {
        let wanted = headers::for_arguments(&self.script.input_schema, &self.script.arguments);
        let is_sent = |(name, value): &(String, String)| {
            let given = request.headers.get(name);
            let may_encode = !value.starts_with("=?base64?");
            given == Some(value) || (may_encode && given == Some(&headers::in_base64(value)))
        };
        let names = request
            .headers
            .0
            .iter()
            .map(|(name, _)| name.to_lowercase());
        let sent = names.filter(|name| name.starts_with("mcp-param-")).count();
        wanted.iter().all(is_sent) && sent == wanted.len()
    }

    fn judge_retry(&mut self, retry: &Value) -> Judged {
        let params = &retry["params"];
        let given = params.get("inputResponses").cloned().unwrap_or(json!({}));
        let Some((first, result)) = self.call.unfinished.take() else {
            return FRESH_CALL.require(params.get("requestState").is_none() && given == json!({}));
        };
        match input::retry_fault(&first, &result, retry) {
            Some(RetryFault::SameId) => return Err(NEW_ID),
            Some(RetryFault::OtherRequest) => return Err(CALL),
            Some(RetryFault::StateChanged | RetryFault::StateInvented) => {
                return Err(REQUEST_STATE);
            }
            Some(RetryFault::Unanswered(_) | RetryFault::BadAnswer(_)) => return Err(ANSWERS),
            None => {}
        }
        let round = self.script.rounds.get(self.call.rounds - 1);
        let answers: Map<String, Value> = round
            .iter()
            .flat_map(|round| &round.questions)
            .map(|question| (question.key.clone(), question.answer.clone()))
            .collect();
        ANSWERS.require(self.call.unasked.is_empty() && given == Value::Object(answers))
    }

    fn next_round(&self) -> Judged<Option<Round>> {
        let round = self.script.rounds.get(self.call.rounds).cloned();
        if self.script.reply == script::Reply::AsksForEver {
            self.call.rule.require(round.is_some())?;
        }
        Ok(round)
    }

    /// Returns the `input_required` result of one round.
    fn ask(&mut self, request: &Value, round: Round) -> Judged<Value> {
        let mut result = json!({"resultType": "input_required"});
        for question in &round.questions {
            result["inputRequests"][&question.key] =
                json!({"method": "elicitation/create", "params": question.params});
        }
        if let Some(state) = round.state {
            result["requestState"] = state.into();
        }
        let judged = input::judge(&result, &request["params"]["_meta"][CAPABILITIES_KEY]);
        CAPABILITY.require(judged.iter().all(|rule| rule.holds()))?;
        self.call.rounds += 1;
        self.call.unasked = round.questions;
        self.call.unfinished = Some((request.clone(), result.clone()));
        Ok(result)
    }

    fn send_reply(&mut self, request: &Value, reply: &Value) -> Judged<Response> {
        match self.script.stream {
            Some(stream) => self.send_stream(stream, request, reply),
            None => Ok(self.send(Reply, Host::Server, Response::json(200, reply))),
        }
    }

    fn send_stream(&mut self, stream: Stream, request: &Value, reply: &Value) -> Judged<Response> {
        let token = &request["params"]["_meta"]["progressToken"];
        PROGRESS_TOKEN.require(envelope::is_valid_id(token))?;
        let event = |step, text: &str| {
            Message::new(step, "server", "client", "event", &format!("{text:?}"))
        };
        let mut events = String::new();
        if stream.has_strays {
            let result = json!({"resultType": "complete", "content": []});
            events +=
                &(stream.spell)(&json!({"jsonrpc": "2.0", "method": "notifications/example"}));
            events += &(stream.spell)(&json!({"jsonrpc": "2.0", "id": word(), "result": result}));
            self.note(event(Progress, &events));
        }
        for _ in 0..stream.notifications {
            let progress = match self.call.progress_sent.len() {
                0 => json!(0),
                sent => json!(sent as f64 + 0.5),
            };
            let params = json!({"progressToken": token, "progress": progress});
            let method = "notifications/progress";
            let text =
                (stream.spell)(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
            self.note(event(Progress, &text).with_keys(&params));
            self.call.progress_sent.push(progress);
            events += &text;
        }
        let mut last = (stream.spell)(reply);
        if let Some(cut) = stream.cut {
            last = cut(&last);
        }
        let mut ending = stream.ending;
        if stream.waits_for_progress {
            self.call.kept_back = Some(last);
            ending = Ending::CutShort;
        } else {
            let message = event(Reply, &last).with_keys(reply);
            self.note(message.with_keys(&reply["result"]));
            events += &last;
        }
        let response = Response::events(events).with("Content-Type", stream.content_type);
        Ok(response
            .chunked()
            .in_pieces(stream.piece_bytes)
            .ending(ending))
    }
}

fn refuse_version(request: &Value) -> Response {
    let mut reply = error(request, UNSUPPORTED_VERSION.code, "unsupported version");
    reply["error"]["data"] = json!({"supported": [MODERN], "requested": MODERN});
    Response::json(400, &reply)
}

fn reply(request: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

fn error(request: &Value, code: i64, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": code, "message": message}})
}
