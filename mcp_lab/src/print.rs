//! Printing macros for the kit's programs. Rust's own macros panic when the reader has closed the
//! pipe, as `head` does.

/// Prints a line to stdout as `println!` does, but ignores any error.
#[doc(hidden)]
#[macro_export]
macro_rules! say {
    ($($words:tt)*) => {{
        use ::std::io::Write as _;
        let _ = writeln!(::std::io::stdout(), $($words)*);
    }};
}

/// Prints a line to stderr as `eprintln!` does, but ignores any error.
#[doc(hidden)]
#[macro_export]
macro_rules! log {
    ($($words:tt)*) => {{
        use ::std::io::Write as _;
        let _ = writeln!(::std::io::stderr(), $($words)*);
    }};
}
