//! Where counts come from: a sample's rows or an accumulator's tables, under a restriction.

use std::borrow::Cow;
use std::iter::zip;

use mdnf_core::{Backend, BitColumn, Columns, Sample, Term, Var};

use crate::parity::odd_examples;
use crate::{Accumulator, Error, MarkedRows, SetCounts, ranks};

#[derive(Clone, Debug)]
pub(crate) struct Source<'a> {
    store: Store<'a>,
    zeros: Term,
    ones: Term,
    /// The examples that agree with the restriction.
    examples: u64,
}

#[derive(Clone, Debug)]
enum Store<'a> {
    Rows { sample: &'a Sample, positives: Cow<'a, BitColumn> },
    Tables(&'a Accumulator),
}

/// Which of the examples that agree with the restriction are counted.
#[derive(Clone, Copy)]
pub(crate) enum Among {
    All,
    Positives,
}

impl<'a> Source<'a> {
    pub(crate) fn rows(sample: &'a Sample) -> Self {
        Self::new(Store::Rows { sample, positives: Cow::Borrowed(sample.labels()) }, sample.total())
    }

    pub(crate) fn tables(accumulator: &'a Accumulator) -> Self {
        Self::new(Store::Tables(accumulator), accumulator.examples())
    }

    pub(crate) fn fix(&mut self, fixed: &[(Var, bool)]) -> Result<(), Error> {
        for &(var, value) in fixed {
            Error::check_vars(&[var], self.vars())?;
            let side = if value { &mut self.ones } else { &mut self.zeros };
            *side = side.with(var);
            if self.zeros.contains(var) && self.ones.contains(var) {
                return Err(Error::FixedTwice(var));
            }
        }
        self.examples = match self.store {
            Store::Rows { sample, .. } => {
                let inside = self.inside(sample);
                self.store =
                    Store::Rows { sample, positives: Cow::Owned(&inside & sample.labels()) };
                sample.total_in(&inside)
            }
            Store::Tables(_) => self.cells(Among::All, &[], Backend::best())?[0],
        };
        Ok(())
    }

    pub(crate) fn vars(&self) -> usize {
        match self.store {
            Store::Rows { sample, .. } => sample.vars(),
            Store::Tables(accumulator) => accumulator.vars(),
        }
    }

    pub(crate) fn examples(&self) -> u64 {
        self.examples
    }

    pub(crate) fn is_fixed(&self, var: Var) -> bool {
        self.zeros.contains(var) || self.ones.contains(var)
    }

    /// The lines of rows that each count reads.
    pub(crate) fn lines(&self) -> usize {
        self.positive_rows().map_or(0, |(sample, _)| sample.inputs().lines())
    }

    /// The rows that make up the coefficients, unless they were counted already.
    pub(crate) fn positive_rows(&self) -> Option<(&Sample, &BitColumn)> {
        match &self.store {
            Store::Rows { sample, positives } => Some((sample, positives)),
            Store::Tables(_) => None,
        }
    }

    /// The counts of all sets of up to `degree` variables, or more.
    pub(crate) fn counts(
        &self,
        among: Among,
        degree: usize,
        backend: Backend,
    ) -> Result<Cow<'a, SetCounts>, Error> {
        let vars = self.vars();
        match &self.store {
            Store::Rows { sample, positives } => {
                let mut counts = SetCounts::new(vars, degree)?;
                let marked = self.marked(among, sample, positives);
                counts.add_rows(&weighed(sample, sample.inputs(), &marked, backend));
                Ok(Cow::Owned(counts))
            }
            Store::Tables(accumulator) => {
                let fixed = self.zeros.width() + self.ones.width();
                let whole = accumulator.counts(among, degree + fixed)?;
                if fixed == 0 {
                    return Ok(Cow::Borrowed(whole));
                }
                let mut counts = SetCounts::new(vars, degree)?;
                for size in 0..=degree.min(vars) {
                    let mut set = ranks::set_at(0, size, vars);
                    for count in counts.table_mut(size) {
                        let ones: Term = set.iter().chain(self.ones.vars()).copied().collect();
                        *count = whole.cell(ones.vars(), self.zeros.vars());
                        ranks::advance(&mut set);
                    }
                }
                Ok(Cow::Owned(counts))
            }
        }
    }

    /// The examples at each setting of `set`: bit i of the index is `set[i]`.
    pub(crate) fn cells(
        &self,
        among: Among,
        set: &[Var],
        backend: Backend,
    ) -> Result<Vec<u64>, Error> {
        let mut cells = Vec::new();
        match &self.store {
            Store::Rows { sample, positives } => {
                let mut counts = SetCounts::new(set.len(), set.len())?;
                let marked = self.marked(among, sample, positives);
                counts.add_rows(&weighed(sample, &sample.inputs().select(set), &marked, backend));
                counts.cells(&Vec::from_iter(Var::all(set.len())), &mut cells);
            }
            Store::Tables(accumulator) => {
                let (zeros, ones) = (self.zeros.vars(), self.ones.vars());
                let all: Term = set.iter().chain(zeros).chain(ones).copied().collect();
                accumulator.counts(among, all.width())?.cells(all.vars(), &mut cells);
                let places = |vars: &[Var]| {
                    all.vars()
                        .iter()
                        .rfold(0, |bits, var| bits << 1 | usize::from(vars.contains(var)))
                };
                let (free, zeros, ones) = (places(set), places(zeros), places(ones));
                // A variable of the set may itself be fixed: its other value then has no examples.
                let (mut setting, mut kept) = (0, Vec::with_capacity(1 << set.len()));
                for _ in 0..1 << set.len() {
                    let cell = setting | ones & !free;
                    kept.push(if cell & (zeros | ones) == ones { cells[cell] } else { 0 });
                    setting = (setting | !free).wrapping_add(1) & free;
                }
                cells = kept;
            }
        }
        Ok(cells)
    }

    /// The sum of χ_S over the positive examples.
    pub(crate) fn parity_sum(&self, set: &[Var], backend: Backend) -> Result<i64, Error> {
        if let Some((sample, positives)) = self.positive_rows() {
            let odd = odd_examples(sample, positives, set, backend);
            return Ok((sample.total_in(positives) - odd) as i64 - odd as i64);
        }
        let cells = zip(0_usize.., self.cells(Among::Positives, set, backend)?);
        Ok(cells
            .map(|(ones, count)| (1 - 2 * i64::from(ones.count_ones() % 2)) * count as i64)
            .sum())
    }

    fn new(store: Store<'a>, examples: u64) -> Self {
        Self { store, zeros: Term::default(), ones: Term::default(), examples }
    }

    fn marked<'b>(
        &self,
        among: Among,
        sample: &Sample,
        positives: &'b BitColumn,
    ) -> Cow<'b, BitColumn> {
        match among {
            Among::All => Cow::Owned(self.inside(sample)),
            Among::Positives => Cow::Borrowed(positives),
        }
    }

    fn inside(&self, sample: &Sample) -> BitColumn {
        let mut inside = self.ones.cover(sample.inputs());
        for &var in self.zeros.vars() {
            inside
                .edit(|words| zip(words, sample.inputs().column(var)).for_each(|(w, x)| *w &= !x));
        }
        inside
    }
}

/// The marked rows of `inputs`, with the row counts of `sample`.
pub(crate) fn weighed<'a>(
    sample: &'a Sample,
    inputs: &'a Columns,
    marked: &'a BitColumn,
    backend: Backend,
) -> MarkedRows<'a> {
    MarkedRows::new(inputs, marked).with_counts(sample.counts()).with_backend(backend)
}
