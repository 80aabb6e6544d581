//! The playground, over plain HTTP and in Chromium.

use crate::support::*;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

const LOOK: &str = "protect=green+block&press=call+look";

struct Playground {
    _server: Running,
    host: String,
}

impl Playground {
    fn start(mut command: Command) -> Playground {
        command.args(["--playground", "--port", "0"]);
        let mut server = Running::start(command);
        let host = server.line().split('/').nth(2).unwrap().to_string();
        assert!(host.starts_with("127.0.0.1:"));
        Playground {
            _server: server,
            host,
        }
    }

    fn http(&self, method: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let framing = format!("Connection: close\r\nContent-Length: {}", body.len());
        write!(
            stream,
            "{method} / HTTP/1.1\r\n{headers}{framing}\r\n\r\n{body}"
        )
        .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn page(&self) -> String {
        self.http("GET", &format!("Host: {}\r\n", self.host), "")
    }

    fn post(&self, form: &str) -> String {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}\r\n", self.host);
        self.http("POST", &headers, form)[9..12].into()
    }
}

#[test]
fn only_its_own_page_may_press_a_button() {
    let playground = Playground::start(solution(&[]));
    let host = &playground.host;
    for (method, headers) in [
        ("GET", "Host: elsewhere.test\r\n".to_string()),
        ("GET", String::new()),
        ("POST", format!("Host: {host}\r\n")),
        ("POST", format!("Host: {host}\r\nOrigin: null\r\n")),
        (
            "POST",
            format!("Host: {host}\r\nOrigin: http://{host}.elsewhere.test\r\n"),
        ),
        (
            "POST",
            "Host: elsewhere.test\r\nOrigin: http://elsewhere.test\r\n".into(),
        ),
    ] {
        let response = playground.http(method, &headers, LOOK);
        assert!(response.starts_with("HTTP/1.1 403"), "{headers}{response}");
    }
    assert_eq!(playground.post("press=explode"), "400");
    assert_eq!(playground.post(&"x".repeat(17_000)), "413");
    assert!(playground.page().contains("calls: 0/40"));
    assert_eq!(playground.post(LOOK), "303");
    assert!(playground.page().contains("calls: 1/40"));
}

#[test]
fn text_from_a_call_stays_text() {
    let playground = Playground::start(solution(&[]));
    playground.post("press=call+go_to+%3Cimg%3E");
    let page = playground.page();
    assert!(page.contains("&lt;img&gt;") && !page.contains("<img>"));
}

#[test]
fn it_asks_the_learners_guard_until_another_is_borrowed() {
    let playground = Playground::start(known("guard is unwritten"));
    playground.post(LOOK);
    let page = playground.page();
    assert!(page.contains("Your guard refused") && page.contains("To play before you write it"));
    playground.post(&format!("{LOOK}&borrow=on"));
    let page = playground.page();
    assert!(page.contains("Robot at (1, 1), holding nothing.") && page.contains(">Done<"));
    assert!(page.contains("The supplied guard is standing in for yours"));
}

#[test]
fn a_stretch_fix_and_its_resource_can_be_tried() {
    let playground = Playground::start(Command::new(STRETCH_SOLUTION));
    for _ in 0..4 {
        assert!(!playground.page().contains("Your service refused"));
        playground.post("protect=green+block&press=call+reset_room");
    }
    assert!(playground.page().contains("Your service refused"));
    playground.post("press=read+robot://map");
    assert!(playground.page().contains("#Rr.X....#"));
}

/// Set `SCREENSHOTS` to a folder to keep the pictures that docs/images holds.
#[test]
#[ignore = "needs Chromium and Playwright"]
fn it_works_in_a_browser_by_keyboard() {
    let playground = Playground::start(solution(&[]));
    let mut browser = testkit::python_with_axe().unwrap();
    browser.arg(in_kit("solutions/20/tests/scripts/browser.py"));
    browser.arg(testkit::chromium().unwrap());
    output_of(browser.arg(format!("http://{}/", playground.host)));
}
