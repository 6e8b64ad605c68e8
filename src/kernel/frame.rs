//! Stack frames that are compiled with a kernel's instructions.

/// Calls a closure of four arguments in a stack frame of its own, which is compiled with the
/// instructions of `$kernel`.
///
/// Target features do not pass down through calls, so every function of the search that is not
/// inlined must go through here. The arguments are passed, not captured, to keep them in registers.
/// It is a macro so that the frame is declared in the caller, and has its name in a profile.
macro_rules! frame {
    (
        $kernel:expr, $arguments:expr,
        |$a:pat_param, $b:pat_param, $c:pat_param, $d:pat_param| $body:expr
    ) => {{
        $crate::kernel::declare_frame!(baseline);
        #[cfg(target_arch = "x86_64")]
        $crate::kernel::declare_frame!(avx2, "avx2,bmi1,bmi2,lzcnt,popcnt");
        #[cfg(target_arch = "x86_64")]
        $crate::kernel::declare_frame!(
            avx512,
            "avx2,bmi1,bmi2,lzcnt,popcnt,gfni,avx512f,avx512bw,avx512cd,avx512dq,avx512vl",
            "avx512vbmi,avx512vbmi2,avx512vpopcntdq"
        );

        #[inline(always)]
        #[allow(unsafe_code)]
        fn enter<K: $crate::kernel::Kernel, A, B, C, D, R>(
            _: K,
            (a, b, c, d): (A, B, C, D),
            body: impl FnOnce(A, B, C, D) -> R,
        ) -> R {
            #[cfg(target_arch = "x86_64")]
            if const { matches!(K::CHOICE, $crate::kernel::KernelChoice::Avx2) } {
                // SAFETY: this kernel's `detect` found every feature that its frame enables.
                return unsafe { avx2(a, b, c, d, body) };
            } else if const { matches!(K::CHOICE, $crate::kernel::KernelChoice::Avx512) } {
                // SAFETY: likewise.
                return unsafe { avx512(a, b, c, d, body) };
            }
            // NEON is in the baseline of every 64-bit Arm target that has the standard library.
            baseline(a, b, c, d, body)
        }

        enter(
            $kernel,
            $arguments,
            #[inline(always)]
            |$a, $b, $c, $d| $body,
        )
    }};
}
pub(crate) use frame;

/// For [`frame!`]: a function that calls its last argument with these target features.
macro_rules! declare_frame {
    ($name:ident $(, $features:literal)*) => {
        #[inline(never)]
        $(#[target_feature(enable = $features)])*
        fn $name<A, B, C, D, R>(a: A, b: B, c: C, d: D, body: impl FnOnce(A, B, C, D) -> R) -> R {
            body(a, b, c, d)
        }
    };
}
pub(crate) use declare_frame;
