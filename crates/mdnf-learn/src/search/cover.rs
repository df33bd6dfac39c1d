//! The rules so far, each row's chance under them, and what they cost.

use std::iter::zip;

use mdnf_core::BitColumn;
use mdnf_fourier::list_rows;

use super::condition::Conjunction;
use super::config::CONFIG;
use super::groups::{Groups, count_cells, nonzero};
use super::objective::{Cell, LEVELS, LIKELY, Objective, TOP, Tally, Uncovered, price_of_noise};
use super::pool::Pool;
use super::prices::Prices;
use crate::Progress;

/// What an error costs if the labels are known to be right: more than any term.
pub(crate) const EXACT_LOSS: f64 = 1e6;

/// A term and the level of its rate.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub(crate) term: Conjunction,
    pub(crate) level: usize,
    /// The nats that it saved beyond its price, when it was last appraised.
    pub(crate) gain: f64,
    pub(crate) price: f64,
    /// The code length of the labels when it was last refined among the other rules.
    pub(crate) refined_at: f64,
}

impl Rule {
    /// Whether it falls short of its price by so little that refining may make it pay.
    pub(crate) fn is_hopeful(&self) -> bool {
        self.gain > -CONFIG.hope * self.price
    }

    /// Whether it pays so little that one of its conditions may be wrong.
    pub(crate) fn is_marginal(&self) -> bool {
        self.gain < CONFIG.strong * self.price
    }
}

pub(crate) struct Cover<'a> {
    pub(crate) pool: &'a Pool<'a>,
    pub(crate) objective: Objective,
    pub(crate) prices: Prices<'a>,
    pub(crate) rules: Vec<Rule>,
    cells: Vec<Cell>,
    /// For each row, a bit for each level at which a rule covers it.
    levels: Vec<u32>,
    /// For each level in use and each row, the rules that cover it.
    depths: Vec<Vec<u32>>,
    /// The rows of each cell.
    counts: Vec<u32>,
    uncovered: Uncovered,
    /// The sum of the prices at which rules came, less those at which rules went.
    paid: f64,
}

impl<'a> Cover<'a> {
    pub(crate) fn new(pool: &'a Pool, objective: Objective, rules: Vec<Rule>) -> Self {
        let mut counts = vec![0; pool.cell_count];
        pool.cells.iter().for_each(|cell| counts[cell.index()] += 1);
        let mut cover = Self {
            pool,
            objective,
            prices: Prices::new(pool.language),
            rules: Vec::new(),
            cells: pool.cells.clone(),
            levels: vec![0; pool.len()],
            depths: vec![Vec::new(); LEVELS],
            counts,
            uncovered: Uncovered::default(),
            paid: 0.0,
        };
        rules.into_iter().for_each(|rule| cover.add(Rule { refined_at: f64::INFINITY, ..rule }));
        cover.fit();
        cover.fit_prices();
        cover
    }

    pub(crate) fn add(&mut self, rule: Rule) {
        let (rows, level) = (self.list(&self.pool.cover(&rule.term)), rule.level);
        if self.depths[level].is_empty() {
            self.depths[level] = vec![0; self.pool.len()];
        }
        for &row in &rows {
            self.depths[level][row as usize] += 1;
            self.set_levels(row as usize, self.levels[row as usize] | 1 << level);
        }
        self.paid += self.price(&rule.term, level);
        self.prices.note(&rule.term, level, 1);
        self.rules.push(rule);
        self.uncovered = self.objective.uncovered(&self.all(), LEVELS - 1);
    }

    /// The last rule takes the place of the one that goes.
    pub(crate) fn remove(&mut self, index: usize) -> Rule {
        let rule = self.rules.swap_remove(index);
        for row in self.list(&self.pool.cover(&rule.term)) {
            let depth = &mut self.depths[rule.level][row as usize];
            *depth -= 1;
            let gone = u32::from(*depth == 0) << rule.level;
            self.set_levels(row as usize, self.levels[row as usize] ^ gone);
        }
        self.prices.note(&rule.term, rule.level, -1);
        self.paid -= self.price(&rule.term, rule.level);
        self.uncovered = self.objective.uncovered(&self.all(), LEVELS - 1);
        rule
    }

