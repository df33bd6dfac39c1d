//! An accumulator as bytes: little-endian 64-bit words, laid out as in `docs/fourier.md`.

use std::iter::zip;

use mdnf_core::Sample;

use crate::set_counts::set_count;
use crate::{Accumulator, Error, SetCounts};

const MAGIC: [u8; 8] = *b"MDNFACC\n";

impl Accumulator {
    /// The version of the format that [`to_bytes`](Self::to_bytes) writes.
    pub const FORMAT_VERSION: u64 = 1;

    /// The accumulator in 8 bytes for each set, the same on every machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        let shape = [self.vars(), self.degree(), self.input_degree()].map(|size| size as u64);
        let mut words = vec![MAGIC, Self::FORMAT_VERSION.to_le_bytes()];
        words.extend(shape.map(u64::to_le_bytes));
        let tables = [(&self.positives, self.degree()), (&self.all, self.input_degree())];
        for (counts, degree) in tables {
            for size in 0..=degree {
                words.extend(counts.table(size).iter().map(|count| count.to_le_bytes()));
            }
        }
        words.push(checksum(&words));
        words.into_flattened()
    }

    /// Undoes [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    /// If the bytes are no accumulator, are of a newer version, or are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (words, ragged) = bytes.as_chunks();
        let [MAGIC, version, ..] = words else {
            return Err(if bytes.starts_with(&MAGIC) { CUT } else { Error::NotAnAccumulator });
        };
        match u64::from_le_bytes(*version) {
            0 => return Err(Error::Damaged("its version is 0")),
            Self::FORMAT_VERSION => {}
            newer => return Err(Error::NewerFormat(newer)),
        }
        let ([_, _, vars, degree, input_degree, counts @ .., sum], []) = (words, ragged) else {
            return Err(CUT);
        };
        let size = |word: &[u8; 8]| usize::try_from(u64::from_le_bytes(*word)).map_err(|_| CUT);
        let (vars, degree, input_degree) = (size(vars)?, size(degree)?, size(input_degree)?);
        // Checked before any table is made, so that a damaged header cannot ask for memory.
        let is_plausible =
            degree.max(input_degree) <= vars.min(SetCounts::SET_LIMIT.ilog2() as usize);
        let sets = (0..=degree).chain(0..=input_degree).map(|size| set_count(vars, size));
        if !is_plausible || sets.sum::<f64>() != counts.len() as f64 {
            return Err(CUT);
        }
        if checksum(&words[..words.len() - 1]) != *sum {
            return Err(Error::Damaged("its checksum is wrong"));
        }

        let mut read = Self::with_input_degree(vars, degree, input_degree)?;
        let mut counts = counts.iter().map(|word| u64::from_le_bytes(*word));
        for (tables, degree) in [(&mut read.positives, degree), (&mut read.all, input_degree)] {
            for size in 0..=degree {
                zip(tables.table_mut(size), &mut counts).for_each(|(own, count)| *own = count);
                // Merging relies on this: it checks only the totals for overflow.
                if tables.table(size).iter().any(|&count| count > tables.rows()) {
                    return Err(Error::Damaged("a count is above its total"));
                }
            }
        }
        if read.positives.rows() > read.examples() || read.examples() > Sample::TOTAL_LIMIT {
            return Err(Error::Damaged("its totals are impossible"));
        }
        Ok(read)
    }
}

const CUT: Error = Error::Damaged("its length does not match its header");

/// Each step is one-to-one, so a change within any one word always shows.
fn checksum(words: &[[u8; 8]]) -> [u8; 8] {
    let step = |sum: u64, word: &[u8; 8]| {
        (sum ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    words.iter().fold(0, step).to_le_bytes()
}
