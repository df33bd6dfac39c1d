use super::buckets::Buckets;
use super::histogram::Histogram;
use super::scan::Scan;
use super::{MarkedRows, Run, tiling};

/// The ways to count all sets of a degree. They give the same integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Scan,
    Buckets,
    Histogram,
}

impl Method {
    pub(super) const ALL: [Self; 3] = [Self::Scan, Self::Buckets, Self::Histogram];

    /// The method that should be fastest, and its cycles.
    pub(super) fn best(rows: &MarkedRows, degree: usize) -> (Self, f64) {
        let costs = Self::ALL.into_iter().map(|method| (method, method.cycles(rows, degree)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a method")
    }

    /// Roughly the cycles that it takes with AVX-512; infinite where it does not apply.
    pub(super) fn cycles(self, rows: &MarkedRows, degree: usize) -> f64 {
        match self {
            Self::Scan => Scan::cycles(rows, degree),
            Self::Buckets => Buckets::cycles(rows, degree),
            Self::Histogram => Histogram::cycles(rows, degree),
        }
    }

    /// Visits every run, on one thread for each state.
    pub(super) fn visit<V: Send>(
        self,
        rows: &MarkedRows,
        degree: usize,
        states: &mut [V],
        visit: &(impl Fn(&mut V, Run) + Sync),
    ) {
        match self {
            Self::Scan => tiling::visit(&Scan::new(rows, degree), states, visit),
            Self::Buckets => {
                tiling::visit(&Buckets::new(rows, degree, states.len()), states, visit)
            }
            Self::Histogram => tiling::visit(&Histogram::new(rows, degree), states, visit),
        }
    }
}
