//! Search parameters that can be overridden while they are being measured.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

pub static OFFSETS: [AtomicI32; 64] = [const { AtomicI32::new(i32::MIN) }; 64];

#[inline(always)]
pub fn p(i: usize, default: i32) -> i32 {
    let value = OFFSETS[i].load(Relaxed);
    if value == i32::MIN { default } else { value }
}
