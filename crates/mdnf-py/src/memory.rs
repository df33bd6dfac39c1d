//! Running out of memory raises `MemoryError`. Left alone, it would end the interpreter.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

thread_local! {
    /// In a worker, where to say that memory ran out.
    static ALARM: Cell<*const AtomicBool> = const { Cell::new(std::ptr::null()) };
}

/// Makes this thread set `alarm` and stop for good if an allocation fails, since an allocator may not unwind.
///
/// # Safety
/// `alarm` must live until this thread calls this again.
#[expect(unsafe_code)]
pub unsafe fn stop_when_full(alarm: Option<&AtomicBool>) {
    ALARM.set(alarm.map_or(std::ptr::null(), std::ptr::from_ref));
}

pub fn ran_out() -> PyErr {
    PyMemoryError::new_err("mdnf ran out of memory")
}

/// Checks that so many bytes can be had. The interpreter's own thread must, as it cannot stop.
pub fn require(bytes: usize) -> PyResult<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes).map_err(|_| ran_out())?;
    // An allocation that nothing uses could be optimised away.
    std::hint::black_box(room);
    Ok(())
}

#[global_allocator]
static ALLOCATOR: StopWhenFull = StopWhenFull;

struct StopWhenFull;

// SAFETY: each method gives its arguments to `System`, which has the same contract, and returns
// that result unchanged or never. None unwinds.
#[expect(unsafe_code)]
unsafe impl GlobalAlloc for StopWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_stop(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_stop(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_stop(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
#[expect(unsafe_code)]
fn or_stop(block: *mut u8) -> *mut u8 {
    // SAFETY: whoever set the alarm promised that it is alive.
    if block.is_null()
        && let Some(alarm) = unsafe { ALARM.get().as_ref() }
    {
        alarm.store(true, Ordering::Relaxed);
        loop {
            std::thread::sleep(Duration::MAX);
        }
    }
    block
}
