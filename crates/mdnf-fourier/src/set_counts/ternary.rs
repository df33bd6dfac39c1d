//! Functions of three bits. AVX-512 has an instruction for each, but the compiler often spends two.

use std::ops::{BitAnd, BitXor, Not};

use fearless_simd::prelude::*;

/// A vector of words.
pub(super) trait Words<S: Simd>:
    SimdBase<S, Element = u64> + BitAnd<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<
    S: Simd,
    V: SimdBase<S, Element = u64> + BitAnd<Output = V> + BitXor<Output = V> + Not<Output = V>,
> Words<S> for V
{
}

/// `new` where `mask` is 1, and `old` elsewhere.
#[inline(always)]
pub(super) fn select<S: Simd, V: Words<S>>(simd: S, old: V, new: V, mask: V) -> V {
    one_instruction::<S, V, 0xd8>(simd, old, new, mask).unwrap_or(old ^ (old ^ new) & mask)
}

/// `first` where the others agree, and `third` elsewhere.
#[inline(always)]
pub(super) fn first_if_equal<S: Simd, V: Words<S>>(simd: S, first: V, second: V, third: V) -> V {
    one_instruction::<S, V, 0xb2>(simd, first, second, third)
        .unwrap_or(third ^ (first ^ third) & !(second ^ third))
}

/// Bit 4a + 2b + c of `TABLE`, at every place.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn one_instruction<S: Simd, V: Words<S>, const TABLE: i32>(simd: S, a: V, b: V, c: V) -> Option<V> {
    use std::arch::x86_64::_mm512_ternarylogic_epi64;

    use fearless_simd::{Avx512, u64x8};

    type Wide = u64x8<Avx512>;
    fearless_simd::kernel!(
        #[inline(always)]
        fn apply<const TABLE: i32>(avx512: Avx512, a: Wide, b: Wide, c: Wide) -> Wide {
            _mm512_ternarylogic_epi64::<TABLE>(a.into(), b.into(), c.into()).simd_into(avx512)
        }
    );
    let avx512 = simd.level().as_avx512()?;
    let wide = |vector: V| Wide::from_slice(avx512, vector.as_slice());
    Some(V::from_slice(simd, apply::<TABLE>(avx512, wide(a), wide(b), wide(c)).as_slice()))
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn one_instruction<S: Simd, V: Words<S>, const TABLE: i32>(_: S, _: V, _: V, _: V) -> Option<V> {
    None
}
