//! The code length of the labels under a circuit, in nats. It is that of the search for terms, for one rule.

use libm::log;

use super::config::CONFIG;
use super::pool::Pool;
use crate::search::{TERMS_CONFIG, price_of_noise};

/// The evidence by the circuit's output, and then by label.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Confusion(pub(super) [[f64; 2]; 2]);

impl Confusion {
    pub(super) fn new(pool: &Pool, output: &[u64]) -> Self {
        let mut cells = [[0.0; 2]; 2];
        for row in 0..64 * output.len() {
            let cell = &mut cells[(output[row / 64] >> (row % 64) & 1) as usize];
            *cell = cell.map(|weight| weight + f64::from(pool.ties[row]));
            cell[usize::from(pool.labels.get(row))] += f64::from(pool.weights[row]);
        }
        Self(cells)
    }

    pub(super) fn errors(&self) -> f64 {
        // Sums of fractions leave a little over.
        Some(self.0[0][1] + self.0[1][0]).filter(|&errors| errors > 1e-6).unwrap_or(0.0)
    }

    fn right(&self) -> f64 {
        self.0[0][0] + self.0[1][1]
    }

    /// That of the constant that is right more often.
    pub(super) fn of_constant(&self) -> Self {
        let labels = [0, 1].map(|label| self.0[0][label] + self.0[1][label]);
        Self(if labels[1] > labels[0] { [[0.0; 2], labels] } else { [labels, [0.0; 2]] })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Objective {
    /// Whether the labels are known to be right.
    exact: bool,
    /// What it costs to say that there is noise at all.
    noise_price: f64,
}

impl Objective {
    pub(super) fn new(exact: bool, pool: &Pool) -> Self {
        Self { exact, noise_price: price_of_noise(pool.len(), pool.agreeing_copies) }
    }

    pub(super) fn loss(self, confusion: &Confusion) -> f64 {
        let errors = confusion.errors();
        if self.exact {
            return CONFIG.exact_loss * errors;
        }
        let under_rates: f64 = confusion.0.into_iter().map(code_length).sum();
        let of_errors = code_length([confusion.right().max(errors), errors]);
        let weight = TERMS_CONFIG.error_weight;
        (under_rates + weight * of_errors) / (1.0 + weight) + self.noise_price * errors.min(1.0)
    }

    /// What one more error costs. Moves are judged by this slope, which has a floor: near chance the
    /// loss is flat, and nothing would grow.
    pub(super) fn slope(self, confusion: &Confusion) -> f64 {
        let errors = confusion.errors();
        match self.exact {
            true => CONFIG.exact_loss,
            false => {
                log((confusion.right() + 0.5) / (errors + 0.5)).max(CONFIG.least_slope)
                    + self.noise_price / (errors + 1.0)
            }
        }
    }
}

/// Of so many of each of two values, at their Krichevsky-Trofimov estimates.
fn code_length(counts: [f64; 2]) -> f64 {
    counts.iter().map(|count| -count * log((count + 0.5) / (counts[0] + counts[1] + 1.0))).sum()
}
