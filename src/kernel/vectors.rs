//! The vector arithmetic of the cost network.
//!
//! The compiler does not vectorise these loops reliably, so each kernel spells them out. None fuses
//! a multiplication with an addition: every kernel must round alike, to train the same weights.

use bytemuck::Pod;

use super::Portable;

/// Operations on 512 bits at a time. `bytemuck` casts arrays to and from the vector types.
pub(crate) trait Vectors: Copy {
    /// As `[f32; 16]`.
    type Floats: Pod;
    /// As `[i16; 32]`.
    type Shorts: Pod;
    /// As `[i32; 16]`.
    type Ints: Pod;

    /// `sum + factor * term` in each lane.
    fn add_scaled(self, sum: Self::Floats, factor: f32, term: Self::Floats) -> Self::Floats;

    /// `sum + term` in each lane, wrapping.
    fn add_bytes(self, sum: Self::Shorts, term: &[i8; 32]) -> Self::Shorts;

    /// `sum + factor * term / 32768` in each lane, with halves rounded up, wrapping. `factor` is not
    /// `i16::MIN`, on which CPUs differ.
    fn add_fraction(self, sum: Self::Shorts, factor: i16, term: Self::Shorts) -> Self::Shorts;

    /// `sum` plus the dot product of `factors` with a pair of `terms` in each lane, wrapping.
    fn add_pairs(self, sum: Self::Ints, factors: [i16; 2], terms: Self::Shorts) -> Self::Ints;
}

impl Vectors for Portable {
    type Floats = [f32; 16];
    type Shorts = [i16; 32];
    type Ints = [i32; 16];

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

    #[inline(always)]
    fn add_fraction(self, mut sum: [i16; 32], factor: i16, term: [i16; 32]) -> [i16; 32] {
        for lane in 0..32 {
            let product = i32::from(factor) * i32::from(term[lane]);
            sum[lane] = sum[lane].wrapping_add(((product + (1 << 14)) >> 15) as i16);
        }
        sum
    }

    #[inline(always)]
    fn add_pairs(self, mut sum: [i32; 16], factors: [i16; 2], terms: [i16; 32]) -> [i32; 16] {
        for lane in 0..32 {
            let product = i32::from(factors[lane % 2]) * i32::from(terms[lane]);
            sum[lane / 2] = sum[lane / 2].wrapping_add(product);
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
        type Ints = [__m256i; 2];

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

        #[inline(always)]
        fn add_fraction(
            self,
            [a, b]: [__m256i; 2],
            factor: i16,
            [x, y]: [__m256i; 2],
        ) -> [__m256i; 2] {
            // SAFETY: the token exists only on a CPU with AVX2.
            unsafe {
                let factor = _mm256_set1_epi16(factor);
                [
                    _mm256_add_epi16(a, _mm256_mulhrs_epi16(factor, x)),
                    _mm256_add_epi16(b, _mm256_mulhrs_epi16(factor, y)),
                ]
            }
        }

        #[inline(always)]
        fn add_pairs(
            self,
            [a, b]: [__m256i; 2],
            factors: [i16; 2],
            [x, y]: [__m256i; 2],
        ) -> [__m256i; 2] {
            // SAFETY: the token exists only on a CPU with AVX2.
            unsafe {
                let factors = _mm256_set1_epi32(cast(factors));
                [
                    _mm256_add_epi32(a, _mm256_madd_epi16(factors, x)),
                    _mm256_add_epi32(b, _mm256_madd_epi16(factors, y)),
                ]
            }
        }
    }

    impl Vectors for Avx512 {
        type Floats = __m512;
        type Shorts = __m512i;
        type Ints = __m512i;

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

        #[inline(always)]
        fn add_fraction(self, sum: __m512i, factor: i16, term: __m512i) -> __m512i {
            // SAFETY: the token exists only on a CPU with AVX-512BW.
            unsafe { _mm512_add_epi16(sum, _mm512_mulhrs_epi16(_mm512_set1_epi16(factor), term)) }
        }

        #[inline(always)]
        fn add_pairs(self, sum: __m512i, factors: [i16; 2], terms: __m512i) -> __m512i {
            // SAFETY: the token exists only on a CPU with AVX-512BW.
            unsafe {
                _mm512_add_epi32(sum, _mm512_madd_epi16(_mm512_set1_epi32(cast(factors)), terms))
            }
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
        type Ints = [int32x4_t; 4];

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

        #[inline(always)]
        fn add_fraction(
            self,
            mut sum: Self::Shorts,
            factor: i16,
            term: Self::Shorts,
        ) -> Self::Shorts {
            for part in 0..4 {
                // SAFETY: the token exists only on a CPU with NEON.
                sum[part] = unsafe { vaddq_s16(sum[part], vqrdmulhq_n_s16(term[part], factor)) };
            }
            sum
        }

        #[inline(always)]
        fn add_pairs(
            self,
            mut sum: Self::Ints,
            factors: [i16; 2],
            terms: Self::Shorts,
        ) -> Self::Ints {
            let factors: int16x8_t = bytemuck::cast([factors; 4]);
            for part in 0..4 {
                // SAFETY: the token exists only on a CPU with NEON.
                sum[part] = unsafe {
                    let low = vmull_s16(vget_low_s16(factors), vget_low_s16(terms[part]));
                    vaddq_s32(sum[part], vpaddq_s32(low, vmull_high_s16(factors, terms[part])))
                };
            }
            sum
        }
    }
}
