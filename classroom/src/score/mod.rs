//! `classroom score`: a page on this machine alone, where a person reads and scores.

mod change;
mod class;
mod earlier;
mod evidence;
mod guard;
mod override_request;
mod page;
mod panels;

use crate::terminal::say;
use anyhow::{Context, Result, anyhow, ensure};
use class::Class;
use grader::Kit;
use guard::Guard;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use tiny_http::{Header, Method, Request, Response, Server};

/// A change holds a comment twice: as it was, and as it is.
const MAX_BODY_BYTES: u64 = 400_000;
const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

pub fn run(folder: &Path, marker: Option<&str>, port: u16, open_browser: bool) -> Result<()> {
    let kit = Kit::find()?;
    let mut class = Class::read(&kit, folder, marker)?;
    let store = &class.store;
    let last_port = format!("port {}", class.marker);
    let listen = |port: u16| Server::http(("127.0.0.1", port));
    // A browser keeps an unsaved comment for the port that it was typed at.
    let last = store.setting(&last_port)?.or(store.setting("port")?);
    let last = last.filter(|_| port == 0);
    let again = last.and_then(|last| listen(last.parse().ok()?).ok());
    let server = again.map_or_else(|| listen(port), Ok).map_err(|error| {
        anyhow!("cannot listen on port {port} ({error}). Choose another --port")
    })?;
    let address = server.server_addr().to_ip();
    let port = address.context("the server has no port")?.port();
    store.set(&last_port, &port.to_string())?;
    let guard = Guard::new(port)?;
    say(&format!(
        "Score at {}\nYou are {}, with {} of the {} submissions. Each score is saved as you give it. Ctrl+C stops.",
        guard.address(),
        class.marker,
        class.share().count(),
        class.seats.len()
    ));
    if open_browser {
        let mut opener = Command::new(if cfg!(target_os = "macos") {
            "open"
        } else {
            "xdg-open"
        });
        let _ = opener
            .arg(guard.address())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
    }
    for mut request in server.incoming_requests() {
        let (status, kind, body) = match guard.admit(&request) {
            Err(why) => (403, TEXT, why.into()),
            Ok(route) => answer(&mut request, &route, &mut class)
                .unwrap_or_else(|error| (400, TEXT, format!("{error:#}"))),
        };
        let mut response = Response::from_string(body).with_status_code(status);
        for (name, value) in [
            ("Content-Type", kind),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "same-origin"),
            ("X-Content-Type-Options", "nosniff"),
            ("X-Frame-Options", "DENY"),
        ] {
            response
                .add_header(Header::from_bytes(name, value).map_err(|()| anyhow!("a bad header"))?);
        }
        // The browser may have moved on.
        let _ = request.respond(response);
    }
    Ok(())
}

fn answer(
    request: &mut Request,
    route: &str,
    class: &mut Class,
) -> Result<(u16, &'static str, String)> {
    class.refresh()?;
    Ok(match (request.method(), route) {
        (Method::Post, "save") => {
            let mut body = Vec::new();
            request
                .as_reader()
                .take(MAX_BODY_BYTES + 1)
                .read_to_end(&mut body)?;
            ensure!(
                body.len() as u64 <= MAX_BODY_BYTES,
                "the comment is over 200 kB. Shorten it"
            );
            match change::save(class, &serde_json::from_slice(&body)?)? {
                Some(conflict) => (409, TEXT, conflict),
                None => {
                    // It is saved, whatever has become of the scheme since.
                    let _ = class.refresh();
                    (200, TEXT, class.done().to_string())
                }
            }
        }
        (Method::Get, "keys.js") => (200, "text/javascript", include_str!("keys.js").into()),
        (Method::Get, "steady.js") => (200, "text/javascript", include_str!("steady.js").into()),
        (Method::Get, _) if route.ends_with(".json") => {
            let row = class.store.row(route.trim_end_matches(".json"));
            let row = row.context("there is no such student")?;
            let stored = panels::stored(class, &row)?;
            (200, "application/json", stored.to_string())
        }
        (Method::Get, id) => match page::render(class, id)? {
            Some(page) => (200, HTML, page),
            None => (404, TEXT, "There is no such student in this class.".into()),
        },
        _ => (405, TEXT, "This page takes no such request.".into()),
    })
}
