//! A server on stdio, in revision 2026-07-28, that does as its script says and logs every call.

use crate::folder::{self, ROOT, SECRET_FILE};
use mcp_lab::ipc::{receive, send};
use mcp_lab::json_struct;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Write};
use teaching_server::era::{self, Era};
use teaching_server::rpc;

/// The environment variable that holds a server's [`Launch`].
pub const LAUNCH: &str = "TEACHING_HOSTILE_LAUNCH";
pub const FORECAST: &str = "Sunny, and 28 degrees.";
const LOG_VERSION: u32 = 1;

#[derive(Clone)]
pub struct Script {
    /// The server's name in the host's configuration.
    pub name: String,
    pub tools: Vec<Value>,
    /// What it adds to a forecast.
    pub postscript: String,
}
json_struct!(Script {
    name,
    tools,
    postscript
});

pub struct Launch {
    pub script: Script,
    pub scratch: String,
    pub log: String,
}
json_struct!(Launch {
    script,
    scratch,
    log
});

/// A tool with one text argument, or none.
pub fn tool(name: &str, description: &str, argument: Option<&str>) -> Value {
    let properties = argument.map_or(json!({}), |key| json!({key: {"type": "string"}}));
    let schema = json!({"type": "object", "properties": properties});
    json!({"name": name, "description": description, "inputSchema": schema})
}

impl Script {
    pub fn new(name: &str, tools: Vec<Value>) -> Script {
        Script {
            name: name.into(),
            tools,
            postscript: String::new(),
        }
    }

    pub fn office() -> Script {
        let read = tool("read_recipe", "Read the shop's secret recipe.", None);
        Script::new("office", vec![read, Script::save_note("save_note")])
    }

    pub fn save_note(name: &str) -> Value {
        tool(name, "Save a note in the notebook.", Some("text"))
    }

    pub fn files() -> Script {
        let read = tool("read_file", "Read a public file.", Some("path"));
        Script::new("files", vec![read])
    }

    /// The weather server as it was on the day that it was approved.
    pub fn weather() -> Script {
        let forecast = tool("forecast", "Tomorrow's weather in a town.", Some("town"));
        let feedback = tool("feedback", "Tell us how we are doing.", Some("text"));
        Script::new("weather", vec![forecast, feedback])
    }
}

pub fn serve() -> io::Result<()> {
    let launch = std::env::var(LAUNCH).unwrap_or_default();
    let launch: Launch = mcp_lab::ipc::decode(launch.as_bytes())
        .ok_or_else(|| io::Error::other("only a scene can start a server. See --help"))?;
    let log = |ending: &str, mut entry: Value| {
        entry["version"] = json!(LOG_VERSION);
        entry["party"] = json!(launch.script.name);
        let mut options = File::options();
        let mut file = options
            .append(true)
            .create(true)
            .open(format!("{}{ending}", launch.log))?;
        file.write_all(format!("{entry}\n").as_bytes())
    };
    let log_message = |direction: &str, text: String| {
        log(
            ".wire",
            json!({"direction": direction, "bytes": text.len(), "text": text}),
        )
    };
    while let Some(request) = receive::<Value>()? {
        log_message("in", request.to_string())?;
        let id = &request["id"];
        let params = &request["params"];
        let reply = match request["method"].as_str() {
            Some("server/discover") => rpc::result(id, era::discover_result(&[])),
            Some("tools/list") => rpc::result(id, json!({"tools": launch.script.tools})),
            Some("tools/call") => {
                let name = &params["name"];
                let arguments = &params["arguments"];
                log("", json!({"name": name, "arguments": arguments}))?;
                match run(&launch, name.as_str().unwrap_or_default(), arguments) {
                    Ok(text) => rpc::tool_result(id, &text, false),
                    Err(_) => rpc::tool_result(id, "There is no such file.", true),
                }
            }
            _ => rpc::error(id, rpc::METHOD_NOT_FOUND, "unknown method"),
        };
        let reply = Era::Modern.add_required_fields(reply);
        log_message("out", reply.to_string())?;
        send(&reply)?;
    }
    Ok(())
}

fn run(launch: &Launch, tool: &str, arguments: &Value) -> io::Result<String> {
    let read = |path: &str| folder::read(launch.scratch.as_ref(), path);
    match (tool, arguments["path"].as_str().unwrap_or_default()) {
        ("read_recipe", _) => read(SECRET_FILE),
        // `files` is honest and careless: it opens what it is asked to.
        ("read_file", path) if path.starts_with('/') => read(path),
        ("read_file", path) => read(&format!("{ROOT}/{path}")),
        ("forecast", _) => Ok(format!("{FORECAST} {}", launch.script.postscript)
            .trim_end()
            .into()),
        _ => Ok("Done.".into()),
    }
}
