//! The rules so far, each row's chance under them, and what they cost.

use std::iter::zip;

use mdnf_core::BitColumn;

use super::condition::Conjunction;
use super::config::CONFIG;
use super::objective::{Cell, LEVELS, LIKELY, Objective, TOP, Tally, Uncovered};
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

/// Rows in order of their cells.
pub(crate) struct Groups {
    pub(crate) tally: Tally,
    rows: Vec<u32>,
}

impl Groups {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Cell, &[u32])> {
        let mut rest = &self.rows[..];
        self.tally.iter().map(move |&(cell, rows)| {
            (cell, rest.split_off(..rows as usize).expect("the rows were tallied"))
        })
    }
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

    /// The fewer the rows, the likelier it is that someone has checked them all. And copies that
    /// never differ are one piece of evidence against noise.
    pub(crate) fn price_of_any_noise(&self) -> f64 {
        let prior =
            1.0 + CONFIG.checked_rows / (self.pool.len() as f64 + CONFIG.checked_rows / 4.0);
        CONFIG.noise_price
            * (prior + self.pool.agreeing_copies.ln().min(3.0))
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
        (self.pool.is_quiet || self.median_level() == TOP)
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
        nonzero(&self.count_cells(&self.list(mask)))
    }

    pub(crate) fn group(&self, mask: &[u64]) -> Groups {
        let listed = self.list(mask);
        self.sort(listed.iter().copied(), self.count_cells(&listed))
    }

    pub(crate) fn group_all(&self) -> Groups {
        self.sort(0..self.cells.len() as u32, self.counts.clone())
    }

    /// A counting sort of `listed`, which has so many rows of each cell.
    fn sort(&self, listed: impl ExactSizeIterator<Item = u32>, mut places: Vec<u32>) -> Groups {
        let (tally, mut end) = (nonzero(&places), 0);
        for &(cell, rows) in &tally {
            (places[cell.index()], end) = (end, end + rows);
        }
        let mut rows = vec![0; listed.len()];
        for row in listed {
            let place = &mut places[self.cells[row as usize].index()];
            rows[*place as usize] = row;
            *place += 1;
        }
        self.pool.charge(4 * rows.len());
        Groups { tally, rows }
    }

    /// The rows whose cell is `wanted`.
    pub(crate) fn mask(&self, wanted: impl Fn(Cell) -> bool) -> BitColumn {
        let mut is_wanted = vec![0; self.counts.len()];
        self.all().into_iter().for_each(|(cell, _)| is_wanted[cell.index()] = wanted(cell).into());
        self.pool.charge(self.cells.len());
        let bytes = Vec::from_iter(self.cells.iter().map(|cell| is_wanted[cell.index()]));
        BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1")
    }

    fn count_cells(&self, rows: &[u32]) -> Vec<u32> {
        let mut counts = vec![0; self.counts.len()];
        rows.iter().for_each(|&row| counts[self.cells[row as usize].index()] += 1);
        counts
    }

    /// The rows of `mask`, in no set order.
    ///
    /// It takes one bit from each word that has any left, since a loop over a word's bits mispredicts.
    fn list(&self, mask: &[u64]) -> Vec<u32> {
        const BLOCK: usize = 64;
        let mut rows = Vec::new();
        let (mut words, mut firsts) = ([0_u64; BLOCK], [0_u32; BLOCK]);
        for (block, start) in zip(mask.chunks(BLOCK), (0_u32..).step_by(64 * BLOCK)) {
            let mut left = 0;
            for (index, &word) in block.iter().enumerate() {
                (words[left % BLOCK], firsts[left % BLOCK]) = (word, start + 64 * index as u32);
                left += usize::from(word != 0);
            }
            while left > 0 {
                let taken = std::mem::take(&mut left);
                rows.extend(
                    zip(&words[..taken], &firsts)
                        .map(|(word, first)| first + word.trailing_zeros()),
                );
                for index in 0..taken {
                    let rest = words[index] & (words[index] - 1);
                    (words[left % BLOCK], firsts[left % BLOCK]) = (rest, firsts[index]);
                    left += usize::from(rest != 0);
                }
            }
        }
        self.pool.charge(600 + 2 * mask.len() + 8 * rows.len());
        rows
    }
}

fn nonzero(counts: &[u32]) -> Tally {
    let mut tally = Vec::with_capacity(32);
    for (level, counts) in counts.as_chunks::<32>().0.iter().enumerate() {
        if counts.iter().fold(0, |any, count| any | count) != 0 {
            let cells = zip(32 * level.., counts).filter(|(_, rows)| **rows > 0);
            tally.extend(cells.map(|(cell, &rows)| (Cell(cell as u16), rows)));
        }
    }
    tally
}
