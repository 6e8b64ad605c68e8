//! Keeping short chains of integer operations out of vector registers.

/// Returns `value` in a general register, and hides from the compiler where it came from.
///
/// The compiler packs look-alike operations into vectors. Where each step waits for the last, the
/// moves between registers make that several times slower.
#[inline(always)]
pub(crate) fn scalar(value: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    let value = {
        let mut value = value;
        // SAFETY: there is no instruction.
        unsafe {
            std::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags))
        };
        value
    };
    value
}
