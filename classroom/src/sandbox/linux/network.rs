//! Opens a driver's ports to a program, and no other address.
//!
//! The kernel never carries out a program's own `bind`, `listen` or `connect`. The supervisor copies
//! the address, checks the copy, makes a socket of its own for it, and puts that socket in the place
//! of the program's. So a thread that changes the address after the check gains nothing.
//!
//! Landlock can't do this, since its rules know ports and not addresses. Nor do we borrow the
//! program's own socket with `pidfd_getfd`, because Docker forbids that call by default.

use super::supervisor::{Call, Decision};
use super::system_calls::{Rules, masked, with_any_arguments};
use anyhow::Result;
use grader::compile::launcher::Ports;
use libc::*;
use socket2::{Domain, Socket, Type};
use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

/// With this variable, `localhost` has only its first address in `/etc/hosts`. Node would otherwise
/// choose `::1`, and try no other.
pub const ONE_ADDRESS_FOR_A_NAME: (&str, &str) = ("RESOLV_MULTI", "off");
/// A connection on loopback is made at once, unless the listener's queue is full.
const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
const TIME_TO_FREE_A_PORT: Duration = Duration::from_secs(3);
/// A socket's type has flags above these bits.
const TYPE_BITS: c_int = 0xf;

/// The calls that [`Network::decide`] is asked about.
pub fn questions() -> Result<Rules> {
    let mut rules = with_any_arguments(&[
        SYS_socket,
        SYS_socketpair,
        SYS_setsockopt,
        SYS_bind,
        SYS_listen,
        SYS_connect,
    ]);
    // With this flag, sending on a new socket connects it.
    for (call, flags_at) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
        rules.insert(call, vec![masked(flags_at, MSG_FASTOPEN, MSG_FASTOPEN)?]);
    }
    Ok(rules)
}

/// The network of one start of a program.
pub struct Network {
    ports: Ports,
    /// The sockets that are bound and not yet listening, by port. No other socket is kept, since our
    /// copy would hold it open after the program had closed it.
    bound: HashMap<u16, Socket>,
}

impl Network {
    pub fn new(ports: &Ports) -> Network {
        Network {
            ports: ports.clone(),
            bound: HashMap::new(),
        }
    }

    /// Returns `None` for a call that has nothing to do with sockets.
    pub fn decide(&mut self, call: &Call) -> Option<Decision> {
        let [first, second, third, ..] = call.integers();
        let done = match call.number() {
            libc::SYS_socket | libc::SYS_socketpair => {
                return Some(match (call.number(), first, second & TYPE_BITS, third) {
                    (libc::SYS_socket, AF_INET | AF_INET6, SOCK_STREAM, 0 | IPPROTO_TCP)
                    | (libc::SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_SEQPACKET, _) => {
                        Decision::Allow
                    }
                    _ => Decision::Fail(EACCES),
                });
            }
            libc::SYS_setsockopt => match (second, third) {
                (SOL_SOCKET, SO_RCVTIMEO | SO_SNDTIMEO | SO_LINGER)
                | (IPPROTO_TCP, TCP_NODELAY) => {
                    return Some(Decision::Allow);
                }
                // Other options could send packets elsewhere. Libraries set many that make no
                // difference on loopback, and would stop at an error.
                _ => Ok(()),
            },
            libc::SYS_bind => self.bind(call),
            libc::SYS_listen => self.listen(call),
            libc::SYS_connect => self.connect(call),
            libc::SYS_sendto | libc::SYS_sendmsg | libc::SYS_sendmmsg => Err(refusal()),
            _ => return None,
        };
        Some(done.map_or_else(Decision::from, |()| Decision::Return(0)))
    }

