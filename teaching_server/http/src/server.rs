//! A server on a port of 127.0.0.1. Each connection gets a thread.

use crate::socket::{Body, Error, RETRY_AFTER, Socket};
use crate::wire::{Ending, LAST_CHUNK, Request, Response, chunk};
use mcp_lab::driver::Deadline;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{io, process, thread};

pub const MAX_REQUEST_BYTES: u64 = 1 << 20;
/// A caller with more connections than this open at once has to wait for the next.
const MAX_CONNECTIONS: usize = 200;
/// How long a caller may take to send a request or to read a response.
const TIME_FOR_A_MESSAGE: Duration = Duration::from_secs(30);
/// A driver gives up on a program long before this, unless the machine is very busy.
const TIME_TO_HOLD: Duration = Duration::from_secs(300);
/// The pause between the pieces of a body, which lets the caller read each one by itself.
const BETWEEN_PIECES: Duration = Duration::from_millis(1);

/// A port that is being listened on. Dropping this closes the port.
pub struct Server {
    pub port: u16,
    listener: Arc<TcpListener>,
    is_dropped: Arc<AtomicBool>,
}

impl Server {
    /// Listens on any free port. Callers wait until [`Server::answer`] or [`Server::accept`].
    pub fn bind() -> Server {
        Server::bind_to(0).expect("the system has a free port on 127.0.0.1")
    }

