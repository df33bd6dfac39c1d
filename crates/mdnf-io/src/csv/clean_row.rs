use fearless_simd::{prelude::*, u8x64};
use itertools::Itertools;

use super::layout::{Layout, Role};

/// Reads rows as programs write them: bare `0` and `1`, plain digits for the count, and no quotes.
///
/// It accepts only rows that the general parser would read alike, and leaves all others to it.
pub(super) struct CleanRow {
    steps: Vec<Step>,
    delimiter: u8,
}

#[derive(Clone, Copy)]
enum Step {
    /// Neighbouring 0/1 cells that fill part of one packed word.
    Bits {
        cells: usize,
        word: usize,
        shift: usize,
    },
    Count,
    Skip,
}

impl CleanRow {
    /// `None` if a row has no 0/1 cell, since a blank line could then pass for a row.
    pub(super) fn new(layout: &Layout) -> Option<Self> {
        let (mut steps, mut bit) = (Vec::new(), 0);
        for &role in &layout.roles {
            match (role, steps.last_mut()) {
                (Role::Count, _) => steps.push(Step::Count),
                (Role::Ignored, _) => steps.push(Step::Skip),
                (_, Some(Step::Bits { cells, .. })) if bit % 64 != 0 => *cells += 1,
                _ => steps.push(Step::Bits { cells: 1, word: bit / 64, shift: bit % 64 }),
            }
            bit += usize::from(role.is_bit());
        }
        (bit > 0).then_some(Self { steps, delimiter: layout.head.delimiter })
    }

    /// ORs the row that starts `text` into `row`, and returns its length and its count.
    #[inline(always)]
    pub(super) fn read<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        row: &mut [u64],
    ) -> Option<(usize, u64)> {
        let (mut at, mut count) = (0, 1);
        for (index, &step) in self.steps.iter().enumerate() {
            if index > 0 {
                (*text.get(at)? == self.delimiter).then_some(())?;
                at += 1;
            }
            let rest = &text[at..];
            at += match step {
                Step::Bits { cells, word, shift } => {
                    row[word] |= self.bits(simd, rest, cells)? << shift;
                    2 * cells - 1
                }
                Step::Count => {
                    // Eighteen digits cannot overflow.
                    let digits = rest.iter().take(18).take_while(|byte| byte.is_ascii_digit());
                    let length;
                    (length, count) = digits.fold((0, 0), |(length, value), digit| {
                        (length + 1, 10 * value + u64::from(digit - b'0'))
                    });
                    (length > 0).then_some(length)?
                }
                Step::Skip => {
                    let stops = [self.delimiter, b'\n', b'\r', b'"'];
                    let length = rest.iter().position(|byte| stops.iter().contains(byte))?;
                    // Two spaces are one gap, not an empty cell.
                    (length > 0 || self.delimiter != b' ').then_some(length)?
                }
            };
        }
        match text[at..] {
            [b'\r', b'\n', ..] => Some((at + 2, count)),
            [b'\n' | b'\r', ..] => Some((at + 1, count)),
            _ => None,
        }
    }

    /// Packs from 1 to 64 one-digit cells, and checks the delimiters between them.
    #[inline(always)]
    fn bits<S: Simd>(&self, simd: S, text: &[u8], cells: usize) -> Option<u64> {
        let mut padded;
        let window: &[u8; 128] = match text.first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; 128];
                padded[..text.len()].copy_from_slice(text);
                &padded
            }
        };
        let (low, high) = window.split_at(64);
        let (digits, gaps) =
            u8x64::from_slice(simd, low).deinterleave(u8x64::from_slice(simd, high));
        let ones = digits.simd_eq(b'1').to_bitmask();
        let zeros = digits.simd_eq(b'0').to_bitmask();
        let delimiters = gaps.simd_eq(self.delimiter).to_bitmask();
        let wanted = u64::MAX >> (64 - cells);
        let faults = !(ones | zeros) & wanted | !delimiters & wanted >> 1;
        (faults == 0).then_some(ones & wanted)
    }
}
