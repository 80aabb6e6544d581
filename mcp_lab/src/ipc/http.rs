//! Between `check protocol` and `http-request`, which makes one request. The body follows the head.

pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

pub enum Head {
    /// The headers' names are in lower case.
    Arrived {
        status: u16,
        headers: Vec<(String, String)>,
    },
    /// A connection was made, and no response came of it.
    Dropped(String),
    Unreachable(String),
}

crate::json_struct!(Request {
    method,
    url,
    headers,
    body
});
crate::json_enum!(Head { Arrived { status, headers }, Dropped(why), Unreachable(why) });
