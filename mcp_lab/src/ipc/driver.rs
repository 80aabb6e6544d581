//! Between the grader and a lesson's driver. After each [`Order`] the driver makes requests, and
//! the grader answers each one, until the driver is `Done`.

use serde_json::Value;

pub enum Order {
    /// Name the checks.
    List,
    /// Run the check with this index.
    Run { check: usize, seed: u64 },
    /// Say anything that changes no verdict.
    Remark { is_complete: bool },
}

/// Each names the type of its answer.
pub enum Request {
    /// `Option<Value>`: what the exercise's function returned, unless it stopped.
    Call(Vec<Value>),
    /// `Result<u32, String>`: the process id of the learner's program.
    Start {
        arguments: Vec<String>,
        environment: Vec<(String, String)>,
        ports: Ports,
    },
    /// `Result<(), Broken>`
    Write {
        program: u32,
        bytes: Vec<u8>,
        millis: u64,
    },
    /// `Result<Vec<u8>, Broken>`
    Read { program: u32, millis: u64 },
    /// `Result<u64, Broken>`: how much of a wait is excused now, unless its time is up or the
    /// program has ended. All of these numbers are milliseconds.
    Wait {
        program: u32,
        millis: u64,
        waited: u64,
        excused: u64,
    },
    /// `String`
    Stderr(u32),
    /// `bool`: whether there is such a program.
    CloseInput(u32),
    /// `Option<i32>`: its exit status, if it has ended. A signal gives -1.
    ExitStatus(u32),
    /// `String`: the one folder that the program can use, whatever confines it.
    Folder,
    /// `bool`: whether there is such a program.
    Kill(u32),
    /// `Vec<String>`: what it took.
    Close(u32),
    /// The next `Order`. A list of checks or of remarks, or a check's failure.
    Done {
        texts: Vec<String>,
        failure: Option<Failure>,
    },
}

/// The TCP ports of 127.0.0.1 that a program may use. In a sandbox it can reach no other address.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ports {
    /// The ports that the program may listen on.
    pub listens: Vec<u16>,
    /// The ports of the driver's own servers, which the program may connect to.
    pub connects: Vec<u16>,
}

impl Ports {
    /// No network at all.
    pub const NONE: Ports = Ports {
        listens: Vec::new(),
        connects: Vec::new(),
    };

    /// Whether the program has no use for the network.
    pub fn is_empty(&self) -> bool {
        self.listens.is_empty() && self.connects.is_empty()
    }
}

pub enum Broken {
    Deadline,
    Closed,
}

/// Why a check did not pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// What kind of failure this is.
    pub status: Status,
    /// The id of the rule that was broken. Reports count failures by it.
    pub rule: String,
    /// What the learner reads.
    pub hint: String,
    /// The fewest messages that show it, to be drawn under the hint.
    pub lines: Vec<Line>,
}

/// Something that crossed the wire.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The party that sent it, such as `client`, `server` or `browser`.
    pub from: String,
    /// The party that it was sent to.
    pub to: String,
    /// How it was sent, where that matters: an HTTP status, or `in three pieces`.
    pub head: String,
    /// The message as it was sent, or its start.
    pub text: String,
}

impl Line {
    /// A message from the client to the server, or else from the server to the client.
    pub fn new(from_client: bool, head: &str, text: impl Into<String>) -> Line {
        match from_client {
            true => Line::between("client", "server", head, text),
            false => Line::between("server", "client", head, text),
        }
    }

    /// A message between any two parties. The diagram has a lifeline for each party that is named.
    pub fn between(from: &str, to: &str, head: &str, text: impl Into<String>) -> Line {
        Line {
            from: from.into(),
            to: to.into(),
            head: head.into(),
            text: text.into(),
        }
    }
}

/// The ways in which a check can fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// The code ran, and broke a rule.
    Wrong,
    /// The code reached a `todo!()`.
    NotWritten,
    /// The code panicked, or its process ended.
    Crashed,
    /// The code gave no answer in time.
    TimedOut,
}

crate::json_enum!(Order { List, Run { check, seed }, Remark { is_complete } });
crate::json_enum!(Request {
    Call(arguments),
    Start { arguments, environment, ports },
    Write { program, bytes, millis },
    Read { program, millis },
    Wait { program, millis, waited, excused },
    Stderr(program),
    CloseInput(program),
    ExitStatus(program),
    Folder,
    Kill(program),
    Close(program),
    Done { texts, failure },
});
crate::json_struct!(Ports { listens, connects });
crate::json_enum!(Broken { Deadline, Closed });
crate::json_struct!(Failure {
    status,
    rule,
    hint,
    lines
});
crate::json_struct!(Line {
    from,
    to,
    head,
    text
});
crate::json_enum!(Status {
    Wrong,
    NotWritten,
    Crashed,
    TimedOut
});
