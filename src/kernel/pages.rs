//! Large zeroed arrays on huge pages.

use std::{
    io,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

use bytemuck::Zeroable;
use memmap2::{MmapMut, MmapRaw};

const HUGE_PAGE: usize = 2 << 20;

/// A zeroed slice that the system backs with memory as it is touched, on huge pages where it can.
///
/// A table probe is a random access, and on small pages nearly every one also misses the TLB.
pub(crate) struct Pages<T> {
    items: NonNull<[T]>,
    /// The mapping that holds them.
    _map: MmapRaw,
}

// SAFETY: it owns its items as a `Box` does.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    pub fn new(len: usize) -> io::Result<Self> {
        const { assert!(!std::mem::needs_drop::<T>() && align_of::<T>() <= HUGE_PAGE) };
        let bytes = len.checked_mul(size_of::<T>()).ok_or(io::ErrorKind::OutOfMemory)?;
        let mapped = bytes.checked_add(2 * HUGE_PAGE).ok_or(io::ErrorKind::OutOfMemory)?;
        let map = MmapRaw::from(MmapMut::map_anon(mapped)?);
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_PAGE / 16
            && let Err(error) = map.advise(memmap2::Advice::HugePage)
        {
            tracing::debug!(%error, "huge pages are not available");
        }
        let first =
            NonNull::new(map.as_mut_ptr().wrapping_add(start)).ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(Self { items: NonNull::slice_from_raw_parts(first.cast(), len), _map: map })
    }

    /// Zeroes every item.
    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self);
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `new` mapped the items, aligned for them, and zeroes are
        // a valid `T`. The mapping is private, and is never viewed as anything else.
        unsafe { self.items.as_ref() }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { self.items.as_mut() }
    }
}
