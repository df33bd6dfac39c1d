use std::cmp::Reverse;

use fearless_simd::dispatch;
use mdnf_core::Backend;

/// Values that are screened by one vector test.
const SCREEN: usize = 64;

/// Keeps the values of greatest magnitude, in at most twice the room that they need.
///
/// Values come as the bits of an `f64`, since without the sign those order as the magnitudes do.
#[derive(Clone)]
pub(crate) struct Largest {
    wanted: usize,
    /// The ranks of the sets, and their values.
    kept: Vec<(usize, u64)>,
    /// What a value must beat. The rank breaks ties, so the order of the offers is immaterial.
    floor: Merit,
}

type Merit = (u64, Reverse<usize>);

impl Largest {
    pub(crate) fn new(wanted: usize, threshold: f64) -> Self {
        Self { wanted, kept: Vec::new(), floor: merit(&(usize::MAX, threshold.to_bits())) }
    }

    /// Considers the sets from rank `first` on.
    pub(crate) fn offer(&mut self, first: usize, values: &[u64], backend: Backend) {
        dispatch!(backend.level(), _ => {
            for (index, values) in values.chunks(SCREEN).enumerate() {
                let (first, mut peak) = (first + index * SCREEN, 0);
                for &value in values {
                    peak = peak.max(magnitude(value));
                }
                if merit(&(first, peak)) > self.floor {
                    self.admit(first, values);
                }
            }
        });
    }

    /// The ranks and values of the best of all `parts`, best first.
    pub(crate) fn merge(mut self, parts: Vec<Self>) -> impl Iterator<Item = (usize, f64)> {
        for part in parts {
            self.kept.extend(part.kept);
            self.prune();
        }
        self.kept.sort_unstable_by_key(|entry| Reverse(merit(entry)));
        self.kept.into_iter().map(|(rank, value)| (rank, f64::from_bits(value)))
    }

    fn admit(&mut self, first: usize, values: &[u64]) {
        let entries = (first..).zip(values.iter().copied());
        self.kept.extend(entries.filter(|entry| merit(entry) > self.floor));
        if self.kept.len() > 2 * self.wanted {
            self.prune();
        }
    }

    fn prune(&mut self) {
        if self.kept.len() > self.wanted {
            let by_merit = |entry: &_| Reverse(merit(entry));
            self.floor = merit(self.kept.select_nth_unstable_by_key(self.wanted, by_merit).1);
            self.kept.truncate(self.wanted);
        }
    }
}

#[inline(always)]
fn merit(&(rank, value): &(usize, u64)) -> Merit {
    (magnitude(value), Reverse(rank))
}

#[inline(always)]
fn magnitude(value: u64) -> u64 {
    f64::from_bits(value).abs().to_bits()
}
