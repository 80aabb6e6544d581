//! Keeps students' work and marks from anyone but the marker. A secret token in the address keeps out
//! other users of this machine. The checks of `Host` and `Origin` keep out other sites that are open
//! in the marker's browser.

use anyhow::{Result, anyhow};
use subtle::ConstantTimeEq;
use tiny_http::{Method, Request};

pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Guard> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| {
            anyhow!("cannot get random bytes for the page's secret address: {error}")
        })?;
        Ok(Guard {
            port,
            token: format!("{:032x}", u128::from_le_bytes(bytes)),
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// Returns the part of the path after the token, or the reason for refusing the request.
    pub fn admit(&self, request: &Request) -> Result<String, &'static str> {
        let header = |name| {
            let found = request
                .headers()
                .iter()
                .find(|header| header.field.equiv(name));
            found.map(|header| header.value.as_str())
        };
        let ours = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        let host = header("Host").filter(|host| ours.iter().any(|ours| ours == host));
        let host = host.ok_or("This page answers only at 127.0.0.1 and localhost.")?;
        match header("Origin") {
            None if *request.method() == Method::Get => {}
            Some(origin) if origin == format!("http://{host}") => {}
            _ => return Err("This page takes requests only from itself."),
        }
        let path = request
            .url()
            .strip_prefix('/')
            .and_then(|path| path.split_once('/'));
        path.filter(|(token, _)| token.as_bytes().ct_eq(self.token.as_bytes()).into())
            .map(|(_, route)| route.into())
            .ok_or("Use the address that `classroom score` printed. The address changes each time that the command starts.")
    }
}
