//! What the environment says. The page has a table of the variables.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

pub struct Settings {
    pub port: u16,
    /// The endpoint's public URL, such as `https://abacus.example/mcp`.
    pub url: String,
    /// The start of `url`, such as `https://abacus.example`.
    pub origin: String,
    /// The end of `origin`, such as `abacus.example`. It has the port, if the URL has one.
    pub host: String,
    pub data: PathBuf,
    pub secret: String,
    pub state_seconds: u64,
    pub issuer: Option<String>,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let port = variable("PORT").map_or(8000, |port| port.parse().expect("PORT is a port"));
    let url = variable("ABACUS_URL").unwrap_or(format!("http://127.0.0.1:{port}/mcp"));
    let (scheme, rest) = url.split_once("://").expect("ABACUS_URL is a URL");
    let host = rest.split('/').next().unwrap_or_default().to_string();
    let data = PathBuf::from(variable("ABACUS_DATA").unwrap_or(".data".into()));
    if !data.is_dir() {
        std::fs::create_dir(&data).expect("the folder ABACUS_DATA can be made");
    }
    Settings {
        port,
        origin: format!("{scheme}://{host}"),
        host,
        url,
        data,
        secret: variable("ABACUS_SECRET").unwrap_or_else(random_text),
        state_seconds: variable("ABACUS_STATE_SECONDS").map_or(300, |seconds| {
            seconds.parse().expect("ABACUS_STATE_SECONDS is a number")
        }),
        issuer: variable("ABACUS_ISSUER"),
    }
});

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Returns 64 hexadecimal digits that nobody can guess.
pub fn random_text() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
