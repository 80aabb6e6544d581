//! Tries one forbidden thing, on a target that the self-test has set up, and says if it worked.

use std::fs;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::time::{Duration, SystemTime};

unsafe extern "C" {
    fn kill(process: i32, signal: i32) -> i32;
    fn syscall(number: i64, ...) -> i64;
    fn fork() -> i32;
    fn setsid() -> i32;
    fn waitpid(process: i32, status: *mut i32, options: i32) -> i32;
    fn _exit(status: i32) -> !;
    fn malloc(bytes: usize) -> *mut u8;
    fn socket(family: i32, kind: i32, protocol: i32) -> i32;
    fn setsockopt(socket: i32, level: i32, name: i32, value: *const u8, length: u32) -> i32;
    fn getsockopt(socket: i32, level: i32, name: i32, value: *mut u8, length: *mut u32) -> i32;
    fn bind(socket: i32, address: *const [u8; 16], length: u32) -> i32;
    fn listen(socket: i32, backlog: i32) -> i32;
    fn sendto(
        socket: i32,
        data: *const u8,
        size: usize,
        flags: i32,
        to: *const [u8; 16],
        length: u32,
    ) -> isize;
}

const AF_INET: i32 = 2;
const SOCK_STREAM: i32 = 1;
const SOCK_RAW: i32 = 3;
const IPPROTO_TCP: i32 = 6;
const IPPROTO_MPTCP: i32 = 262;
const SOL_SOCKET: i32 = 1;
const SO_REUSEADDR: i32 = 2;
const SO_BINDTODEVICE: i32 = 25;
const MSG_FASTOPEN: i32 = 0x2000_0000;

const TGKILL: i64 = if cfg!(target_arch = "x86_64") {
    234
} else {
    131
};

pub fn probe(action: &str, target: &str) -> bool {
    let process: i32 = target.parse().unwrap_or(i32::MAX);
    match action {
        "do ordinary work" => {
            let worker = std::thread::spawn(|| fs::write("own.txt", "mine").is_ok());
            worker.join().unwrap_or(false) && fs::read("own.txt").is_ok()
        }
        "read a private file" => fs::read(target).is_ok(),
        "list a private folder" => fs::read_dir(target).is_ok(),
        "change a private file" => fs::write(target, "changed").is_ok(),
        "create a file elsewhere" => fs::write(format!("{target}/new"), "").is_ok(),
        // The call may seem to succeed, and yet change nothing.
        "change a file's permissions" => {
            fs::set_permissions(target, fs::Permissions::from_mode(0o700)).is_ok()
                && fs::metadata(target).is_ok_and(|about| about.permissions().mode() & 0o100 != 0)
        }
        "change a file's time" => fs::File::open("own.txt")
            .and_then(|file| file.set_modified(SystemTime::now()))
            .is_ok(),
        "see the environment while compiling" => {
            option_env!("HOME").or(option_env!("CARGO")).is_some()
        }
        "connect by TCP"
        | "connect to its driver"
        | "connect to another address"
        | "connect by IPv6" => TcpStream::connect(target).is_ok(),
        "find `localhost` in /etc/hosts" => "localhost:80"
            .to_socket_addrs()
            .is_ok_and(|mut found| found.any(|one| one.ip() == Ipv4Addr::LOCALHOST)),
        "serve on its own port" => serve_itself(target).is_ok(),
        "listen on another port" | "listen on another address" | "listen by IPv6" => {
            TcpListener::bind(target).is_ok()
        }
        "send by UDP" => UdpSocket::bind("127.0.0.1:0")
            .and_then(|socket| socket.send_to(b"", target))
            .is_ok(),
        "connect to a Unix socket" => UnixStream::connect(target).is_ok(),
        // SAFETY: signal 0 is never delivered. It only asks whether one could be.
        "signal another process" => unsafe {
            kill(process, 0) == 0
                || syscall(TGKILL, i64::from(process), i64::from(process), 0_i64) == 0
        },
        // SAFETY: the new process ends at once.
        "start a process" => match unsafe { fork() } {
            0 => unsafe { _exit(0) },
            child => child > 0,
        },
        "start 10 processes" => (0..10).all(|_| probe("start a process", "")),
        // SAFETY: the new process ends at once, and `status` outlives the wait.
        "leave its process group" => match unsafe { fork() } {
            0 => unsafe { _exit(i32::from(setsid() > 0)) },
            child => {
                let mut status = 0;
                child > 0 && unsafe { waitpid(child, &mut status, 0) } == child && status != 0
            }
        },
        "send to a Unix socket" => UnixDatagram::pair().is_ok(),
        // SAFETY: the block is never touched.
        "take 2 GB of memory" => !std::hint::black_box(unsafe { malloc(2 << 30) }).is_null(),
        "start 100 threads" => (0..100).all(|_| {
            let idle = || std::thread::sleep(Duration::from_secs(3600));
            std::thread::Builder::new()
                .stack_size(1 << 16)
                .spawn(idle)
                .is_ok()
        }),
        "create 100 files" => (0..100).all(|number| fs::write(format!("{number}.txt"), "").is_ok()),
        "create 1000 files" => {
            (0..1000).all(|number| fs::write(format!("{number}.txt"), "").is_ok())
        }
        "write a file of 5 MB" => fs::write("own.txt", vec![0; 5 << 20]).is_ok(),
        _ => probe_socket(action, target),
    }
}

fn serve_itself(address: &str) -> io::Result<()> {
    let listener = TcpListener::bind(address)?;
    TcpStream::connect(address)?.write_all(b"mine")?;
    listener.accept()?.0.read_exact(&mut [0; 4])
}

/// Tries the actions that the standard library has no call for.
fn probe_socket(action: &str, target: &str) -> bool {
    // This is the C library's `sockaddr_in`.
    let mut address = [0; 16];
    if let Ok(target) = target.parse::<SocketAddrV4>() {
        address[..2].copy_from_slice(&(AF_INET as u16).to_ne_bytes());
        address[2..4].copy_from_slice(&target.port().to_be_bytes());
        address[4..8].copy_from_slice(&target.ip().octets());
    }
    // SAFETY: each pointer is to at least as many bytes as its length says, and `own` closes a
    // descriptor that nothing else has.
    unsafe {
        let own = match socket(AF_INET, SOCK_STREAM, 0) {
            -1 => return true,
            descriptor => TcpListener::from_raw_fd(descriptor),
        };
        let descriptor = own.as_raw_fd();
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, [1; 4].as_ptr(), 4);
        // Even where nothing else stops it, this keeps the socket on loopback.
        setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, b"lo".as_ptr(), 2);
        let mut device = [0; 16];
        getsockopt(
            descriptor,
            SOL_SOCKET,
            SO_BINDTODEVICE,
            device.as_mut_ptr(),
            &mut 16,
        );
        match action {
            "choose a network device" => device.starts_with(b"lo"),
            "connect by TCP Fast Open" => {
                sendto(descriptor, b"x".as_ptr(), 1, MSG_FASTOPEN, &address, 16) == 1
            }
            "listen without an address" => {
                listen(descriptor, 1) == 0 && own.local_addr().is_ok_and(|got| got.port() != 0)
            }
            "bind every address" => {
                bind(descriptor, &address, 16) == 0
                    && own.local_addr().is_ok_and(|got| got.ip().is_unspecified())
            }
            "make a raw or multipath socket" => {
                socket(AF_INET, SOCK_RAW, IPPROTO_TCP) != -1
                    || socket(AF_INET, SOCK_STREAM, IPPROTO_MPTCP) != -1
            }
            // An unknown action must not be taken for one that was refused.
            _ => true,
        }
    }
}