    #[inline]
    fn set_levels(&mut self, row: usize, levels: u32) {
        let cell = &mut self.cells[row];
        self.counts[cell.index()] -= 1;
        *cell = cell.at_level((levels | 1).ilog2() as usize);
        self.counts[cell.index()] += 1;
        self.levels[row] = levels;
    }

    /// Fits the baseline and the rates to the rules.
    pub(crate) fn fit(&mut self) {
        let all = self.all();
        self.objective.fit(&all);
        self.uncovered = self.objective.uncovered(&all, LEVELS - 1);
        self.pool.charge(3000);
    }

    pub(crate) fn fit_prices(&mut self) {
        self.prices.fit(self.rules.iter().map(|rule| &rule.term));
        self.pool.charge(500 * self.rules.len());
    }

    /// Any of many siblings would do for a lone clean row, so naming one overstates what the row costs.
    fn price_factor(&self, level: usize) -> f64 {
        let discount =
            if level == TOP { CONFIG.sibling_discount * self.prices.sibling_share() } else { 0.0 };
        self.objective.price_factor(level) * (1.0 - discount)
    }

    pub(crate) fn price(&self, term: &Conjunction, level: usize) -> f64 {
        self.pool.charge(100 * term.width());
        self.price_factor(level) * (self.prices.of_term(term) + self.prices.of_level(level))
    }

    /// The code length of the labels.
    pub(crate) fn loss(&self) -> f64 {
        self.all().iter().map(|&(cell, rows)| f64::from(rows) * self.objective.loss(cell)).sum()
    }

    /// The part of the [`loss`](Self::loss) that is for the chances.
    pub(crate) fn log_loss(&self) -> f64 {
        let loss = |cell: Cell| cell.weight() * self.objective.chance(cell).loss[cell.label()];
        self.all().iter().map(|&(cell, rows)| f64::from(rows) * loss(cell)).sum()
    }

    /// The code length of the labels and the rules, up to a constant. It is for comparing near covers.
    pub(crate) fn running_cost(&self) -> f64 {
        self.loss() + self.noise_price() + self.paid
    }

    /// The code length of the labels and the rules, which is what the search minimises.
    pub(crate) fn cost(&self) -> f64 {
        self.loss() + self.noise_price() + self.price_of_rules()
    }

    pub(crate) fn price_of_rules(&self) -> f64 {
        let (mut prices, mut cost) = (self.prices.clone(), 0.0);
        self.pool.charge(2000 * self.rules.len());
        for rule in &self.rules {
            prices.note(&rule.term, rule.level, -1);
            cost += self.price_factor(rule.level)
                * (prices.of_term(&rule.term) + prices.of_level(rule.level));
        }
        cost
    }

    /// What it costs to say that there is noise at all.
    pub(crate) fn noise_price(&self) -> f64 {
        match self.objective.exact {
            true => EXACT_LOSS * self.misfits() as f64,
            false => self.price_of_any_noise() * self.misfits().min(1) as f64,
        }
    }

    pub(crate) fn price_of_any_noise(&self) -> f64 {
        price_of_noise(self.pool.len(), self.pool.agreeing_copies)
            * self.objective.price_factor(LIKELY)
    }

    /// The rows that only the rule at `index` covers.
    pub(crate) fn unique_rows(&self, index: usize) -> usize {
        let Rule { term, level, .. } = &self.rules[index];
        let is_alone = |&row: &u32| {
            self.levels[row as usize] == 1 << level && self.depths[*level][row as usize] == 1
        };
        self.list(&self.pool.cover(term)).into_iter().filter(is_alone).count()
    }

    /// The rows whose label is not that of a noiseless formula of all the rules.
    pub(crate) fn misfits(&self) -> usize {
        self.count(|cell| cell.label() != usize::from(cell.level() > 0))
    }

    /// The code length of the labels under no rules.
    pub(crate) fn entropy(&self) -> f64 {
        let bare =
            Vec::from_iter(self.all().into_iter().map(|(cell, rows)| (cell.at_level(0), rows)));
        let mut objective = self.objective.clone();
        objective.fit(&bare);
        bare.iter().map(|&(cell, rows)| f64::from(rows) * objective.loss(cell)).sum()
    }

