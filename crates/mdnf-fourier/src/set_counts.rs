use std::iter::zip;

use mdnf_core::{Backend, BitColumn, Columns, Rows, Term, Var};

use crate::{Error, WeightedRows};

/// Sets whose extensions are counted in one call.
const BATCH_SETS: usize = 4096;

/// For every set of up to `degree` variables, the number of rows where all of them are 1.
///
/// Every statistic of that degree follows from these by inclusion and exclusion. Sets are given as
/// strictly increasing slices; methods panic on one that is too large or has an unknown variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetCounts {
    vars: usize,
    /// For each size, the counts in colexicographic order.
    by_size: Vec<Vec<u64>>,
}

impl SetCounts {
    /// The most sets that a table may hold: 2 GB of counts.
    pub const SET_LIMIT: usize = 1 << 28;

    /// A table of zeros.
    ///
    /// # Errors
    /// If there are more than [`Self::SET_LIMIT`] sets.
    pub fn new(vars: usize, degree: usize) -> Result<Self, Error> {
        let sizes = 0..=degree.min(vars);
        let sets = sizes.clone().scan(1.0, |sets, size| {
            Some(std::mem::replace(sets, *sets * (vars - size) as f64 / (size + 1) as f64))
        });
        match sets.sum::<f64>() {
            sets if sets > Self::SET_LIMIT as f64 => Err(Error::TooManySets { vars, degree, sets }),
            _ => {
                Ok(Self { vars, by_size: sizes.map(|size| vec![0; choose(vars, size)]).collect() })
            }
        }
    }

    /// Counts the rows of `inputs` where `marked` is 1.
    ///
    /// # Panics
    /// If `inputs` has other variables, or `marked` another length.
    pub fn add(&mut self, inputs: &Columns, marked: &BitColumn) {
        assert_eq!(inputs.vars(), self.vars, "the rows have other variables");
        let backend = Backend::best();
        let rows = WeightedRows::unit(Rows::from_marked(inputs, marked, backend), backend);
        self.by_size[0][0] += rows.rows().rows() as u64;
        for (size, counts) in self.by_size.iter_mut().enumerate().skip(1) {
            // The sets that share all but their first variable stand together.
            let mut tails = colex_sets(self.vars, size - 1).peekable();
            let mut rest = &mut counts[..];
            while tails.peek().is_some() {
                let batch = Vec::from_iter(tails.by_ref().take(BATCH_SETS));
                let mut jobs = Vec::from_iter(batch.iter().map(|tail| {
                    let firsts = tail.vars().first().map_or(self.vars, |var| var.index());
                    (tail, rest.split_off_mut(..firsts).expect("each set has a place"))
                }));
                rows.add_extensions(&mut jobs);
            }
        }
    }

