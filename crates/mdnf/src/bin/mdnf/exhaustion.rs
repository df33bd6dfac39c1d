//! Running out of memory, or past a cap on file size, is an error like any other: one line, and
//! exit status 1. Left alone, either would end the process by a signal.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::process;

/// Makes a write past `ulimit -f` fail. Threads inherit this, so call it before any starts.
pub fn survive_file_size_cap() {
    // If this fails, the signal ends the process, which still leaves no half-written file.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
}

/// glibc reserves 64 MB of addresses for each thread, which on many cores would use up `ulimit -v`.
/// Under such a cap, threads share. Call this before any starts.
pub fn fit_address_cap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

        if getrlimit(Resource::RLIMIT_AS).is_ok_and(|(cap, _)| cap != RLIM_INFINITY) {
            // SAFETY: this sets a number, and no other thread is allocating yet.
            #[expect(unsafe_code)]
            let _ = unsafe { nix::libc::mallopt(nix::libc::M_ARENA_MAX, 2) };
        }
    }
}

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

/// The system's allocator. Stable Rust has no other hook for an allocation that fails.
struct ExitWhenFull;

// SAFETY: each method gives its arguments to `System`, which has the same contract, and returns
// that result unchanged or exits. None unwinds.
#[expect(unsafe_code)]
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit() } else { block }
}

/// Allocates nothing. An output file is put in place only when whole, so the old one stays.
#[cold]
fn exit() -> ! {
    // The lock is never released, so a second thread that runs out prints nothing.
    let mut stderr = io::stderr().lock();
    let _ = stderr.write_all(b"error: memory ran out; allow more, or use a smaller input\n");
    process::exit(1)
}
