//! An MCP client that signs in: `my-sign-in URL`. `notebooks/sign-in.md` has the stages.

mod support;

use serde_json::Value;
use support::{Outcome, Settings};

/// Whatever you keep from one call to the next goes in here.
struct Client {
    settings: Settings,
}

impl Client {
    fn new(settings: Settings) -> Client {
        Client { settings }
    }

    /// Calls a tool, and returns its result, which is the object that has `content`.
    fn call(&mut self, name: &str, arguments: &Value) -> Outcome<Value> {
        todo!("call {name} with {arguments} at {}", self.settings.url)
    }
}

/// The client ID metadata document, which you write in stage 4.
fn document(settings: &Settings) -> Value {
    todo!("describe the client at {}", settings.redirect_uri)
}

fn main() -> Outcome<()> {
    let settings = Settings::read()?;
    if settings.url == "document" {
        println!("{}", document(&settings));
        return Ok(());
    }
    let mut client = Client::new(settings);
    support::run_calls(|name, arguments| client.call(name, arguments))
}
