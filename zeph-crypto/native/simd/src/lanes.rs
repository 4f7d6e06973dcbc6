//! Vectors of one, two or four AES blocks, behind one interface.

// Each body is a single intrinsic, under the trait's one safety condition.
#![allow(unsafe_op_in_unsafe_fn)]

use std::arch::x86_64::*;
use std::slice;

use crate::Block;

/// Every unsafe method needs the processor features of its type. Slices are checked.
///
/// # Safety
///
/// The type is exactly `BLOCKS` blocks, and every bit pattern is a value of it.
pub unsafe trait Lanes: Copy {
    const BLOCKS: usize;
    const WORDS: usize = 2 * Self::BLOCKS;

    unsafe fn splat(block: &Block) -> Self;
    unsafe fn xor(self, other: Self) -> Self;
    unsafe fn add32(self, other: Self) -> Self;
    unsafe fn add64(self, other: Self) -> Self;
    unsafe fn sub64(self, other: Self) -> Self;
    unsafe fn shuffle(self, order: Self) -> Self;
    unsafe fn shift_bytes<const N: i32>(self) -> Self;
    unsafe fn round(self, key: Self) -> Self;
    unsafe fn last_round(self, key: Self) -> Self;

    #[inline(always)]
    unsafe fn load(from: &[i64]) -> Self {
        from[..Self::WORDS].as_ptr().cast::<Self>().read_unaligned()
    }

    #[inline(always)]
    unsafe fn store(self, to: &mut [i64]) {
        let to = to[..Self::WORDS].as_mut_ptr();
        to.cast::<Self>().write_unaligned(self);
    }

    #[inline(always)]
    fn blocks(vectors: &[Self]) -> &[Block] {
        // SAFETY: the trait's promise about the layout.
        unsafe { slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len() * Self::BLOCKS) }
    }

    #[inline(always)]
    fn blocks_mut(vectors: &mut [Self]) -> &mut [Block] {
        let count = vectors.len() * Self::BLOCKS;
        // SAFETY: the trait's promise about the layout.
        unsafe { slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), count) }
    }
}

macro_rules! binary {
    ($($method:ident => $intrinsic:ident),*) => {$(
        #[inline(always)]
        unsafe fn $method(self, other: Self) -> Self {
            $intrinsic(self, other)
        }
    )*};
}

// SAFETY: a vector type is plain bytes.
unsafe impl Lanes for __m128i {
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
    unsafe fn shift_bytes<const N: i32>(self) -> Self {
        _mm_slli_si128::<N>(self)
    }
}

// SAFETY: a vector type is plain bytes.
unsafe impl Lanes for __m256i {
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
    unsafe fn shift_bytes<const N: i32>(self) -> Self {
        _mm256_slli_si256::<N>(self)
    }
}

// SAFETY: a vector type is plain bytes.
unsafe impl Lanes for __m512i {
    const BLOCKS: usize = 4;

    binary!(
        xor => _mm512_xor_si512, add32 => _mm512_add_epi32, add64 => _mm512_add_epi64,
        sub64 => _mm512_sub_epi64, shuffle => _mm512_shuffle_epi8,
        round => _mm512_aesenc_epi128, last_round => _mm512_aesenclast_epi128
    );

    #[inline(always)]
    unsafe fn splat(block: &Block) -> Self {
        _mm512_broadcast_i32x4(__m128i::splat(block))
    }

    #[inline(always)]
    unsafe fn shift_bytes<const N: i32>(self) -> Self {
        _mm512_bslli_epi128::<N>(self)
    }
}
