//! Printing for the kit's programs. Rust's own macros panic when the reader has closed the pipe.

/// `println!`, for a program that carries on when nobody reads it.
#[doc(hidden)]
#[macro_export]
macro_rules! say {
    ($($words:tt)*) => {{
        use ::std::io::Write as _;
        let _ = writeln!(::std::io::stdout(), $($words)*);
    }};
}

/// The same for `eprintln!`.
#[doc(hidden)]
#[macro_export]
macro_rules! log {
    ($($words:tt)*) => {{
        use ::std::io::Write as _;
        let _ = writeln!(::std::io::stderr(), $($words)*);
    }};
}