    /// Adds the rows that `other` has counted.
    ///
    /// # Panics
    /// If `other` has other variables or another degree.
    pub fn merge(&mut self, other: &Self) {
        assert_eq!(
            (self.vars, self.by_size.len()),
            (other.vars, other.by_size.len()),
            "the tables differ in shape"
        );
        zip(self.by_size.iter_mut().flatten(), other.by_size.iter().flatten())
            .for_each(|(own, other)| *own += other);
    }

    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        self.by_size[0][0]
    }

    /// The rows where all of `set` are 1.
    pub fn ones(&self, set: &[Var]) -> u64 {
        self.lookup(set.iter().copied())
    }

    /// The rows where all of `ones` are 1 and all of `zeros` are 0.
    pub fn cell(&self, ones: &[Var], zeros: &[Var]) -> u64 {
        let set: Term = ones.iter().chain(zeros).copied().collect();
        if set.width() < ones.len() + zeros.len() {
            return 0;
        }
        let pattern =
            set.vars().iter().rfold(0, |bits, var| bits << 1 | usize::from(ones.contains(var)));
        let mut cells = Vec::new();
        self.cells(set.vars(), &mut cells);
        cells[pattern]
    }

    /// Overwrites `cells` with the rows at each setting of `set`: bit i of the index is `set[i]`.
    pub fn cells(&self, set: &[Var], cells: &mut Vec<u64>) {
        let subset =
            |bits: usize| set.iter().enumerate().filter(move |(place, _)| bits >> place & 1 == 1);
        cells.clear();
        cells
            .extend((0..1 << set.len()).map(|bits| self.lookup(subset(bits).map(|(_, &var)| var))));
        for bit in (0..set.len()).map(|place| 1 << place) {
            for without in (0..cells.len()).filter(|index| index & bit == 0) {
                cells[without] -= cells[without | bit];
            }
        }
    }

    /// The sum over the rows of χ_S(x) = (−1)^(the number of ones in `set`).
    pub fn parity_sum(&self, set: &[Var]) -> i64 {
        let mut cells = Vec::new();
        self.cells(set, &mut cells);
        let sign = |pattern: usize| if pattern.count_ones().is_multiple_of(2) { 1 } else { -1 };
        cells.iter().enumerate().map(|(pattern, &rows)| sign(pattern) * rows as i64).sum()
    }

    fn lookup(&self, set: impl Iterator<Item = Var>) -> u64 {
        let (size, rank) =
            set.fold((0, 0), |(size, rank), var| (size + 1, rank + choose(var.index(), size + 1)));
        self.by_size[size][rank]
    }
}

fn choose(from: usize, size: usize) -> usize {
    match size {
        1 => from,
        2 => from * from.saturating_sub(1) / 2,
        3 => from * from.saturating_sub(1) * from.saturating_sub(2) / 6,
        _ => (0..size).fold(1, |sets, taken| sets * from.saturating_sub(taken) / (taken + 1)),
    }
}

fn colex_sets(vars: usize, size: usize) -> impl Iterator<Item = Term> {
    let advance = move |set: &Vec<usize>| {
        let place = (0..size)
            .find(|&place| set[place] + 1 < set.get(place + 1).copied().unwrap_or(vars))?;
        Some((0..place).chain([set[place] + 1]).chain(set[place + 1..].iter().copied()).collect())
    };
    std::iter::successors(Some(Vec::from_iter(0..size)), advance).map(Term::of)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn cells_and_parities_match_the_plain_count() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (vars, degree, rows) in [(0, 2, 9), (3, 5, 70), (9, 4, 600), (70, 2, 130)] {
            let inputs = Columns::from_fn(vars, rows, |_, _| rng.random());
            let marked: BitColumn = (0..rows).map(|_| rng.random::<bool>()).collect();
            let mut halves = [(); 2].map(|()| SetCounts::new(vars, degree).unwrap());
            for (half, rows) in zip(&mut halves, [0..rows / 2, rows / 2..rows]) {
                half.add(&inputs.slice(rows.clone()), &marked.slice(rows));
            }
            let [mut counts, other] = halves;
            counts.merge(&other);
            for set in (0..=degree).flat_map(|size| Var::all(vars).combinations(size)) {
                let ones_in =
                    |row, set: &[Var]| set.iter().filter(|&&var| inputs.get(row, var)).count();
                let parity = marked.ones().map(|row| 1 - 2 * (ones_in(row, &set) % 2) as i64);
                assert_eq!(counts.parity_sum(&set), parity.sum::<i64>());
                let (zeros, ones) = set.split_at(set.len() / 2);
                let inside = marked
                    .ones()
                    .filter(|&row| ones_in(row, zeros) == 0 && ones_in(row, ones) == ones.len());
                assert_eq!(counts.cell(ones, zeros), inside.count() as u64);
            }
        }
    }

    #[test]
    fn a_table_too_large_is_refused() {
        assert!(matches!(SetCounts::new(100_000, 3), Err(Error::TooManySets { .. })));
    }
}
