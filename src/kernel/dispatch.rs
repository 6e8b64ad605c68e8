//! Choosing a kernel at run time.

#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
use super::{KernelChoice, portable::Portable};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

/// A kernel that this CPU can run. [`with_kernel`] unwraps it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AnyKernel {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl AnyKernel {
    /// The chosen kernel, if this CPU can run it.
    pub fn new(choice: KernelChoice) -> Option<Self> {
        match choice {
            KernelChoice::Auto => Self::supported().next(),
            KernelChoice::Portable => Some(Self::Portable(Portable)),
            #[cfg(target_arch = "x86_64")]
            KernelChoice::Avx2 => Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            KernelChoice::Avx512 => Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            KernelChoice::Neon => Neon::detect().map(Self::Neon),
            _ => None,
        }
    }

    /// The fastest kernel that this CPU can run.
    pub fn fastest() -> Self {
        Self::supported().next().unwrap_or(Self::Portable(Portable))
    }

    /// Every kernel that this CPU can run, the fastest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        KernelChoice::ALL.into_iter().filter(|&c| c != KernelChoice::Auto).filter_map(Self::new)
    }

    pub fn choice(self) -> KernelChoice {
        match self {
            Self::Portable(_) => KernelChoice::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => KernelChoice::Avx2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => KernelChoice::Avx512,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => KernelChoice::Neon,
        }
    }
}

/// Evaluates `$body` with `$kernel` bound to the token inside an [`AnyKernel`].
macro_rules! with_kernel {
    ($any:expr, $kernel:ident => $body:expr) => {
        match $any {
            $crate::kernel::AnyKernel::Portable($kernel) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::AnyKernel::Avx2($kernel) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::AnyKernel::Avx512($kernel) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::kernel::AnyKernel::Neon($kernel) => $body,
        }
    };
}
pub(crate) use with_kernel;
