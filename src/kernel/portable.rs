//! The kernel for any CPU.

use super::{Kernel, KernelChoice};

/// Plain integer code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

// SAFETY: every CPU has its instructions.
unsafe impl Kernel for Portable {
    super::wide::plain_bitboards!();

    const CHOICE: KernelChoice = KernelChoice::Portable;
}
