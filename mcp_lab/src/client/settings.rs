//! What the operator chooses, and the limits that are fixed.

use std::time::Duration;

use crate::frame::FrameBuffer;
use crate::negotiation::{LEGACY_VERSIONS, MODERN_VERSION};

/// The one revision of MCP that a strict client speaks.
pub const PROTOCOL_VERSION: &str = "2025-06-18";

/// How long a strict client's request may wait on the server, writing and reading together.
pub const DEADLINE: Duration = Duration::from_secs(5);

/// How many tools a server may advertise to a strict client.
pub const MAX_TOOLS: usize = 32;

/// How many notifications a strict client takes before one reply.
pub const MAX_NOTIFICATIONS: usize = 16;

/// How many requests of the server's own a strict client takes before one reply.
pub const MAX_SERVER_REQUESTS: usize = 16;

/// A tolerant client's longest line in either direction. Real results hold files and images.
pub const LARGE_FRAME_BYTES: usize = 4 << 20;

/// How many tools a server may advertise to a tolerant client, over all its pages.
pub const MAX_PAGED_TOOLS: usize = 10_000;

/// How many messages of any kind may arrive during the wait for one reply.
pub const MAX_MESSAGES: usize = 10_000;

/// What the operator chooses for [`Client::launch`](super::Client::launch).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The tools that may be called at all.
    pub allowed: Vec<String>,
    /// The allowed tools that also need a person's approval of each call.
    pub needs_approval: Vec<String>,
    /// The modern revisions to offer, with the most wanted first. If there are none, the client
    /// sends no probe, and starts with `initialize`.
    pub modern_versions: Vec<String>,
    /// How long a server may leave `server/discover` unanswered before it counts as silent.
    pub probe_deadline: Duration,
    /// How long `initialize` and each page of tools may take. It is long, because a launcher such
    /// as `npx` may have to download the server first.
    pub start_deadline: Duration,
    /// How long each tool call may take.
    pub deadline: Duration,
    /// How many pages the list of tools may have.
    pub max_pages: usize,
}

impl Settings {
    /// The usual settings, in which no tool needs approval.
    pub fn allowing(tools: &[&str]) -> Self {
        Self {
            allowed: tools.iter().map(|name| name.to_string()).collect(),
            needs_approval: Vec::new(),
            modern_versions: vec![MODERN_VERSION.into()],
            probe_deadline: Duration::from_secs(5),
            start_deadline: Duration::from_secs(120),
            deadline: Duration::from_secs(30),
            max_pages: 100,
        }
    }
}

/// The limits that differ between the strict client and the tolerant client.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// A strict client makes one request at a time, reads one page of tools, takes only short lines
    /// and text, and stops after a protocol failure.
    pub is_strict: bool,
    /// The revisions that the client accepts in a handshake, newest first.
    pub legacy_versions: &'static [&'static str],
    pub tools: usize,
    pub notifications: usize,
    pub server_requests: usize,
}

impl Limits {
    pub const STRICT: Limits = Limits {
        is_strict: true,
        legacy_versions: &[PROTOCOL_VERSION],
        tools: MAX_TOOLS,
        notifications: MAX_NOTIFICATIONS,
        server_requests: MAX_SERVER_REQUESTS,
    };

    pub const TOLERANT: Limits = Limits {
        is_strict: false,
        legacy_versions: &LEGACY_VERSIONS,
        tools: MAX_PAGED_TOOLS,
        notifications: MAX_MESSAGES,
        server_requests: MAX_MESSAGES,
    };

    pub fn new_buffer(self) -> FrameBuffer {
        if self.is_strict {
            FrameBuffer::default()
        } else {
            FrameBuffer::with_limit(LARGE_FRAME_BYTES)
        }
    }
}
