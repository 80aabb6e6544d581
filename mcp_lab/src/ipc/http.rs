//! The messages between `check protocol` and `http-request`, a program that makes one request.
//!
//! The program is sent a [`Request`]. It answers with a [`Head`], and then with the response's
//! body.

/// The HTTP request to make.
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

/// The start of the response, or the reason why there is none.
pub enum Head {
    /// A response came. The names of its headers are in lower case.
    Arrived {
        status: u16,
        headers: Vec<(String, String)>,
    },
    /// A connection was made, and no response came of it.
    Dropped(String),
    /// No connection could be made.
    Unreachable(String),
}

crate::json_struct!(Request {
    method,
    url,
    headers,
    body
});
crate::json_enum!(Head { Arrived { status, headers }, Dropped(why), Unreachable(why) });
