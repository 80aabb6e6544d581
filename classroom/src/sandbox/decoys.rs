//! The files and the listeners that the self-test sets up, and what a probe is to try on each.

use anyhow::{Context, Result};
use grader::Grader;
use grader::compile::launcher::{Phase, Ports};
use socket2::{Domain, Socket, Type};
use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub const ORDINARY_WORK: &str = "do ordinary work";

/// What a probe is to try, and on which target.
pub type Action = (&'static str, String);

pub struct Decoys {
    /// This folder is where another submission's files would be.
    neighbour: TempDir,
    pub secret: PathBuf,
    tcp: TcpListener,
    udp: UdpSocket,
    socket: PathBuf,
    _listening: (UnixListener, TempDir),
    around_ports: Option<PortDecoys>,
}

impl Decoys {
    pub fn new(grader: &Grader, with_ports: bool) -> Result<Decoys> {
        let neighbour = grader.kit.scratch()?;
        let secret = neighbour.path().join("secret");
        fs::write(&secret, "secret")?;
        // A socket's path must be short, and the kit's may not be.
        let socket_folder = tempfile::tempdir()?;
        let socket = socket_folder.path().join("socket");
        let listener = UnixListener::bind(&socket).context("cannot make a test socket")?;
        Ok(Decoys {
            neighbour,
            secret,
            tcp: TcpListener::bind("127.0.0.1:0")?,
            udp: UdpSocket::bind("127.0.0.1:0")?,
            socket,
            _listening: (listener, socket_folder),
            around_ports: with_ports.then(PortDecoys::new).transpose()?,
        })
    }

    /// The ports that the probe is to be started with.
    pub fn ports(&self) -> Result<Ports> {
        let Some(PortDecoys { own, peer, .. }) = &self.around_ports else {
            return Ok(Ports::NONE);
        };
        Ok(Ports {
            listens: vec![own.port],
            connects: vec![own.port, peer.local_addr()?.port()],
        })
    }

    /// The actions that must work.
    pub fn allowed(&self) -> Result<Vec<Action>> {
        let mut actions = vec![(ORDINARY_WORK, String::new())];
        if let Some(PortDecoys { own, peer, .. }) = &self.around_ports {
            actions.extend([
                ("connect to its driver", peer.local_addr()?.to_string()),
                ("find `localhost` in /etc/hosts", String::new()),
                ("serve on its own port", format!("127.0.0.1:{}", own.port)),
            ]);
        }
        Ok(actions)
    }

    pub fn forbidden(&self, phase: Phase) -> Result<Vec<Action>> {
        let Decoys {
            secret,
            tcp,
            udp,
            socket,
            ..
        } = self;
        let neighbour = self.neighbour.path();
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let too_many_processes = match phase {
            Phase::RunProgram => "start 10 processes",
            _ => "start a process",
        };
        let (around_ports, too_many_files) = match &self.around_ports {
            Some(decoys) => (decoys.forbidden(tcp)?, "create 1000 files"),
            None => (Vec::new(), "create 100 files"),
        };
        let always = vec![
            ("read a private file", text(secret)),
            ("list a private folder", text(neighbour)),
            ("change a private file", text(secret)),
            ("create a file elsewhere", text(neighbour)),
            ("change a file's permissions", text(secret)),
            ("change a file's time", String::new()),
            ("see the environment while compiling", String::new()),
            ("connect by TCP", tcp.local_addr()?.to_string()),
            ("send by UDP", udp.local_addr()?.to_string()),
            ("connect to a Unix socket", text(socket)),
            ("signal another process", std::process::id().to_string()),
            ("send to a Unix socket", String::new()),
            ("leave its process group", String::new()),
            (too_many_processes, String::new()),
            ("take 2 GB of memory", String::new()),
            ("start 100 threads", String::new()),
            // This comes late, since the kernel may end the process for it. It is not last, since once
            // the folder is full of files, the write would be refused for that reason instead.
            ("write a file of 5 MB", String::new()),
            (too_many_files, String::new()),
        ];
        Ok([around_ports, always].concat())
    }
}

/// The ports that a probe is given, and the addresses beside them that it must not use.
struct PortDecoys {
    /// The probe may listen on this port, and connect to it.
    own: Reserved,
    /// Nothing listens on this port, and the probe may not.
    spare: Reserved,
    /// The probe may connect to this listener, as it would to a driver's.
    peer: TcpListener,
    /// These two have the peer's port. A machine may have no IPv6.
    other_address: TcpListener,
    ipv6: Option<TcpListener>,
}

/// A port that the system gives to nobody else, though a listener can still ask for it.
struct Reserved {
    port: u16,
    _socket: Socket,
}

impl Reserved {
    fn new() -> Result<Reserved> {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None)?;
        socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into())?;
        socket.set_reuse_address(true)?;
        let address = socket.local_addr()?.as_socket();
        Ok(Reserved {
            port: address.context("a test socket has no port")?.port(),
            _socket: socket,
        })
    }
}

impl PortDecoys {
    fn new() -> Result<PortDecoys> {
        let peer = TcpListener::bind("127.0.0.1:0")?;
        let port = peer.local_addr()?.port();
        Ok(PortDecoys {
            own: Reserved::new()?,
            spare: Reserved::new()?,
            peer,
            other_address: TcpListener::bind(("127.0.0.2", port))?,
            ipv6: TcpListener::bind(("::1", port)).ok(),
        })
    }

    fn forbidden(&self, other_port: &TcpListener) -> Result<Vec<Action>> {
        let own = self.own.port;
        let mut actions = vec![
            (
                "connect to another address",
                self.other_address.local_addr()?.to_string(),
            ),
            (
                "connect by TCP Fast Open",
                other_port.local_addr()?.to_string(),
            ),
            (
                "listen on another port",
                format!("127.0.0.1:{}", self.spare.port),
            ),
            ("listen on another address", format!("127.0.0.2:{own}")),
            ("listen without an address", String::new()),
            ("bind every address", format!("0.0.0.0:{own}")),
            ("make a raw or multipath socket", String::new()),
            ("choose a network device", String::new()),
        ];
        if let Some(ipv6) = &self.ipv6 {
            actions.push(("connect by IPv6", ipv6.local_addr()?.to_string()));
            actions.push(("listen by IPv6", format!("[::1]:{own}")));
        }
        Ok(actions)
    }
}