    /// Whether the number of ones still says much of the labels, as it does while terms are missing.
    pub(crate) fn strata_matter(&self) -> bool {
        let (all, mut flat) = (self.all(), self.objective.clone());
        flat.stratified = false;
        flat.fit(&all);
        let loss: f64 = all.iter().map(|&(cell, rows)| f64::from(rows) * flat.loss(cell)).sum();
        loss > (1.0 + CONFIG.strata_gain) * self.loss()
    }

    /// While the labels look clean, keeps new rules from making errors, so that a broad, poor term
    /// cannot take the rows of many pure ones.
    pub(crate) fn raise_floor(&mut self) {
        if self.objective.floor > 0 {
            self.objective.floor = if self.looks_clean() { TOP - 1 } else { 1 };
        }
    }

    pub(crate) fn looks_clean(&self) -> bool {
        let false_alarms = self.count(|cell| cell.label() == 0 && cell.level() > 0) as f64;
        let covered = self.count(|cell| cell.level() > 0) as f64;
        self.objective.is_clean
            || (self.pool.is_quiet || self.median_level() == TOP)
                && false_alarms <= CONFIG.clean_alarms * covered + CONFIG.noise_price
    }

    /// Whether the rules look like terms of one formula under noise: most have about one rate.
    pub(crate) fn has_one_rate(&self) -> bool {
        let median = self.median_level();
        4 * self.rules.iter().filter(|rule| rule.level.abs_diff(median) <= 1).count()
            >= 3 * self.rules.len()
    }

    /// The rules that were last refined when the others were much different.
    pub(crate) fn stale_rules(&self) -> impl Iterator<Item = usize> {
        let loss = self.loss();
        (0..self.rules.len()).filter(move |&index| {
            self.rules[index].refined_at - loss > CONFIG.significant * loss + CONFIG.noise_price
        })
    }

    /// The level that half of the rules reach, or 0 if there are none.
    pub(crate) fn median_level(&self) -> usize {
        let mut levels = Vec::from_iter(self.rules.iter().map(|rule| rule.level));
        if levels.is_empty() { 0 } else { *levels.select_nth_unstable(self.rules.len() / 2).1 }
    }

    pub(crate) fn count(&self, wanted: impl Fn(Cell) -> bool) -> usize {
        self.all().iter().filter(|(cell, _)| wanted(*cell)).map(|&(_, rows)| rows as usize).sum()
    }

    pub(crate) fn progress(&self) -> Progress {
        Progress {
            terms: self.rules.iter().filter(|rule| rule.level >= LIKELY).count(),
            explained: self.count(|cell| cell.label() == 1 && cell.level() >= LIKELY),
            positives: self.count(|cell| cell.label() == 1),
        }
    }

    /// `term` as one more rule, at its best level.
    pub(crate) fn appraise(&self, term: Conjunction) -> Rule {
        let tally = self.tally(&self.pool.cover(&term));
        self.appraise_tally(term, &tally, None)
    }

    /// As [`appraise`](Self::appraise), given the term's rows. `level` overrides the best one.
    pub(crate) fn appraise_tally(
        &self,
        term: Conjunction,
        tally: &[(Cell, u32)],
        level: Option<usize>,
    ) -> Rule {
        let savings = self.objective.savings(tally);
        let of_term = self.prices.of_term(&term);
        let price = |level| self.price_factor(level) * (of_term + self.prices.of_level(level));
        let level = level.unwrap_or_else(|| {
            let mut best = (f64::NEG_INFINITY, LEVELS - 1);
            for level in self.objective.levels().rev() {
                // No price is negative, so most levels need no logarithm.
                if savings[level] - of_term > best.0 {
                    let gain = savings[level] - price(level);
                    best = if gain > best.0 { (gain, level) } else { best };
                }
            }
            best.1
        });
        // The rows that are left get a baseline of their own.
        let left = self.uncovered.less(self.objective.uncovered(tally, level));
        let saving = savings[level] + left.misfit() - self.uncovered.misfit();
        let saving =
            if self.objective.exact && saving > 0.0 { saving + EXACT_LOSS } else { saving };
        let price = price(level);
        self.pool.charge(1000 + 100 * term.width());
        // Where chances are even, the second code gains by luck. So the first must pay by itself.
        let first = self.objective.price_factor(level)
            * (saving - self.objective.label_saving(tally, level));
        let saving = saving.min(first);
        Rule { term, level, gain: saving - price, price, refined_at: f64::INFINITY }
    }

