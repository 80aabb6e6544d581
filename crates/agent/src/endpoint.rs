//! A real model, behind any API that speaks OpenAI's `/chat/completions`.

use crate::advice::{advice, complaint};
use crate::model::{Model, words_of};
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
        // A gateway that has begun its answer with 200 can only put the true status inside it.
        let inner = answer["error"]["code"]
            .as_u64()
            .and_then(|code| code.try_into().ok());
        let advice = advice(
            inner.filter(|_| status == 200).unwrap_or(status),
            &raw,
            wait,
            &self.model,
        );
        let said = complaint(&answer).unwrap_or(&raw);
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
                "name": tool["name"], "description": tool["description"], "parameters": schema::for_model(&tool["input_schema"]),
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
        let said = excerpt(&words_of(&choice["message"]));
        let has_calls = !choice["message"]["tool_calls"][0].is_null();
        match choice["finish_reason"]
            .as_str()
            .unwrap_or_default()
            .to_lowercase()
            .as_str()
        {
            "length" | "model_length" | "max_tokens" => bail!(
                "the model ran out of tokens in the middle of its reply ({said}). Raise the endpoint's limit{caution}"
            ),
            // Such as `content_filter`, or Gemini's `function_call_filter: MALFORMED_FUNCTION_CALL`.
            why if why == "error"
                || !has_calls && (why.contains("filter") || why.contains("malformed")) =>
            {
                bail!(
                    "the endpoint broke off the model's reply ({said}) with `{}`. Reword the task, or try another model{caution}",
                    excerpt(why)
                )
            }
            _ => {}
        }
        choice["message"]["role"] = json!("assistant");
        Ok(choice["message"].take())
    }
}
