//! Turns an error from a model's API into a next step for the user.
//!
//! APIs disagree about statuses. For example, a model with no support for tools gives 400 on
//! Ollama, 500 on llama.cpp and 404 on OpenRouter. So we look for known phrases in the error's text
//! first, and use the status only if none is found.

use serde_json::Value;

const TOO_LONG: [&str; 10] = [
    "context size",
    "context length",
    "context window",
    "maximum model length",
    "input token count",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum prompt length",
    "too many tokens",
];
const TOOLS: [&str; 7] = [
    "tools",
    "tool use",
    "tool calling",
    "tool calls",
    "tool choice",
    "function calling",
    "function calls",
];
/// Phrases that say that a model cannot use tools. `@` stands for any of [`TOOLS`].
const NO_TOOLS: [&str; 11] = [
    "not support @",
    "doesnt support @",
    "that support @",
    "@ is not supported",
    "@ are not supported",
    "@ not supported",
    "@ is not enabled",
    "@ requires",
    "@ param requires",
    "unsupported param: @",
    "unsupported parameter: @",
];

/// Finds the error's message. Each API puts it at a different place in its JSON.
pub fn error_message(answer: &Value) -> Option<&str> {
    let places = [
        "/error/message",
        "/0/error/message",
        "/choices/0/error/message",
        "/error",
        "/message",
        "/detail",
    ];
    places
        .iter()
        .find_map(|place| answer.pointer(place)?.as_str())
}

/// Says what the user should do about an error. `body` is the whole response, because some APIs
/// give the cause only in a field such as `code` or `type`.
pub fn next_step(status: u16, body: &str, retry_after: Option<u64>, model: &str) -> String {
    let body = body
        .to_lowercase()
        .replace('_', " ")
        .replace(['`', '\'', '"', '\\'], "");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    let lacks_tools = |form: &&str| {
        TOOLS
            .iter()
            .any(|tools| body.contains(&form.replace('@', tools)))
    };
    match (status, retry_after) {
        (429, Some(seconds)) => format!("That is its rate limit, and it asks you to wait {seconds} seconds"),
        (429, None) => "That is its rate limit or your quota. Wait a while".into(),
        _ if says(&["invalid schema", "function declarations"]) => {
            "It does not accept a tool's schema. Remove that tool from the policy".into()
        }
        _ if status == 413 || says(&TOO_LONG) => "The conversation is too long for the model's context. \
            Give it a larger one (llama.cpp's -c, Ollama's OLLAMA_CONTEXT_LENGTH), or use a shorter task or menu".into(),
        _ if NO_TOOLS.iter().any(lacks_tools) => {
            "Check that the model can use tools, and that its server was started with them on".into()
        }
        _ if matches!(status, 401 | 403) || says(&["api key"]) => "Check the key in ROVER_API_KEY".into(),
        (402, _) => "Check your account's credit".into(),
        (404, _) => format!("Check that --endpoint ends with /v1, and that it has the model `{model}`"),
        _ if says(&["invalid model", "model not found"]) => format!("Check that it has the model `{model}`"),
        (503, _) => "It is busy, or still loading the model. Try again in a moment".into(),
        (400 | 422, _) => "It refused the request for that reason. See its own log for more".into(),
        (500.., _) => "See its own log".into(),
        _ => "That answer is not a chat completion. Check --endpoint".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_found_under_any_status() {
        let long = "too long for the model's context";
        let tools = "can use tools";
        for (status, body, wanted) in [
            (400, "the prompt exceeds the context size", long),
            (500, r#"{"type":"exceed_context_size_error"}"#, long),
            (
                400,
                "Prompt contains 9 tokens, too large for model with 8 maximum context length",
                long,
            ),
            (
                400,
                "The input token count (9) exceeds the maximum number of tokens allowed (8).",
                long,
            ),
            (
                400,
                "registry.ollama.ai/library/gemma3:latest does not support tools",
                tools,
            ),
            (500, "tools param requires --jinja flag", tools),
            (500, "Unsupported param: tools", tools),
            (
                400,
                r#"\"auto\" tool choice requires --enable-auto-tool-choice"#,
                tools,
            ),
            (404, "No endpoints found that support tool use.", tools),
            (400, "Function calling is not enabled for this model", tools),
            (
                400,
                "API key not valid. Please pass a valid API key.",
                "ROVER_API_KEY",
            ),
            (
                400,
                "Invalid schema for function 'a': array schema missing items.",
                "a tool's schema",
            ),
            (400, "Invalid model: qwen3", "has the model `qwen3`"),
            (429, "too many tokens this minute", "rate limit"),
            (
                500,
                "Failed to parse tool call arguments as JSON",
                "See its own log",
            ),
            (400, "Expected last role User or Tool", "for that reason"),
        ] {
            let given = next_step(status, body, None, "qwen3");
            assert!(given.contains(wanted), "{body}: {given}");
        }
    }
}
