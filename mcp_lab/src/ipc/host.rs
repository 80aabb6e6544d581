//! Between a notebook's kernel and `policy-host`, so that the kernel never compiles the SDK.

use serde_json::Value;

/// The first line that the host is sent.
pub struct Start {
    /// `mcpServers` JSON.
    pub config: Value,
    pub policy: Value,
    /// The path of the audit log.
    pub audit: String,
    pub user: String,
    pub task: String,
}

pub enum Request {
    Menu,
    Servers,
    Conversation,
    Audit,
    Send {
        server: String,
        method: String,
        params: Value,
    },
}

pub enum Reply {
    /// The host needs a learner's function first. It is sent a `Result<Value, String>`.
    Decide {
        function: String,
        arguments: Vec<Value>,
    },
    Error(String),
    Started,
    Menu {
        listed: Vec<String>,
        visible: Vec<String>,
    },
    /// Each server's name, with the lines of its log or why it isn't running.
    Servers(Vec<(String, Result<Vec<String>, String>)>),
    /// Each message's role and content.
    Conversation(Vec<(String, String)>),
    /// The lines of the audit log.
    Audit(Vec<Value>),
    Sent(Outcome, String),
}

pub enum Outcome {
    Answered,
    /// The server reported an error.
    Failed,
    Lost,
    NotSent,
}

crate::json_struct!(Start {
    config,
    policy,
    audit,
    user,
    task
});
crate::json_enum!(Request { Menu, Servers, Conversation, Audit, Send { server, method, params } });
crate::json_enum!(Reply {
    Decide { function, arguments },
    Error(reason),
    Started,
    Menu { listed, visible },
    Servers(servers),
    Conversation(messages),
    Audit(entries),
    Sent(outcome, text),
});
crate::json_enum!(Outcome {
    Answered,
    Failed,
    Lost,
    NotSent
});
