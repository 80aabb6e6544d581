//! A real model, behind any API that speaks OpenAI's `/chat/completions`.

use crate::endpoint_errors::{error_message, next_step};
use crate::model::{Model, text_of};
use crate::options::Options;
use crate::{excerpt, http, schema};
use anyhow::{Result, anyhow, bail};
use host::connection::reply;
use serde_json::{Value, json};
use std::time::Duration;

const PATH: &str = "/chat/completions";

pub struct Endpoint {
    client: ureq::Agent,
    url: String,
    model: String,
    key: Option<String>,
    timeout: Duration,
}

impl Endpoint {
    pub fn new(options: &Options) -> Result<Endpoint> {
        let shown = http::without_secrets(&options.endpoint);
        let query = &options.endpoint[shown.len()..];
        let base = shown.trim_end_matches('/').trim_end_matches(PATH);
        let key = std::env::var("ROVER_API_KEY").unwrap_or_default();
        Ok(Endpoint {
            client: http::client(&options.endpoint, options.timeout)?,
            url: format!("{base}{PATH}{query}"),
            model: options.model.clone(),
            key: Some(key.trim().to_string()).filter(|key| !key.is_empty()),
            timeout: options.timeout,
        })
    }

    /// Sends one request, and returns the first choice in the answer. An error's text is written to
    /// follow the words "the model at ADDRESS".
    fn post(&self, body: &Value) -> Result<Value> {
        let mut request = self.client.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut response = request
            .send(body.to_string())
            .map_err(|error| self.explain(error))?;
        let bytes = http::body(&mut response).map_err(|error| self.explain(error))?;
        let mut answer: Value = reply::parse(&bytes).unwrap_or_default();
        let status = response.status().as_u16();
        if status == 200
            && answer["choices"][0]["message"].is_object()
            && answer["choices"][0]["error"].is_null()
        {
            return Ok(answer["choices"][0].take());
        }
        let raw = String::from_utf8_lossy(&bytes);
        let wait = http::header(&response, "retry-after").and_then(|wait| wait.parse().ok());
        // A gateway that fails after it has sent the status 200 puts the real status in the body.
        let code_in_body = answer["error"]["code"].as_u64();
        let real_status = match code_in_body.map(u16::try_from) {
            Some(Ok(code)) if status == 200 => code,
            _ => status,
        };
        let advice = next_step(real_status, &raw, wait, &self.model);
        let mut message = error_message(&answer).unwrap_or(&raw).to_string();
        if let Some(key) = &self.key {
            message = message.replace(key, "[redacted]");
        }
        bail!("answered {status} ({}). {advice}", excerpt(&message))
    }

    fn explain(&self, error: ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => anyhow!(
                "did not answer within {:?}. Allow longer with --timeout",
                self.timeout
            ),
            ureq::Error::BodyExceedsLimit(limit) => {
                anyhow!("sent over {limit} bytes. Check --endpoint")
            }
            _ => anyhow!(
                "can't be reached ({error}). Start it, name another with --endpoint, or try `rover --scripted`"
            ),
        }
    }
}

impl Model for Endpoint {
    fn reply(&mut self, messages: &[Value], menu: &[Value]) -> Result<Value> {
        let function = |tool: &Value| {
            json!({"type": "function", "function": {
                "name": tool["name"], "description": tool["description"], "parameters": schema::for_model(&tool["input_schema"]),
            }})
        };
        let tools: Value = menu.iter().map(function).collect();
        let choice = self.post(&json!({"model": self.model, "messages": messages, "tools": tools}));
        let has_run_tools = messages.iter().any(|message| message["role"] == "tool");
        let caution = if has_run_tools {
            ". The calls above stand, so running the task again would repeat them"
        } else {
            ""
        };
        let place = http::without_secrets(&self.url);
        let mut choice =
            choice.map_err(|error| anyhow!("the model at {place} {error}{caution}"))?;
        if let Some(problem) = why_incomplete(&choice) {
            bail!("{problem}{caution}");
        }
        choice["message"]["role"] = json!("assistant");
        Ok(choice["message"].take())
    }
}

/// Explains a reply that the endpoint cut short. Returns `None` if the reply is complete.
fn why_incomplete(choice: &Value) -> Option<String> {
    let text = excerpt(&text_of(&choice["message"]));
    let reason = choice["finish_reason"].as_str()?.to_lowercase();
    if matches!(reason.as_str(), "length" | "model_length" | "max_tokens") {
        return Some(format!(
            "the model ran out of tokens in the middle of its reply ({text}). Raise the endpoint's limit"
        ));
    }
    let has_calls = !choice["message"]["tool_calls"][0].is_null();
    // This matches `content_filter`, and Gemini's `function_call_filter: MALFORMED_FUNCTION_CALL`.
    let was_rejected = reason.contains("filter") || reason.contains("malformed");
    if reason == "error" || (was_rejected && !has_calls) {
        return Some(format!(
            "the endpoint broke off the model's reply ({text}) with `{}`. Reword the task, or try another model",
            excerpt(&reason)
        ));
    }
    None
}
