//! A cap on the heap that works on every system, and can say which line went over it.

use crate::crash_report;
use mcp_lab::ipc::harness::Cause;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const MAX_MEGABYTES: usize = 256;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

struct Capped;

#[global_allocator]
static HEAP: Capped = Capped;

fn claim(bytes: usize) {
    let in_use = IN_USE.fetch_add(bytes, Relaxed).saturating_add(bytes);
    if in_use > MAX_MEGABYTES << 20 && !crash_report::has_begun() {
        crash_report::stop(Cause::Memory(MAX_MEGABYTES));
    }
}

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        claim(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        claim(new_size);
        unsafe { System.realloc(block, layout, new_size) }
    }
}
