//! The vector arithmetic of the cost network.
//!
//! The compiler does not vectorise these loops reliably, so each kernel spells them out. None fuses
//! a multiplication with an addition: every kernel must round alike, to search the same nodes.

use bytemuck::Pod;

use super::Portable;

/// Operations on 512 bits at a time. `bytemuck` casts arrays to and from the vector types.
pub(crate) trait Vectors: Copy {
    /// As `[f32; 16]`.
    type Floats: Pod;
    /// As `[i16; 32]`.
    type Shorts: Pod;

    /// `sum + factor * term` in each lane.
    fn add_scaled(self, sum: Self::Floats, factor: f32, term: Self::Floats) -> Self::Floats;

    /// `sum + term` in each lane, wrapping.
    fn add_bytes(self, sum: Self::Shorts, term: &[i8; 32]) -> Self::Shorts;
}

impl Vectors for Portable {
    type Floats = [f32; 16];
    type Shorts = [i16; 32];

    #[inline(always)]
    fn add_scaled(self, mut sum: [f32; 16], factor: f32, term: [f32; 16]) -> [f32; 16] {
        for lane in 0..16 {
            sum[lane] += factor * term[lane];
        }
        sum
    }

    #[inline(always)]
    fn add_bytes(self, mut sum: [i16; 32], term: &[i8; 32]) -> [i16; 32] {
        for lane in 0..32 {
            sum[lane] = sum[lane].wrapping_add(term[lane].into());
        }
        sum
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::Vectors;
    use crate::kernel::{avx2::Avx2, avx512::Avx512};

    impl Vectors for Avx2 {
        type Floats = [__m256; 2];
        type Shorts = [__m256i; 2];

        #[inline(always)]
        fn add_scaled(self, [a, b]: [__m256; 2], factor: f32, [x, y]: [__m256; 2]) -> [__m256; 2] {
            // SAFETY: the token exists only on a CPU with AVX2.
            unsafe {
                let factor = _mm256_set1_ps(factor);
                [
                    _mm256_add_ps(a, _mm256_mul_ps(factor, x)),
                    _mm256_add_ps(b, _mm256_mul_ps(factor, y)),
                ]
            }
        }

        #[inline(always)]
        fn add_bytes(self, [a, b]: [__m256i; 2], term: &[i8; 32]) -> [__m256i; 2] {
            let [x, y]: [__m128i; 2] = cast(*term);
            // SAFETY: the token exists only on a CPU with AVX2.
            unsafe {
                [
                    _mm256_add_epi16(a, _mm256_cvtepi8_epi16(x)),
                    _mm256_add_epi16(b, _mm256_cvtepi8_epi16(y)),
                ]
            }
        }
    }

    impl Vectors for Avx512 {
        type Floats = __m512;
        type Shorts = __m512i;

        #[inline(always)]
        fn add_scaled(self, sum: __m512, factor: f32, term: __m512) -> __m512 {
            // SAFETY: the token exists only on a CPU with AVX-512F.
            unsafe { _mm512_add_ps(sum, _mm512_mul_ps(_mm512_set1_ps(factor), term)) }
        }

        #[inline(always)]
        fn add_bytes(self, sum: __m512i, term: &[i8; 32]) -> __m512i {
            // SAFETY: the token exists only on a CPU with AVX-512BW.
            unsafe { _mm512_add_epi16(sum, _mm512_cvtepi8_epi16(cast(*term))) }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use super::Vectors;
    use crate::kernel::neon::Neon;

    impl Vectors for Neon {
        type Floats = [float32x4_t; 4];
        type Shorts = [int16x8_t; 4];

        #[inline(always)]
        fn add_scaled(
            self,
            mut sum: Self::Floats,
            factor: f32,
            term: Self::Floats,
        ) -> Self::Floats {
            for part in 0..4 {
                // SAFETY: the token exists only on a CPU with NEON.
                sum[part] = unsafe { vaddq_f32(sum[part], vmulq_n_f32(term[part], factor)) };
            }
            sum
        }

        #[inline(always)]
        fn add_bytes(self, mut sum: Self::Shorts, term: &[i8; 32]) -> Self::Shorts {
            let term: [int8x8_t; 4] = bytemuck::cast(*term);
            for part in 0..4 {
                // SAFETY: the token exists only on a CPU with NEON.
                sum[part] = unsafe { vaddw_s8(sum[part], term[part]) };
            }
            sum
        }
    }
}