    /// A program that asks for every address passes `check`, so it gets 127.0.0.1 and not an error.
    fn bind(&mut self, call: &Call) -> io::Result<()> {
        let (host, port) = address_in(call)?;
        let is_local = host == Ipv4Addr::LOCALHOST || host.is_unspecified();
        if !is_local || !self.ports.listens.contains(&port) {
            return Err(refusal());
        }
        // asyncio binds a socket for each version of IP before it listens. Both become the same one.
        let socket = match self.bound.remove(&port) {
            Some(socket) => socket,
            None => bound_to(port)?,
        };
        hand_over(call, &socket)?;
        self.bound.insert(port, socket);
        Ok(())
    }

    /// Any other socket is left as it is. It may be listening already, or else it has no address,
    /// and the kernel would choose a port for it.
    fn listen(&mut self, call: &Call) -> io::Result<()> {
        let [descriptor, backlog, ..] = call.integers();
        let theirs = fs::metadata(call.record(&format!("fd/{descriptor}")))?.ino();
        let is_theirs = |_: &u16, socket: &mut Socket| inode(socket) == theirs;
        let mut found = self.bound.extract_if(is_theirs);
        found.try_for_each(|(_, socket)| socket.listen(backlog))
    }

    fn connect(&self, call: &Call) -> io::Result<()> {
        let (host, port) = address_in(call)?;
        if host != Ipv4Addr::LOCALHOST || !self.ports.connects.contains(&port) {
            return Err(refusal());
        }
        let stream = TcpStream::connect_timeout(&loopback(port), TIME_TO_CONNECT)?;
        // Many clients set this before they connect, on the socket that is about to be replaced.
        stream.set_nodelay(true)?;
        hand_over(call, &stream.into())
    }
}

fn refusal() -> io::Error {
    io::Error::from_raw_os_error(EACCES)
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// Copies the address that `bind` or `connect` was given. `::ffff:127.0.0.1` counts as 127.0.0.1.
fn address_in(call: &Call) -> io::Result<(IpAddr, u16)> {
    let mut bytes = [0; size_of::<sockaddr_in6>()];
    let length = bytes.len().min(call.integers()[2] as usize);
    call.copy_memory(1, &mut bytes[..length])?;
    // The family and the port come first. IPv4's host follows them, and IPv6's follows a flow label.
    let [f0, f1, p0, p1, a, b, c, d, v6 @ .., _, _, _, _] = bytes;
    let host = match c_int::from(u16::from_ne_bytes([f0, f1])) {
        AF_INET => IpAddr::from([a, b, c, d]),
        AF_INET6 => Ipv6Addr::from(v6).to_canonical(),
        _ => return Err(refusal()),
    };
    Ok((host, u16::from_be_bytes([p0, p1])))
}

/// A program may close its listener and bind the port again at once. But any process that the grader
/// forked while it had that listener holds the port until `exec`, so this waits for it.
fn bound_to(port: u16) -> io::Result<Socket> {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
    socket.set_reuse_address(true)?;
    let deadline = Instant::now() + TIME_TO_FREE_A_PORT;
    while let Err(error) = socket.bind(&loopback(port).into()) {
        if error.kind() != io::ErrorKind::AddrInUse || Instant::now() > deadline {
            return Err(error);
        }
        thread::sleep(Duration::from_millis(10));
    }
    Ok(socket)
}

/// Puts our socket in the place of the one that the call names, with the same flags.
fn hand_over(call: &Call, socket: &Socket) -> io::Result<()> {
    let [descriptor, ..] = call.integers();
    let flags = call.field(&format!("fdinfo/{descriptor}"), "flags:");
    let flags = flags.and_then(|octal| c_int::from_str_radix(&octal, 8).ok());
    let flags = flags.ok_or(io::Error::from_raw_os_error(EBADF))?;
    socket.set_nonblocking(flags & O_NONBLOCK != 0)?;
    call.replace(descriptor, socket.as_fd(), flags)
}

fn inode(socket: &Socket) -> u64 {
    // SAFETY: all zeroes is a valid `stat`, and the descriptor is open.
    unsafe {
        let mut about: stat = std::mem::zeroed();
        fstat(socket.as_raw_fd(), &mut about);
        about.st_ino
    }
}
