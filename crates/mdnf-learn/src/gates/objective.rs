//! The code length of the labels under a circuit, in nats. The codes are the two of the search for terms.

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

    /// The chance of a positive label where the circuit has `output`.
    pub(super) fn rate(&self, output: usize) -> f64 {
        rate(self.0[output])
    }

    /// The length of both codes, weighted as in the search for terms. A circuit that saves no error changes no label.
    pub(super) fn blended_length(&self) -> f64 {
        let ([negatives, positives], weight) = (self.labels(), TERMS_CONFIG.error_weight);
        let errors = self.errors().min(negatives).min(positives);
        let of_errors = code_length([negatives + positives - errors, errors]);
        (code_length(self.0[0]) + code_length(self.0[1]) + weight * of_errors) / (1.0 + weight)
    }

    fn is_constant(&self) -> bool {
        self.0.iter().any(|labels| labels[0] + labels[1] < 1e-6)
    }

    fn labels(&self) -> [f64; 2] {
        [0, 1].map(|label| self.0[0][label] + self.0[1][label])
    }

    /// The more common label.
    pub(super) fn majority(&self) -> bool {
        self.labels()[1] > self.labels()[0]
    }

    /// That of the constant that is right more often.
    pub(super) fn of_constant(&self) -> Self {
        Self(if self.majority() { [[0.0; 2], self.labels()] } else { [self.labels(), [0.0; 2]] })
    }
}

fn rate([negatives, positives]: [f64; 2]) -> f64 {
    (positives + 0.5) / (negatives + positives + 1.0)
}

/// How the labels are written down, given the circuit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Code {
    /// They are known to be right, so an error costs more than any input.
    Exact,
    /// As the rows that the circuit gets wrong.
    Errors,
    /// At one rate where the top gate holds, and another where it does not.
    Rates,
}

#[derive(Clone, Copy)]
pub(super) struct Objective {
    code: Code,
    /// What it costs to say that there is noise at all.
    noise_price: f64,
}

impl Objective {
    pub(super) fn new(code: Code, pool: &Pool) -> Self {
        Self { code, noise_price: price_of_noise(pool.len(), pool.agreeing_copies) }
    }

    pub(super) fn loss(self, confusion: &Confusion) -> f64 {
        let (errors, noise_price) =
            (confusion.errors(), self.noise_price * confusion.errors().min(1.0));
        match self.code {
            Code::Exact => CONFIG.exact_loss * errors,
            Code::Errors => code_length([confusion.right().max(errors), errors]) + noise_price,
            // A second rate takes half the logarithm of its rows to write down.
            Code::Rates => {
                let [below, above] = confusion
                    .0
                    .map(|labels| code_length(labels) + 0.5 * log(labels[0] + labels[1] + 1.0));
                let is_raised = confusion.rate(1) > confusion.rate(0) || confusion.is_constant();
                if is_raised { below + above + noise_price } else { f64::MAX / 2.0 }
            }
        }
    }

    /// By label, what one more error costs. Moves are judged by these slopes, which have a floor: near
    /// chance the loss is flat, and nothing would grow.
    pub(super) fn slopes(self, confusion: &Confusion) -> [f64; 2] {
        let errors = confusion.errors();
        match self.code {
            Code::Exact => [CONFIG.exact_loss; 2],
            Code::Errors => {
                let slope = log((confusion.right() + 0.5) / (errors + 0.5));
                [slope.max(CONFIG.least_slope) + self.noise_price / (errors + 1.0); 2]
            }
            Code::Rates => {
                let overall = rate(confusion.labels());
                let is_constant = confusion.is_constant();
                let [below, above] =
                    [0, 1].map(|output| if is_constant { overall } else { confusion.rate(output) });
                let [false_alarm, miss] = [log((1.0 - below) / (1.0 - above)), log(above / below)];
                // These floors take any rows whose rate is above the overall one.
                [
                    false_alarm.max(CONFIG.least_slope * overall),
                    miss.max(CONFIG.least_slope * (1.0 - overall)),
                ]
            }
        }
    }
}

/// Of so many of each of two values, at their Krichevsky-Trofimov estimates.
fn code_length(counts: [f64; 2]) -> f64 {
    counts.iter().map(|count| -count * log((count + 0.5) / (counts[0] + counts[1] + 1.0))).sum()
}
