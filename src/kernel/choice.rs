//! The kernels by name.

use std::{fmt, str::FromStr};

/// The instructions that a solver uses. Every kernel gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelChoice {
    /// The fastest that this CPU can run.
    #[default]
    Auto,
    /// Plain integer code, for any CPU.
    Portable,
    /// x86-64 with AVX2 and BMI2.
    Avx2,
    /// x86-64 with the AVX-512 of Ice Lake, Zen 4 and later.
    Avx512,
    /// 64-bit Arm.
    Neon,
}

/// A name that belongs to no kernel.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the kernels are auto, portable, avx2, avx512 and neon")]
#[non_exhaustive]
pub struct UnknownKernel;

impl KernelChoice {
    /// Every choice, the slowest kernel last.
    pub(crate) const ALL: [Self; 5] =
        [Self::Auto, Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
        }
    }
}

impl FromStr for KernelChoice {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        Self::ALL
            .into_iter()
            .find(|choice| choice.name().eq_ignore_ascii_case(name))
            .ok_or(UnknownKernel)
    }
}

impl fmt::Display for KernelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