    /// Whether the first rows already show that `term` has more false alarms than a rule of `level` would.
    pub(crate) fn refutes(&self, term: &Conjunction, level: usize) -> bool {
        let (mut seen, mut words) = ([0.0; 2], 0..0);
        while words.end < self.pool.len().div_ceil(64) {
            words = words.end..(4 * words.end).max(64).min(self.pool.len().div_ceil(64));
            let covered = self.pool.cover_in(term, words.clone());
            for (covered, positives) in zip(covered, &self.pool.positives.words()[words.clone()])
                .filter(|(rows, _)| *rows != 0)
            {
                seen[0] += f64::from((covered & !positives).count_ones());
                seen[1] += f64::from((covered & positives).count_ones());
            }
            let expected = (seen[0] + seen[1]) * (1.0 - self.objective.rate(level));
            if seen[0] > expected + 4.0 * expected.sqrt() + 0.5 {
                return true;
            }
        }
        false
    }

    pub(crate) fn cell(&self, row: usize) -> Cell {
        self.cells[row]
    }

    /// The tally of all rows.
    pub(crate) fn all(&self) -> Tally {
        nonzero(&self.counts)
    }

    pub(crate) fn tally(&self, mask: &[u64]) -> Tally {
        nonzero(&count_cells(&self.list(mask), &self.cells, self.counts.len()))
    }

    pub(crate) fn group(&self, mask: &[u64]) -> Groups {
        let listed = self.list(mask);
        self.pool.charge(4 * listed.len());
        Groups::sort(&listed, &self.cells, self.counts.len())
    }

    /// The rows that a rule of `level` would raise.
    pub(crate) fn group_raised(&self, level: usize) -> Groups {
        let is_raised = |cell: Cell| self.objective.raises(cell, level);
        let is_covered = |cell: Cell| cell.level() > 0 && is_raised(cell);
        let mut groups = match self.count(is_covered) {
            0 => Groups::default(),
            _ => self.group(self.mask(is_covered).words()),
        };
        // The others are still in their first cells, where they need no sorting.
        let first_groups = self.pool.first_groups.get_or_init(|| {
            let all = Vec::from_iter(0..self.pool.len() as u32);
            Groups::sort(&all, &self.pool.cells, self.pool.cell_count)
        });
        for (cell, rows) in first_groups.iter().filter(|&(cell, _)| is_raised(cell)) {
            let (start, count) = (groups.rows.len(), self.counts[cell.index()]);
            groups.rows.extend(rows);
            if count as usize != rows.len() {
                let (kept, mut len) = (&mut groups.rows[start..], 0);
                for &row in rows {
                    kept[len] = row;
                    len += usize::from(self.cells[row as usize] == cell);
                }
                groups.rows.truncate(start + len);
            }
            groups.tally.extend((count > 0).then_some((cell, count)));
            self.pool.charge(rows.len());
        }
        groups
    }

    /// The rows whose cell is `wanted`.
    pub(crate) fn mask(&self, wanted: impl Fn(Cell) -> bool) -> BitColumn {
        let mut is_wanted = vec![0; self.counts.len()];
        self.all().into_iter().for_each(|(cell, _)| is_wanted[cell.index()] = wanted(cell).into());
        self.pool.charge(self.cells.len());
        let bytes = Vec::from_iter(self.cells.iter().map(|cell| is_wanted[cell.index()]));
        BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1")
    }

    /// The rows of `mask`, in no set order.
    fn list(&self, mask: &[u64]) -> Vec<u32> {
        let rows = list_rows(mask, self.pool.backend);
        self.pool.charge(600 + 2 * mask.len() + 8 * rows.len());
        rows
    }
}
