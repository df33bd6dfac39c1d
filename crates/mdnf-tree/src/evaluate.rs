use fearless_simd::{dispatch, prelude::*, u64x8};
use mdnf_core::{Backend, BitColumn, Columns, Line, Point};

use crate::{Input, Tree};

/// Lines evaluated together, so that the values of all gates stay in the cache.
const STRIP: usize = 8;

impl Tree {
    /// The value at one point.
    ///
    /// # Panics
    /// If the point lacks a variable that a gate reads.
    pub fn evaluate(&self, point: &Point) -> bool {
        let mut values = Vec::with_capacity(self.gates().len());
        for gate in self.gates() {
            let holds = |input: &&Input| match **input {
                Input::Literal(literal) => point.get(literal.var) != literal.negated,
                Input::Gate(other) => values[other],
            };
            values.push(gate.inputs.iter().filter(holds).count() >= gate.threshold);
        }
        values[self.top()]
    }

    /// The value at every row.
    ///
    /// # Panics
    /// If `columns` lacks a variable that a gate reads.
    pub fn evaluate_all(&self, columns: &Columns) -> BitColumn {
        self.evaluate_with(columns, Backend::best())
    }

    /// As [`evaluate_all`](Self::evaluate_all), on the given instruction set.
    pub fn evaluate_with(&self, columns: &Columns, backend: Backend) -> BitColumn {
        let mut result = BitColumn::zeros(columns.rows());
        result.edit(|words| {
            let (strips, rest) = words.as_chunks_mut().0.as_chunks_mut::<STRIP>();
            dispatch!(backend.level(), simd => {
                self.evaluate_strips(simd, columns, 0, strips);
                self.evaluate_strips(simd, columns, strips.len() * STRIP, rest.as_chunks_mut::<1>().0);
            });
        });
        result
    }

    #[inline(always)]
    fn evaluate_strips<S: Simd, const LINES: usize>(
        &self,
        simd: S,
        columns: &Columns,
        first: usize,
        strips: &mut [[Line; LINES]],
    ) {
        let mut values = Vec::<[Line; LINES]>::with_capacity(self.gates().len());
        for (index, strip) in strips.iter_mut().enumerate() {
            values.clear();
            for gate in self.gates() {
                let inputs = gate.inputs.iter().map(|&input| match input {
                    Input::Literal(literal) => {
                        let lines = &columns.column_lines(literal.var)[first + index * LINES..];
                        (lines.first_chunk().expect("columns are as long"), literal.flip())
                    }
                    Input::Gate(other) => (&values[other], 0),
                });
                let lines = evaluate_gate(simd, gate.threshold, inputs);
                values.push(lines.map(|line| line.to_array()));
            }
            *strip = values[self.top()];
        }
    }
}

/// The rows in which at least `threshold` of `inputs` hold. Each is some lines, and a word to XOR them with.
///
/// This is a building block for kernels, to be called inside [`fearless_simd::dispatch`].
#[inline(always)]
pub fn evaluate_gate<'a, S: Simd, const LINES: usize>(
    simd: S,
    threshold: usize,
    inputs: impl ExactSizeIterator<Item = (&'a [Line; LINES], u64)> + Clone,
) -> [u64x8<S>; LINES] {
    if !(1..=inputs.len()).contains(&threshold) {
        return [u64x8::splat(simd, u64::from(threshold == 0).wrapping_neg()); LINES];
    }
    // Counts whichever is needed less often: inputs that hold, or inputs that fail.
    let failures = inputs.len() + 1 - threshold;
    let (needed, dual) = if failures < threshold { (failures, u64::MAX) } else { (threshold, 0) };
    let zero = u64x8::splat(simd, 0);
    let mut reached = [zero; LINES];
    if needed == 1 {
        for (lines, flip) in inputs {
            for line in 0..LINES {
                reached[line] |= u64x8::load_array(simd, lines[line]) ^ (flip ^ dual);
            }
        }
    } else if needed <= 3 {
        for line in 0..LINES {
            let [mut once, mut twice, mut thrice] = [zero; 3];
            for (lines, flip) in inputs.clone() {
                let bits = u64x8::load_array(simd, lines[line]) ^ (flip ^ dual);
                thrice |= twice & bits;
                twice |= once & bits;
                once |= bits;
            }
            reached[line] = if needed == 2 { twice } else { thrice };
        }
    } else {
        // A bit-sliced counter, which starts so far up that it overflows at the threshold.
        let start = needed.next_power_of_two() - needed;
        let mut digits = [zero; usize::BITS as usize];
        let digits = &mut digits[..needed.next_power_of_two().ilog2() as usize];
        for line in 0..LINES {
            for (place, digit) in digits.iter_mut().enumerate() {
                *digit = u64x8::splat(simd, ((start >> place & 1) as u64).wrapping_neg());
            }
            for (lines, flip) in inputs.clone() {
                let mut carry = u64x8::load_array(simd, lines[line]) ^ (flip ^ dual);
                for digit in &mut *digits {
                    (*digit, carry) = (*digit ^ carry, *digit & carry);
                }
                reached[line] |= carry;
            }
        }
    }
    for line in &mut reached {
        *line ^= dual;
    }
    reached
}
