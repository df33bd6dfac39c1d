use super::buckets::Buckets;
use super::histogram::Histogram;
use super::plan::Plan;
use super::singles::Singles;
use super::{MarkedRows, Run, tiling};

/// The ways to count all sets of a degree. They give the same integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Singles,
    Buckets,
    Histogram,
}

impl Method {
    pub(super) const ALL: [Self; 3] = [Self::Singles, Self::Buckets, Self::Histogram];

    /// The method that should be fastest, and its cycles.
    pub(super) fn best(rows: &MarkedRows, degree: usize) -> (Self, f64) {
        let costs = Self::ALL.into_iter().map(|method| (method, method.cycles(rows, degree)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a method")
    }

    /// Roughly the cycles that it takes with AVX-512; infinite where it does not apply.
    pub(super) fn cycles(self, rows: &MarkedRows, degree: usize) -> f64 {
        match self {
            Self::Singles => Singles::cycles(rows, degree),
            Self::Buckets if degree < 2 => f64::INFINITY,
            Self::Buckets => Plan::best(rows, degree).cycles,
            Self::Histogram => Histogram::cycles(rows, degree),
        }
    }

    /// Visits every run, on one thread for each state.
    ///
    /// With `has_singles`, the buckets of degree 2 also give the runs of degree 1.
    pub(super) fn visit<V: Send>(
        self,
        rows: &MarkedRows,
        degree: usize,
        has_singles: bool,
        states: &mut [V],
        visit: &(impl Fn(&mut V, Run) + Sync),
    ) {
        match self {
            Self::Singles => tiling::visit(&Singles::new(rows), states, visit),
            Self::Buckets => tiling::visit(
                &Buckets::new(rows, degree, Plan::best(rows, degree), has_singles),
                states,
                visit,
            ),
            Self::Histogram => tiling::visit(&Histogram::new(rows, degree), states, visit),
        }
    }
}
