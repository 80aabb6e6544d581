//! A transport for a server that is a child process.
//!
//! The SDK has one too, but it drops a reply that it cannot parse, and the caller then waits until
//! the deadline. This one reports such a reply at once.

use super::reply;
use crate::Launch;
use anyhow::{Context, Result};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::{AsyncRwTransport, DEFAULT_MAX_LINE_LENGTH as MAX_LINE_BYTES};
use rmcp::transport::child_process::process_wrap::tokio::{
    self as wrappers, ChildWrapper, CommandWrap,
};
use std::io::{self, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Empty};
use tokio::process::{ChildStdin, ChildStdout, Command};

/// The only environment variables that a server inherits. Others may hold secrets, such as the
/// model's key.
#[cfg(unix)]
const INHERITED: [&str; 8] = [
    "HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER",
];
#[cfg(windows)]
#[rustfmt::skip]
const INHERITED: [&str; 15] = [
    "APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT",
    "PROCESSOR_ARCHITECTURE", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP",
    "USERNAME", "USERPROFILE",
];
const EXIT_WAIT: Duration = Duration::from_secs(3);

pub struct Child {
    process: Box<dyn ChildWrapper>,
    input: AsyncRwTransport<RoleClient, Empty, ChildStdin>,
    output: BufReader<ChildStdout>,
    /// The part of a line that has been read. It is kept here, because the SDK may drop a `receive`
    /// in the middle of a line.
    line: Vec<u8>,
    /// The id of the last request. The host sends one request at a time.
    awaited: Option<RequestId>,
    /// Whether an error with no id must be about that request. Before the list of tools has come,
    /// it may be a complaint about `notifications/initialized`.
    is_past_opening: bool,
}

impl Child {
    pub fn spawn(launch: &Launch, stderr: PipeWriter) -> Result<Child> {
        let mut command = Command::new(program(launch).context("it has no command")?);
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.args(&launch.args).env_clear().envs(inherited);
        for (name, value) in &launch.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if let Some(folder) = &launch.cwd {
            anyhow::ensure!(
                folder.is_dir(),
                "its `cwd`, {}, is not a folder",
                folder.display()
            );
            command.current_dir(folder);
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr);
        let mut process = in_group(command).spawn().context(
            "it could not be started. Check that the program is installed, and its path",
        )?;
        let pipes = process.stdin().take().zip(process.stdout().take());
        let (input, output) = pipes.context("it has no pipes")?;
        Ok(Child {
            process,
            input: AsyncRwTransport::new(tokio::io::empty(), input),
            output: BufReader::new(output),
            line: Vec::new(),
            awaited: None,
            is_past_opening: false,
        })
    }

    /// Reads the next line, or as much of it as the limit allows. It returns `None` once the server
    /// has gone.
    async fn read_line(&mut self) -> Option<Vec<u8>> {
        let room = MAX_LINE_BYTES.saturating_sub(self.line.len());
        let mut bounded = (&mut self.output).take(room as u64);
        bounded.read_until(b'\n', &mut self.line).await.ok()?;
        Some(std::mem::take(&mut self.line)).filter(|line| !line.is_empty())
    }

    /// Returns whether the server ends in time. It waits for stdout to close, which happens only
    /// when both the launcher and the server have gone.
    async fn wait_for_exit(&mut self) -> bool {
        let gone = async {
            while self.read_line().await.is_some() {}
            self.process.wait().await
        };
        tokio::time::timeout(EXIT_WAIT, gone).await.is_ok()
    }
}

/// The program that the command names, on the server's own `PATH` or in its own folder. This is
/// what finds `npx.cmd` on Windows.
fn program(launch: &Launch) -> Option<PathBuf> {
    let name = Path::new(launch.command.as_ref()?);
    let own_folders = launch.env.get("PATH").cloned().flatten().map(Into::into);
    let folders = own_folders.or(std::env::var_os("PATH")).unwrap_or_default();
    let sought = match &launch.cwd {
        Some(folder) if name.components().count() > 1 => folder.join(name),
        _ => name.into(),
    };
    Some(mcp_lab::os::find_program_on(sought, &folders).unwrap_or(name.into()))
}

/// The server gets a group of processes, because a launcher such as `npx` runs the real server as a
/// child of its own.
fn in_group(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(wrappers::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(wrappers::KillOnDrop).wrap(wrappers::JobObject);
    command
}

impl Transport<RoleClient> for Child {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let ClientJsonRpcMessage::Request(sent) = &message {
            use ClientRequest::{DiscoverRequest, InitializeRequest, ListToolsRequest};
            self.awaited = Some(sent.id.clone());
            self.is_past_opening = !matches!(
                sent.request,
                DiscoverRequest(_) | InitializeRequest(_) | ListToolsRequest(_)
            );
        }
        self.input.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = self.read_line().await?;
            if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") && reply::is_json_like(&line)
            {
                let why = format!("its reply is over the limit of {MAX_LINE_BYTES} bytes");
                return Some(reply::unreadable(why, self.awaited.clone()));
            }
            let Some(mut message) = reply::read(&line, self.awaited.as_ref()) else {
                continue;
            };
            if let ServerJsonRpcMessage::Error(error) = &mut message
                && self.is_past_opening
            {
                error.id = error.id.take().or(self.awaited.clone());
            }
            return Some(message);
        }
    }

    /// Ends the server as the specification asks. It closes the input, and then sends SIGTERM.
    /// Dropping the child sends SIGKILL. Windows has no SIGTERM, so there the server is killed.
    async fn close(&mut self) -> io::Result<()> {
        self.input.close().await?;
        if !self.wait_for_exit().await {
            #[cfg(unix)]
            self.process.signal(libc::SIGTERM)?;
            #[cfg(windows)]
            self.process.start_kill()?;
            self.wait_for_exit().await;
        }
        Ok(())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.start_kill();
    }
}
