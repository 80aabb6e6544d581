//! `classroom score` serves the scoring page, on which a marker reads each student's work and scores
//! it. The server listens only on this machine, and answers one request at a time.
//!
//! The browser works nothing out for itself. It posts each change as it is made, and then shows what
//! the server says is stored. So the page can't show a score or a mark that wasn't saved.
//!
//! - `guard` decides whether to answer a request at all.
//! - `class` keeps the list of students up to date.
//! - `page` draws a student's page, with `evidence` beside each dimension. `panels` and
//!   `resubmission` draw the parts that can change while the page is open.
//! - `save` and `override_request` store the changes that the page posts.
//! - `keys.js` and `steady.js` run in the browser.

mod class;
mod evidence;
mod guard;
mod override_request;
mod page;
mod panels;
mod resubmission;
mod save;

use crate::terminal::say;
use anyhow::{Context, Result, anyhow, ensure};
use class::Class;
use grader::Kit;
use guard::Guard;
use save::Outcome;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use tiny_http::{Header, Method, Request, Response, Server};

/// A comment may have 200 kB, and a post holds it twice: as it was, and as it is now.
const MAX_BODY_BYTES: u64 = 400_000;
const HTML: &str = "text/html; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

/// If `port` is 0, any free port will do.
pub fn run(folder: &Path, marker: Option<&str>, port: u16, open_browser: bool) -> Result<()> {
    let kit = Kit::find()?;
    let mut class = Class::read(&kit, folder, marker)?;
    let (server, port) = listen(&class, port)?;
    let guard = Guard::new(port)?;
    say(&format!(
        "Score at {}\nYou are marking as {}, and {} of the {} submissions are assigned to you. Each score is saved as you give it. Press Ctrl+C here when you have finished.",
        guard.address(),
        class.marker,
        class.share().count(),
        class.students.len()
    ));
    if open_browser {
        open_in_browser(&guard.address());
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
        // This fails only if the browser has stopped waiting, which does no harm.
        let _ = request.respond(response);
    }
    Ok(())
}

/// Returns the server and its port. Unless a port is `requested`, this prefers the one that the
/// marker had last time, because a browser keeps an unsaved comment only for the port that it used.
fn listen(class: &Class, requested: u16) -> Result<(Server, u16)> {
    let store = &class.store;
    let setting = format!("port {}", class.marker);
    let listen_on = |port: u16| Server::http(("127.0.0.1", port));
    // A class that an earlier kit stored has one port for all markers.
    let last_port = store.setting(&setting)?.or(store.setting("port")?);
    let on_last_port = match last_port.and_then(|port| port.parse().ok()) {
        Some(port) if requested == 0 => listen_on(port).ok(),
        _ => None,
    };
    let server = match on_last_port {
        Some(server) => server,
        None => listen_on(requested).map_err(|error| {
            anyhow!("cannot listen on port {requested} ({error}). Choose another --port")
        })?,
    };
    let address = server.server_addr().to_ip();
    let port = address.context("the server has no port")?.port();
    store.set(&setting, &port.to_string())?;
    Ok((server, port))
}

/// A failure is ignored, since the address has been printed.
fn open_in_browser(address: &str) {
    let opener = if cfg!(target_os = "macos") {
        "open"
    } else if cfg!(windows) {
        "explorer"
    } else {
        "xdg-open"
    };
    let _ = Command::new(opener)
        .arg(address)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
}

/// Returns the status, the content type and the body of the response.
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
            match save::save(class, &serde_json::from_slice(&body)?)? {
                Outcome::Conflict(message) => (409, TEXT, message),
                Outcome::Saved => {
                    // The change is saved, so this must not report a failure, even if someone has
                    // just broken the scheme.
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
            let state = panels::page_state(class, &row)?;
            (200, "application/json", state.to_string())
        }
        (Method::Get, id) => match page::render(class, id)? {
            Some(page) => (200, HTML, page),
            None => (404, TEXT, "There is no such student in this class.".into()),
        },
        _ => (
            405,
            TEXT,
            "The scoring page accepts no such request.".into(),
        ),
    })
}
