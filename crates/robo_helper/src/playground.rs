//! `--playground`: a web page on which the learner plays the part of the AI app.
//!
//! The page is one HTML form with no JavaScript, and this file is its web server. When a button is
//! pressed, `actions` decides which MCP messages to send, and `app` sends them to a real session.
//! Then `page` draws everything again, with the help of `room` and `messages`.

mod actions;
mod app;
mod messages;
mod page;
mod room;

use crate::ServerParts;
use actions::Playground;
use anyhow::{Result, anyhow};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use tiny_http::{Header, Method, Request, Response};

/// The same port each time lets the learner reload the page after a rebuild.
const DEFAULT_PORT: u16 = 8020;
const MAX_FORM_BYTES: usize = 16 * 1024;
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'";

type Answer = Response<io::Cursor<Vec<u8>>>;

pub fn run(parts: Arc<ServerParts>, port: Option<u16>) -> Result<()> {
    let listen = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match port {
        Some(port) => listen(port),
        None => listen(DEFAULT_PORT).or_else(|_| listen(0)),
    };
    let listener = listener.map_err(|e| anyhow!("cannot use that port: {e}. Try --port 0"))?;
    let port = listener.local_addr()?.port();
    let server = tiny_http::Server::from_listener(listener, None).map_err(|e| anyhow!(e))?;
    let mut playground = Playground::start(parts)?;
    writeln!(
        io::stdout(),
        "Open http://127.0.0.1:{port}/ in your browser. Press Ctrl+C here when you have finished."
    )?;
    for mut request in server.incoming_requests() {
        let answer = answer(&mut playground, &mut request, port)
            .unwrap_or_else(|error| plain(500, &format!("{error:#}")))
            .with_header(header("Content-Security-Policy", CONTENT_SECURITY_POLICY))
            .with_header(header("X-Content-Type-Options", "nosniff"))
            .with_header(header("Cache-Control", "no-store"));
        // A browser that has gone away needs no answer.
        let _ = request.respond(answer);
    }
    Ok(())
}

fn answer(playground: &mut Playground, request: &mut Request, port: u16) -> Result<Answer> {
    if !is_from_our_page(request, port) {
        let message =
            format!("Only the playground's own page may do that: http://127.0.0.1:{port}/");
        return Ok(plain(403, &message));
    }
    let typed = |text: String, kind| plain(200, &text).with_header(header("Content-Type", kind));
    Ok(match (request.method(), request.url()) {
        (Method::Get, "/") => typed(page::page(playground).0, "text/html; charset=utf-8"),
        (Method::Get, "/style.css") => {
            typed(include_str!("playground/style.css").into(), "text/css")
        }
        (Method::Get, "/favicon.ico") => plain(204, ""),
        (Method::Post, "/") => {
            let mut form = Vec::new();
            let mut body = request.as_reader().take(MAX_FORM_BYTES as u64 + 1);
            if body.read_to_end(&mut form)? > MAX_FORM_BYTES {
                return Ok(plain(413, "That is too long to be the playground's form."));
            }
            if playground.submit(&form)? {
                // We redirect the browser, so that a reload doesn't press the button again.
                plain(303, "").with_header(header("Location", "/"))
            } else {
                plain(400, "There is no such button. Go back and reload the page.")
            }
        }
        _ => plain(404, "Nothing is here. The playground is at /"),
    })
}

/// Checks `Host` and `Origin`. Without this, any web page could press our buttons, by submitting a
/// form to this port or by pointing its own host name at this computer.
fn is_from_our_page(request: &Request, port: u16) -> bool {
    let value = |name| {
        let found = request.headers().iter().find(|h| h.field.equiv(name));
        found.map(|header| header.value.as_str())
    };
    let ours = [format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    let Some(host) = value("Host").filter(|host| ours.iter().any(|ours| ours == host)) else {
        return false;
    };
    match value("Origin") {
        Some(origin) => origin == format!("http://{host}"),
        None => request.method() == &Method::Get,
    }
}

fn plain(status: u16, text: &str) -> Answer {
    Response::from_string(text).with_status_code(status)
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("our headers are ASCII")
}
