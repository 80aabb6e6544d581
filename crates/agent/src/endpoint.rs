//! A real model, behind any API that speaks OpenAI's `/chat/completions`.

use crate::model::Model;
use crate::options::Options;
use crate::{excerpt, http};
use anyhow::{Result, anyhow, bail, ensure};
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

    fn post(&self, body: &Value) -> Result<Value> {
        let mut request = self.client.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut response = request
            .send(body.to_string())
            .map_err(|error| self.explain(error))?;
        let bytes = http::body(&mut response).map_err(|error| self.explain(error))?;
        let mut answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let status = response.status().as_u16();
        if status == 200 && answer["choices"][0]["message"].is_object() {
            return Ok(answer["choices"][0].take());
        }
        let advice = match status {
            401 | 403 => "Check the key in ROVER_API_KEY".into(),
            404 => format!(
                "Check that --endpoint ends with /v1, and that it has the model `{}`",
                self.model
            ),
            429 => match http::header(&response, "retry-after")
                .and_then(|wait| wait.parse::<u64>().ok())
            {
                Some(seconds) => {
                    format!("That is its rate limit, and it asks you to wait {seconds} seconds")
                }
                None => "That is its rate limit or your quota. Wait a while".into(),
            },
            400 | 422 => "Check that the model can use tools".into(),
            500.. => "See its own log".into(),
            _ => "That is no chat completion. Check --endpoint".to_string(),
        };
        let raw = String::from_utf8_lossy(&bytes);
        let said = answer["error"]["message"].as_str().unwrap_or(&raw);
        let said = self
            .key
            .as_ref()
            .map_or(said.into(), |key| said.replace(key, "[redacted]"));
        bail!("answered {status} ({}). {advice}", excerpt(&said))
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
                "name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"],
            }})
        };
        let tools: Value = menu.iter().map(function).collect();
        let choice = self.post(&json!({"model": self.model, "messages": messages, "tools": tools}));
        let acted = messages.iter().any(|message| message["role"] == "tool");
        let caution = if acted {
            ". The calls above stand, so running the task again would repeat them"
        } else {
            ""
        };
        let place = http::without_secrets(&self.url);
        let mut choice =
            choice.map_err(|error| anyhow!("the model at {place} {error}{caution}"))?;
        ensure!(
            choice["finish_reason"] != "length",
            "the model ran out of tokens in the middle of its reply ({}). Raise the endpoint's limit{caution}",
            excerpt(choice["message"]["content"].as_str().unwrap_or(""))
        );
        Ok(choice["message"].take())
    }
}
