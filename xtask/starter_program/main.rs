//! A lesson's program with its starter in place of the answers. `build.rs` writes the files.

include!(concat!(env!("OUT_DIR"), "/main.rs"));
