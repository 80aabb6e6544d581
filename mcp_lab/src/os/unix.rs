//! The calls for Linux and macOS.

pub mod files;
pub mod group;
pub mod interrupt;
pub mod pipe;
pub mod start;

use std::io;

fn os_result(returned: libc::c_int) -> io::Result<libc::c_int> {
    match returned {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}
