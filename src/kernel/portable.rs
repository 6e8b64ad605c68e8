//! The kernel for any CPU.

use super::Kernel;

/// Plain integer code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

impl Kernel for Portable {
    super::wide::plain_bitboards!();

    #[inline(never)]
    fn frame<A, B, C, D, R>(self, a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
        body(a, b, c, d)
    }
}
