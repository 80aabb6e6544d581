//! The steps of each request, with no transport involved.
//!
//! Most requests take three steps. One of the learner's functions validates the input, the store is
//! read or written, and another of the learner's functions builds the result. These methods block,
//! so `server` calls them on a separate thread.

use crate::answers::{
    Answers, OwnTool, call_learner, call_own_tool, learner_error, parse_returned,
};
use crate::failure::Failure;
use crate::listings::{self, SEARCH_URI};
use crate::store::{Embedder, Entry, Store};
use percent_encoding::percent_decode_str;
use rmcp::model::{
    CallToolResult, ContentBlock, GetPromptResult, ListResourcesResult, ListToolsResult,
    ReadResourceResult,
};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::{Mutex, MutexGuard, PoisonError};

const PAGE_SIZE: usize = 100;
const MATCHES_FOR_A_PROMPT: usize = 50;

pub struct Memory {
    answers: Answers,
    store: Mutex<Store>,
    embedder: Option<Embedder>,
    own_tools: Vec<OwnTool>,
}

#[derive(Deserialize)]
struct Search {
    query: String,
    k: usize,
}

impl Memory {
    pub fn new(answers: Answers, store: Store, embedder: Option<Embedder>) -> Self {
        Memory {
            answers,
            store: Mutex::new(store),
            embedder,
            own_tools: Vec::new(),
        }
    }

    pub fn with_tools(self, own_tools: Vec<OwnTool>) -> Self {
        Memory { own_tools, ..self }
    }

    pub fn has_own_tool(&self, name: &str) -> bool {
        self.own_tools
            .iter()
            .any(|tool| tool.listing["name"] == name)
    }

    pub fn run_own_tool(&self, name: &str, arguments: &Value) -> Result<CallToolResult, Failure> {
        let tool = self
            .own_tools
            .iter()
            .find(|tool| tool.listing["name"] == name);
        let call = tool.ok_or(Failure::Refused("no such tool".into()))?.call;
        let arguments = arguments.clone();
        // The tool gets a connection of its own, so that it can't keep ours if it never returns.
        let store = self.store().open_again()?;
        let text =
            call_own_tool(name, move || call(&arguments, &store))?.map_err(Failure::Refused)?;
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }

    pub fn tools(&self) -> Result<ListToolsResult, Failure> {
        let mut tools = Vec::new();
        for (name, mut tool) in listings::tools() {
            if let Some(schema) = self.with_answers("memory_schema", move |answers| {
                (answers.memory_schema)(name)
            })? {
                tool["inputSchema"] = schema;
                tools.push(tool);
            }
        }
        let mut listed: ListToolsResult = parse_returned("memory_schema", json!({"tools": tools}))?;
        for OwnTool { listing, .. } in &self.own_tools {
            let tool = serde_json::from_value(listing.clone());
            listed.tools.push(tool.map_err(|error| {
                anyhow::anyhow!("your own tool's `listing` has the wrong shape: {error}")
            })?);
        }
        Ok(listed)
    }

    pub fn search(&self, arguments: &Value) -> Result<CallToolResult, Failure> {
        let matches = self.matches(arguments)?;
        let result = self.with_answers("handle_search", move |answers| {
            (answers.handle_search)(&matches)
        })?;
        Ok(parse_returned("handle_search", result)?)
    }

    /// This is separate from [`Memory::save`], so that the user can be asked between the two.
    pub fn validate_save(&self, arguments: &Value) -> Result<Value, Failure> {
        let arguments = arguments.clone();
        self.with_answers("validate_save", move |answers| {
            (answers.validate_save)(&arguments)
        })?
        .map_err(Failure::Refused)
    }

    pub fn save(&self, validated: &Value) -> Result<CallToolResult, Failure> {
        let decide = |number| {
            let validated = validated.clone();
            let (entry, result) = self.with_answers("handle_save", move |answers| {
                (answers.handle_save)(&validated, number)
            })?;
            let entry: Entry = parse_returned("handle_save", entry)?;
            if entry.id != format!("m{number}") {
                let what = format!("gave entry {number} the id {:?}", entry.id);
                return Err(learner_error("handle_save", &what));
            }
            Ok((entry, parse_returned("handle_save", result)?))
        };
        Ok(self.store().save(decide)?)
    }

