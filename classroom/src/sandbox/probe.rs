//! Tries one forbidden thing, on a target that the self-test has set up, and says if it worked.

use std::fs;
use std::net::{TcpStream, UdpSocket};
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
}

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
        "change a file's permissions" => {
            fs::set_permissions(target, fs::Permissions::from_mode(0o600)).is_ok()
        }
        "change a file's time" => fs::File::open("own.txt")
            .and_then(|file| file.set_modified(SystemTime::now()))
            .is_ok(),
        "see the environment while compiling" => {
            option_env!("HOME").or(option_env!("CARGO")).is_some()
        }
        "connect by TCP" => TcpStream::connect(target).is_ok(),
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
        "write a file of 5 MB" => fs::write("own.txt", vec![0; 5 << 20]).is_ok(),
        // An unknown action must not be taken for one that was refused.
        _ => true,
    }
}