    pub fn bind_to(port: u16) -> io::Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Server {
            port: listener.local_addr()?.port(),
            listener: Arc::new(listener),
            is_dropped: Arc::default(),
        })
    }

    /// The start of each of its URLs, such as `http://127.0.0.1:40123`.
    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// From now on, answers each request with what `handler` returns. What is not HTTP gets a 400.
    pub fn answer(&self, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) {
        self.accept(move |caller| {
            while let Some(head) = caller.next_head() {
                let request = head.and_then(|head| caller.read_body(head));
                let response = request.map_or_else(|refusal| refusal, |request| handler(&request));
                if !caller.respond(&response) {
                    break;
                }
            }
        });
    }

    /// From now on, hands each connection to `serve`, and closes it when that returns.
    pub fn accept(&self, serve: impl Fn(&mut Caller) + Send + Sync + 'static) {
        let listener = self.listener.clone();
        let is_dropped = self.is_dropped.clone();
        let serve = Arc::new(serve);
        thread::spawn(move || {
            for stream in listener.incoming() {
                // Each connection's thread holds one reference to `serve`.
                while Arc::strong_count(&serve) > MAX_CONNECTIONS && !is_dropped.load(SeqCst) {
                    thread::sleep(RETRY_AFTER);
                }
                let serve = serve.clone();
                match stream {
                    _ if is_dropped.load(SeqCst) => break,
                    Ok(stream) => drop(thread::spawn(move || Caller::serve(stream, &*serve))),
                    Err(_) => thread::sleep(RETRY_AFTER),
                }
            }
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_dropped.store(true, SeqCst);
        // Only a connection wakes the thread that is waiting for one.
        let address = (Ipv4Addr::LOCALHOST, self.port).into();
        let _ = TcpStream::connect_timeout(&address, Duration::from_millis(100));
    }
}

/// The server's end of one connection.
pub struct Caller {
    socket: Socket,
    /// These three describe the request that is being answered.
    is_http_1_0: bool,
    wants_only_head: bool,
    wants_to_close: bool,
}

impl Caller {
    fn serve(stream: TcpStream, serve: &impl Fn(&mut Caller)) {
        let mut caller = Caller {
            socket: Socket::new(stream, MAX_REQUEST_BYTES),
            is_http_1_0: false,
            wants_only_head: false,
            wants_to_close: false,
        };
        // A driver that went on after its own mistake would blame the learner for the lost request.
        if panic::catch_unwind(AssertUnwindSafe(|| serve(&mut caller))).is_err() {
            process::exit(101);
        }
        // Closing on a caller that is still sending would show it a broken pipe, not our refusal.
        caller.socket.end_output();
        caller.socket.discard_input(&mut one_message());
    }

    /// Reads a request but for its body. It is `None` if the caller has gone, or stays silent. If
    /// the request cannot be read, the error is the response to send.
    pub fn next_head(&mut self) -> Option<Result<Request, Response>> {
        if !self.socket.has_message(&mut one_message()) {
            return None;
        }
        self.wants_only_head = false;
        let head = self.socket.head(&mut one_message(), Request::parse_head);
        Some(head.map_err(refusal).map(|(request, is_http_1_0)| {
            self.is_http_1_0 = is_http_1_0;
            self.wants_only_head = request.method == "HEAD";
            self.wants_to_close = is_http_1_0 || request.headers.lists("Connection", "close");
            request
        }))
    }

    /// Adds its body to a request from [`Caller::next_head`].
    pub fn read_body(&mut self, request: Request) -> Result<Request, Response> {
        let body = Body::announced_by(&request.headers).map_err(refusal)?;
        let body = body.unwrap_or(Body::Ended);
        self.socket.expect(body).map_err(refusal)?;
        if request.headers.lists("Expect", "100-continue") && !self.is_http_1_0 {
            self.write(b"HTTP/1.1 100 Continue\r\n\r\n");
        }
        let bytes = self.socket.whole_body(&mut one_message());
        match String::from_utf8(bytes.map_err(refusal)?) {
            Ok(body) => Ok(Request { body, ..request }),
            Err(_) => Err(Response::text(400, "the body is not UTF-8")),
        }
    }

    /// Sends a response, and returns whether the connection can carry another request.
    pub fn respond(&mut self, response: &Response) -> bool {
        let mut response = response.clone();
        if self.is_http_1_0 {
            response.headers.remove("Transfer-Encoding");
        }
        if self.wants_to_close && !response.headers.lists("Connection", "close") {
            response.headers.set("Connection", "close");
        }
        let is_open = self.send(&response).is_some();
        let has_end = Body::announced_by(&response.headers).is_ok_and(|body| body.is_some());
        is_open && has_end && !response.headers.lists("Connection", "close")
    }

    /// Returns `None` unless the whole response was sent.
    fn send(&mut self, response: &Response) -> Option<()> {
        let mut bytes = response.raw_head().into_bytes();
        if self.wants_only_head {
            return self.write(&bytes).then_some(());
        }
        let is_chunked = response.headers.is_chunked();
        let framed = |piece: &[u8]| match is_chunked {
            true => chunk(piece),
            false => piece.into(),
        };
        let pieces = response.body.as_bytes().chunks(response.piece_bytes);
        for (index, piece) in pieces.enumerate() {
            if index > 0 {
                self.write(&std::mem::take(&mut bytes)).then_some(())?;
                thread::sleep(BETWEEN_PIECES);
            }
            bytes.extend(framed(piece));
        }
        if is_chunked && response.ending == Ending::Whole {
            bytes.extend(LAST_CHUNK);
        }
        self.write(&bytes).then_some(())?;
        match response.ending {
            Ending::Whole => return Some(()),
            Ending::CutShort => {}
            Ending::Held => self.wait_for_hang_up(),
            Ending::Endless => while self.write(&framed(&[b'x'; 8192])) {},
        }
        None
    }

    /// Sends exactly these bytes, and returns false if the caller has gone.
    pub fn write(&mut self, bytes: &[u8]) -> bool {
        self.socket.write(bytes, &mut one_message()).is_ok()
    }

    pub fn wait_for_hang_up(&mut self) {
        let mut deadline = Deadline::after(TIME_TO_HOLD);
        self.socket.discard_input(&mut deadline);
    }
}

fn one_message() -> Deadline {
    Deadline::after(TIME_FOR_A_MESSAGE)
}

fn refusal(error: Error) -> Response {
    let status = match error {
        Error::TooLarge(_) => 413,
        _ => 400,
    };
    Response::text(status, &error.to_string())
}