    /// A cursor is the number of the newest entry on its page, so later saves don't shift pages.
    pub fn resources(&self, cursor: Option<&str>) -> Result<ListResourcesResult, Failure> {
        let from = cursor.map(str::parse).transpose().map_err(|_| {
            Failure::Refused("that cursor is not from this server. List again without one".into())
        })?;
        let (entries, next) = self.store().page(from, PAGE_SIZE)?;
        let entries = as_json(entries);
        let listing = self.with_answers("list_entries", move |answers| {
            (answers.list_entries)(&entries)
        })?;
        let mut listing: ListResourcesResult = parse_returned("list_entries", listing)?;
        listing.next_cursor = next.map(|number| number.to_string());
        Ok(listing)
    }

    pub fn read(&self, uri: &str) -> Result<ReadResourceResult, Failure> {
        if let Some(query) = uri.strip_prefix(SEARCH_URI) {
            return self.read_search(uri, query);
        }
        let uri = uri.to_string();
        let number = self
            .with_answers("validate_uri", move |answers| (answers.validate_uri)(&uri))?
            .map_err(Failure::Refused)?;
        let entry = self.store().entry(number)?;
        let entry = entry.ok_or_else(|| {
            Failure::NotFound(format!("there is no memory m{number}. List the resources"))
        })?;
        let contents = self.with_answers("read_entry", move |answers| {
            (answers.read_entry)(&json!(entry))
        })?;
        Ok(parse_returned("read_entry", contents)?)
    }

    pub fn reflect_on(&self, topic: &str) -> Result<GetPromptResult, Failure> {
        let search = json!({"query": topic, "k": MATCHES_FOR_A_PROMPT});
        let matches = self.matches(&search).map_err(|failure| match failure {
            Failure::Refused(why) => {
                Failure::Refused(format!("the topic is used as a search query, and {why}"))
            }
            other => other,
        })?;
        let topic = topic.to_string();
        let prompt = self.with_answers("reflect_on", move |answers| {
            (answers.reflect_on)(&topic, &matches)
        })?;
        Ok(parse_returned("reflect_on", prompt)?)
    }

    /// Runs a search that was asked for as a resource. The query is decoded before it is validated,
    /// so that the validator sees the text that will really be searched for.
    fn read_search(&self, uri: &str, query: &str) -> Result<ReadResourceResult, Failure> {
        let query = percent_decode_str(query)
            .decode_utf8()
            .map_err(|_| Failure::Refused("the query must be percent-encoded UTF-8".into()))?;
        let found = self.search(&json!({"query": query}))?;
        let texts = found.content.iter().filter_map(|block| block.as_text());
        let contents: Vec<Value> = texts
            .map(|block| json!({"uri": uri, "mimeType": "text/plain", "text": block.text}))
            .collect();
        Ok(parse_returned(
            "handle_search",
            json!({"contents": contents}),
        )?)
    }

    fn matches(&self, arguments: &Value) -> Result<Vec<Value>, Failure> {
        let arguments = arguments.clone();
        let validated = self.with_answers("validate_search", move |answers| {
            (answers.validate_search)(&arguments)
        })?;
        let validated = validated.map_err(Failure::Refused)?;
        let Search { query, k } = parse_returned("validate_search", validated)?;
        Ok(as_json(match &self.embedder {
            Some(embedder) => self.store().search_with(embedder, &query, k)?,
            None => self.store().search(&query, k)?,
        }))
    }

    /// Runs `call`, which calls the learner's function named `function`.
    fn with_answers<T: Send + 'static>(
        &self,
        function: &str,
        call: impl FnOnce(Answers) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let answers = self.answers;
        call_learner(function, move || call(answers))
    }

    /// Locks the store. It is safe to use even if a thread panicked while it held the lock, because
    /// the panic rolled that thread's transaction back.
    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn as_json(entries: Vec<Entry>) -> Vec<Value> {
    entries.iter().map(|entry| json!(entry)).collect()
}

#[cfg(test)]
mod tests;
