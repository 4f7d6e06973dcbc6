//! Vectors of one or two AES blocks, behind one interface.

// Each body is a single intrinsic, under the trait's one safety condition.
#![allow(unsafe_op_in_unsafe_fn)]

use std::arch::x86_64::*;

use crate::Block;

/// Every method needs the processor features of its type. Slices are checked.
pub trait Lanes: Copy {
    const BLOCKS: usize;
    const WORDS: usize = 2 * Self::BLOCKS;

    unsafe fn splat(block: &Block) -> Self;
    /// Each lane's index, as its last 32-bit word.
    unsafe fn lane_numbers() -> Self;
    unsafe fn xor(self, other: Self) -> Self;
    unsafe fn add32(self, other: Self) -> Self;
    unsafe fn add64(self, other: Self) -> Self;
    unsafe fn sub64(self, other: Self) -> Self;
    unsafe fn shuffle(self, order: Self) -> Self;
    unsafe fn shift_bytes<const N: i32>(self) -> Self;
    unsafe fn round(self, key: Self) -> Self;
    unsafe fn last_round(self, key: Self) -> Self;

    #[inline(always)]
    unsafe fn load<T: Plain>(from: &[T]) -> Self {
        assert!(size_of_val(from) >= size_of::<Self>());
        from.as_ptr().cast::<Self>().read_unaligned()
    }

    #[inline(always)]
    unsafe fn store<T: Plain>(self, to: &mut [T]) {
        assert!(size_of_val(to) >= size_of::<Self>());
        to.as_mut_ptr().cast::<Self>().write_unaligned(self);
    }
}

/// Types without padding, for which every bit pattern is a value.
pub trait Plain {}
impl Plain for i64 {}
impl Plain for Block {}

macro_rules! binary {
    ($($method:ident => $intrinsic:ident),*) => {$(
        #[inline(always)]
        unsafe fn $method(self, other: Self) -> Self {
            $intrinsic(self, other)
        }
    )*};
}

impl Lanes for __m128i {
    const BLOCKS: usize = 1;

    binary!(
        xor => _mm_xor_si128, add32 => _mm_add_epi32, add64 => _mm_add_epi64,
        sub64 => _mm_sub_epi64, shuffle => _mm_shuffle_epi8,
        round => _mm_aesenc_si128, last_round => _mm_aesenclast_si128
    );

    #[inline(always)]
    unsafe fn splat(block: &Block) -> Self {
        _mm_loadu_si128(block.as_ptr().cast())
    }

    #[inline(always)]
    unsafe fn lane_numbers() -> Self {
        _mm_setzero_si128()
    }

    #[inline(always)]
    unsafe fn shift_bytes<const N: i32>(self) -> Self {
        _mm_slli_si128::<N>(self)
    }
}

impl Lanes for __m256i {
    const BLOCKS: usize = 2;

    binary!(
        xor => _mm256_xor_si256, add32 => _mm256_add_epi32, add64 => _mm256_add_epi64,
        sub64 => _mm256_sub_epi64, shuffle => _mm256_shuffle_epi8,
        round => _mm256_aesenc_epi128, last_round => _mm256_aesenclast_epi128
    );

    #[inline(always)]
    unsafe fn splat(block: &Block) -> Self {
        _mm256_broadcastsi128_si256(__m128i::splat(block))
    }

    #[inline(always)]
    unsafe fn lane_numbers() -> Self {
        _mm256_set_epi32(1, 0, 0, 0, 0, 0, 0, 0)
    }

    #[inline(always)]
    unsafe fn shift_bytes<const N: i32>(self) -> Self {
        _mm256_slli_si256::<N>(self)
    }
}
