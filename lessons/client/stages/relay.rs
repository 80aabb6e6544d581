//! The program that a client is given as its server. It only passes bytes on, through named pipes.
//!
//! So the script and the true answer stay in the driver, where a client can't read them, and a
//! sandbox needs no socket. The relay is a copy of the driver, under another name.

use mcp_lab::os::{self, NamedPipe};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::exit;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

const NAME: &str = "scripted-server-";
/// A client may start its server again, as some do after `server/discover`.
const MAX_STARTS: usize = 4;
const MAX_PACKET_BYTES: usize = 2 << 20;
/// This is more than a client can send within its time limit by asking for pages. A lower limit
/// would end an endless loop for the client, and hide that fault.
const MAX_INPUT_BYTES: usize = 64 << 20;

/// The first byte of a packet is one of these, and says what the packet is for.
pub const STDIN: u8 = b'i';
pub const END_OF_STDIN: u8 = b'z';
pub const STDOUT: u8 = b'o';
pub const STDERR: u8 = b'e';
pub const IGNORE_SIGTERM: u8 = b't';

pub fn write_packet(pipe: &mut File, kind: u8, bytes: &[u8]) -> io::Result<()> {
    pipe.write_all(&[&[kind][..], &(bytes.len() as u32).to_le_bytes(), bytes].concat())
}

fn read_packet(pipe: &mut File) -> Option<(u8, Vec<u8>)> {
    let mut head = [0; 5];
    pipe.read_exact(&mut head).ok()?;
    let [kind, length @ ..] = head;
    let mut bytes = vec![0; MAX_PACKET_BYTES.min(u32::from_le_bytes(length) as usize)];
    pipe.read_exact(&mut bytes).ok().map(|()| (kind, bytes))
}

fn pipe_path(program: &Path, start: usize, ending: &str) -> PathBuf {
    program.with_extension(format!("{start}.{ending}"))
}

pub fn run_if_started_as_relay() {
    let program = std::env::current_exe().unwrap_or_default();
    if program
        .file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(NAME))
    {
        exit(relay(&program).map_or(1, |()| 0));
    }
}

/// Passes bytes in both directions until the driver closes its pipe.
fn relay(program: &Path) -> io::Result<()> {
    let start =
        (0..MAX_STARTS).find(|start| File::create_new(pipe_path(program, *start, "taken")).is_ok());
    let start = start.ok_or(io::ErrorKind::QuotaExceeded)?;
    let address = |ending| NamedPipe::address(&pipe_path(program, start, ending));
    let mut up = File::options().write(true).open(address("up"))?;
    let mut down = File::open(address("down"))?;
    // This stays open to the end, since its closing is how the driver sees the relay die.
    let _alive = up.try_clone()?;
    thread::spawn(move || {
        let mut bytes = [0; 8192];
        while let Ok(count @ 1..) = io::stdin().read(&mut bytes) {
            write_packet(&mut up, STDIN, &bytes[..count])?;
        }
        write_packet(&mut up, END_OF_STDIN, &[])
    });
    while let Some((kind, bytes)) = read_packet(&mut down) {
        match kind {
            STDOUT => drop(
                io::stdout()
                    .write_all(&bytes)
                    .and_then(|()| io::stdout().flush()),
            ),
            STDERR => drop(io::stderr().write_all(&bytes)),
            _ => os::ignore_sigterm(),
        }
    }
    Ok(())
}

/// The driver's side: a relay that is ready to be started.
pub struct Relay {
    pub program: PathBuf,
    state: Arc<Mutex<RelayState>>,
}

/// What the driver has seen of a relay's processes.
#[derive(Clone, Copy, Default)]
pub struct RelayState {
    pub running: usize,
    pub input_has_ended: bool,
    /// When the last of them was seen to have gone.
    pub ended: Option<Instant>,
}

impl Relay {
    /// Puts a copy of the relay in `folder`. Each time that a client starts it, `serve` runs on a
    /// new thread. `serve` receives the relay's stdin through the channel, and writes packets to
    /// the file.
    pub fn place(
        folder: &Path,
        serve: impl Fn(Receiver<Vec<u8>>, File) + Clone + Send + 'static,
    ) -> io::Result<Relay> {
        let program = os::executable(folder.join(format!("{NAME}{:016x}", fastrand::u64(..))));
        fs::copy(std::env::current_exe()?, &program)?;
        let create = |start, ending| {
            NamedPipe::create(&pipe_path(&program, start, ending)).map_err(|error| {
                io::Error::other(format!(
                    "{error}: keep the kit on a disk that has named pipes"
                ))
            })
        };
        let pipes = (0..MAX_STARTS).map(|start| Ok((create(start, "up")?, create(start, "down")?)));
        let pipes: Vec<_> = pipes.collect::<io::Result<_>>()?;
        let relay = Relay {
            program,
            state: Arc::default(),
        };
        let state = relay.state.clone();
        thread::spawn(move || {
            for (up, down) in pipes {
                let mut up = up.into_reader()?;
                let down = down.into_writer()?;
                let serve = serve.clone();
                let state = state.clone();
                let (input, received) = channel();
                state.lock().expect("no panic").running += 1;
                thread::spawn(move || serve(received, down));
                thread::spawn(move || {
                    let mut input = Some(input);
                    let mut room = MAX_INPUT_BYTES;
                    while let Some((kind, bytes)) = read_packet(&mut up) {
                        state.lock().expect("no panic").input_has_ended |= kind == END_OF_STDIN;
                        room = room.saturating_sub(bytes.len() + 1);
                        input = input
                            .filter(|input| kind == STDIN && room > 0 && input.send(bytes).is_ok());
                    }
                    let mut state = state.lock().expect("no panic");
                    state.running -= 1;
                    state.ended = Some(Instant::now());
                });
            }
            io::Result::Ok(())
        });
        Ok(relay)
    }

    pub fn state(&self) -> RelayState {
        *self.state.lock().expect("no panic")
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let own = (0..MAX_STARTS).flat_map(|start| {
            ["up", "down", "taken"].map(|ending| pipe_path(&self.program, start, ending))
        });
        for file in own.chain([self.program.clone()]) {
            let _ = fs::remove_file(file);
        }
    }
}
