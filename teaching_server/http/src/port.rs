//! Ports for a learner's program to listen on.
//!
//! Asking the system for a free port is not enough. Before the program has bound it, the system may
//! give it to another driver, or use it for an outgoing connection. So these ports come from below
//! the range that systems choose from, and each is reserved by holding the UDP port with the same
//! number. That lock works across processes and users, and it ends with the process that holds it.

use crate::token::random_bytes;
use socket2::{Domain, Socket, Type};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::thread;
use std::time::Duration;

/// Linux chooses from 32768 up, and Windows and macOS from 49152. Kubernetes takes those from 30000.
const NUMBERS: Range<u16> = 15_000..30_000;
/// A port stays in use for a minute or two after its last connection has closed.
const SECONDS_TO_WAIT: u32 = 150;

/// A free TCP port of 127.0.0.1, which no other driver gets until this is dropped.
pub struct Port {
    pub number: u16,
    _lock: UdpSocket,
}

impl Port {
    /// Reserve a new one for each start of a program, since the last may not be free again yet.
    pub fn reserve() -> Port {
        let [high, low, ..] = random_bytes();
        let skipped = usize::from(u16::from_be_bytes([high, low])) % NUMBERS.len();
        for _ in 0..SECONDS_TO_WAIT {
            let mut numbers = NUMBERS.cycle().skip(skipped).take(NUMBERS.len());
            // A machine with no loopback would never have a port, so there is no sense in waiting.
            UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).expect("this machine has 127.0.0.1");
            if let Some(port) = numbers.find_map(Port::try_reserve) {
                return port;
            }
            thread::sleep(Duration::from_secs(1));
        }
        panic!("every port in {NUMBERS:?} is in use");
    }

    /// Reserves this port, unless it is reserved or in use.
    pub fn try_reserve(number: u16) -> Option<Port> {
        let port = Port {
            number,
            _lock: UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?,
        };
        port.is_free().then_some(port)
    }

    /// Whether any server could bind it. Rust's own `TcpListener` sets `SO_REUSEADDR`, so it would
    /// accept a port with old connections on it, which a server without that option cannot use.
    pub(crate) fn is_free(&self) -> bool {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, self.number));
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None);
        socket.is_ok_and(|socket| socket.bind(&address.into()).is_ok())
    }
}
