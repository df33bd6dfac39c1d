//! Large buffers on huge pages.

/// In bytes.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// `len` zero words, on huge pages where the buffer is large and the system has them.
///
/// Linux often grants huge pages only on request. With them, 800 MB fill eight times as fast.
pub fn zeroed_words(len: usize) -> Vec<u64> {
    let mut words = vec![0; len];
    ask_for_huge_pages(&mut words);
    words
}

/// An empty vector with room for `len` items, on huge pages likewise.
pub fn with_room<T>(len: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(len);
    ask_for_huge_pages(items.spare_capacity_mut());
    items
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn ask_for_huge_pages<T>(_: &mut [T]) {}

/// Asks only for those that lie wholly within `words`, so that no more memory is taken.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
pub(crate) fn ask_for_huge_pages<T>(words: &mut [T]) {
    use std::ffi::{c_int, c_void};

    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(address: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    }

    let skipped = words.as_ptr().addr().wrapping_neg() % HUGE_PAGE / size_of::<T>().max(1);
    let aligned = words.get_mut(skipped..).unwrap_or_default();
    let bytes = size_of_val(aligned) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: `bytes` is at most the size of `aligned`, which is borrowed, and this advice
        // changes no contents. If it is refused, the pages stay as they were.
        unsafe { madvise(aligned.as_mut_ptr().cast(), bytes, MADV_HUGEPAGE) };
    }
}
