//! Sets the size and the care of each round of growth from how the last one went.

use super::config::CONFIG;
use super::grow::Growth;

pub(crate) struct Pace {
    pub(crate) paths: usize,
    pub(crate) growth: Growth,
    pub(crate) thinning: f32,
    /// The nats that a rule must save. A false term hides a true one, so the doubtful wait until
    /// rounds find nothing better.
    pub(crate) margin: f64,
    most_paths: usize,
}

/// How a round went.
pub(crate) struct Round {
    /// The share of its paths that ended in a rule that pays.
    pub(crate) success: f32,
    /// The share of the labels' code length that it saved.
    pub(crate) saved: f32,
    /// The sets wider than pairs that no earlier round visited.
    pub(crate) new_sets: usize,
    pub(crate) rows_are_cached: bool,
}

/// How many sets to count at once, so that the counts take a few megabytes.
pub(crate) fn most_sets(vars: usize) -> usize {
    ((2 << 20) / vars.max(1)).clamp(8, CONFIG.most_paths)
}

impl Pace {
    pub(crate) fn new(vars: usize) -> Self {
        Self {
            paths: most_sets(vars).min(CONFIG.fewest_paths),
            growth: Growth::Hasty,
            thinning: CONFIG.least_thinning,
            margin: CONFIG.margin,
            most_paths: most_sets(vars),
        }
    }

    /// Whether more rows would be cheaper than more paths, after such a round.
    pub(crate) fn wants_rows(&self, round: &Round) -> bool {
        // A few terms can take many rows, and most paths then have nothing to find.
        self.thinning <= CONFIG.least_thinning
            && round.success < CONFIG.poor_success
            && round.saved < 0.25
    }

    pub(crate) fn adapt(&mut self, round: &Round) {
        self.growth =
            if round.success > CONFIG.rare_success { Growth::Hasty } else { Growth::Thorough };
        // The square root damps the noise of a few dozen paths.
        let excess = (round.success / CONFIG.wanted_success).clamp(0.25, 2.0).sqrt();
        self.thinning = (self.thinning * excess).clamp(CONFIG.least_thinning, CONFIG.most_thinning);
        let step = if round.saved > 0.0 { 1.0 / 16.0 } else { -1.0 / 8.0 };
        self.margin = (self.margin + step * CONFIG.margin).clamp(0.0, CONFIG.margin);
        // The largest rounds only pay where they save trips to memory.
        let most = if round.rows_are_cached {
            self.most_paths.min(CONFIG.most_paths / 4)
        } else {
            self.most_paths
        };
        let enough = CONFIG.round_share * self.paths as f32 / round.saved.max(1e-9);
        self.paths = (enough as usize).min(2 * self.paths).max(CONFIG.fewest_paths).min(most);
    }
}
