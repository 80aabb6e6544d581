//! Names every public item that the release's `mcp_lab` had. Compiling is the test.
#![allow(unused, reason = "naming an item is enough")]

use mcp_lab::client::{
    Client, ClientError, DEADLINE, FIELD_FRAME_BYTES, FIELD_MAX_MESSAGES, FIELD_MAX_TOOLS,
    MAX_NOTIFICATIONS, MAX_SERVER_REQUESTS, MAX_TOOLS, MAX_TRACE_STEPS, MODERN_VERSION,
    PROTOCOL_VERSION, Settings, Step,
};
use mcp_lab::decisions::supplied::{choose_era, next_cursor, spend_approval, track};
use mcp_lab::decisions::{Decided, Decisions, Era, Ledger, LedgerEvent, Probe, RpcError, Settled};
use mcp_lab::frame::{BACKSTOP_BYTES, FrameBuffer, FrameError, MAX_FRAME_BYTES};
use mcp_lab::message::{
    METHOD_NOT_FOUND, ReplyError, decode, encode, notification, reply_to_server, request,
};
use mcp_lab::notebook::unit_c::{Plan, Remote, Track};
use mcp_lab::notebook::{AnswerFor, Lab, Panel, Session, SetupError, arrivals_beside, streams};
use mcp_lab::prelude::{Call, MAX_CALLS, PROTECTED, Value, json, serde_json};
use mcp_lab::process::{ChildProcess, Closing, GRACE, MAX_STDERR_BYTES, PipeError, is_running};
use mcp_lab::rules::{Frames, NoAnswer, Rules, Supplied};
use mcp_lab::supplied::{answer_for, authorize, split_frames};
use mcp_lab::values::{FromJson, ToJson};
use std::process::Command;
use std::time::Duration;

fn methods() {
    let _ = (
        Client::start,
        Client::connect,
        Client::with_deadline,
        Client::initialize,
    );
    let _ = (
        Client::tools,
        Client::call_tool,
        Client::trace,
        Client::wire_log,
        Client::stderr,
    );
    let _ = (
        Client::server_id,
        Client::close,
        Client::era,
        Client::send_call,
        Client::wait,
    );
    let _ = (
        Client::cancel,
        Client::approve,
        Client::in_doubt,
        Client::clear_doubt,
    );
    let _ = (
        FrameBuffer::with_limit,
        FrameBuffer::limit,
        FrameBuffer::feed,
        FrameBuffer::next_frame,
    );
    let _ = (
        ChildProcess::spawn,
        ChildProcess::id,
        ChildProcess::write_all,
        ChildProcess::read,
    );
    let _ = (
        ChildProcess::stderr,
        ChildProcess::close,
        Panel::html,
        Lab::open,
        Lab::diagram_of,
    );
    let _ = (
        Lab::stranger,
        Lab::reveal,
        Lab::mark_as_worked_example,
        Remote::clear_doubt,
    );
    // A new field would break this, as it would a program.
    let settings = Settings {
        allowed: Vec::new(),
        needs_approval: Vec::new(),
        modern_versions: Vec::new(),
        probe_deadline: Duration::ZERO,
        start_deadline: Duration::ZERO,
        deadline: Duration::ZERO,
        max_pages: 0,
    };
    let command = || Command::new("server");
    let _ = Client::launch(command, Box::new(Supplied), Box::new(Supplied), settings);
}

fn is_send(client: Client, lab: Lab) -> impl Send {
    (client, lab)
}

/// And a new variant would break this.
fn variants(error: ClientError) {
    use ClientError::*;
    match error {
        Start(_) | NotAuthorized(_) | Refused(_) | Frame(_) | Backstop(_) | NotJson(_) => {}
        TooManyNotifications | Version(_) | Malformed(_) | Deadline(_) | Disconnected(_) => {}
        Server { .. } | Tool(_) | NoAnswer(_) | Unusable(_) | Declined { .. } | Cancelled => {}
    }
}
