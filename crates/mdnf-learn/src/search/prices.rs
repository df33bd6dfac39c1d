//! The code length of the rules, in nats.
//!
//! A rule names its level, and then its term in one of two ways: by its width, columns, tests and
//! signs, or as a *sibling* of an earlier term, from which it differs in one condition. Whatever is
//! in use gets cheaper, as in a Pólya urn. That is how the search learns the width of terms, the rate
//! of noise, whether negations occur, and whether terms come in families, as cut sets do.

use mdnf_core::{Literal, Var};
use rustc_hash::FxHashMap;

use super::condition::{Condition, Conjunction, Language, key_of};
use super::config::CONFIG;
use super::objective::{LEVELS, TOP};

#[derive(Clone)]
pub(crate) struct Prices<'a> {
    language: &'a Language<'a>,
    /// The price of each variable, once its column is named.
    tests: Vec<f32>,
    /// The price of naming so many columns.
    naming: Vec<f64>,
    rules: usize,
    widths: Vec<u32>,
    levels: [u32; LEVELS],
    /// The flags that are plain, and those that are negated.
    signs: [u32; 2],
    /// For the key of each term less one condition, the terms that have the rest.
    families: FxHashMap<u64, u32>,
    /// The chance that a term is named as a sibling.
    sibling_share: f64,
}

/// The two ways to name a term.
struct Naming {
    /// In nats.
    afresh: f64,
    /// As a probability, which may be 0.
    as_sibling: f64,
}

impl<'a> Prices<'a> {
    pub(crate) fn new(language: &'a Language) -> Self {
        // A flag can be named only once. Past half of them the count of sets falls again, but such
        // terms are no simpler.
        let columns = (language.columns + language.screened_out) as f64;
        let flag_share = 1.0 - language.attributes.len() as f64 / columns.max(1.0);
        let steps = (0..language.columns.min(1024)).scan(0.0, |sum, taken| {
            *sum += ((columns - flag_share * taken as f64) / (taken + 1) as f64).ln().max(0.0);
            Some(*sum)
        });
        Self {
            language,
            tests: Var::all(language.vars()).map(|var| language.log_tests(var) as f32).collect(),
            naming: [0.0].into_iter().chain(steps).collect(),
            rules: 0,
            widths: Vec::new(),
            levels: [0; LEVELS],
            signs: [0; 2],
            families: FxHashMap::default(),
            sibling_share: 0.0,
        }
    }

    /// The price of the level of one more rule.
    pub(crate) fn of_level(&self, level: usize) -> f64 {
        // Labels without noise are far more common than any one rate of it.
        let prior = if level == TOP { 0.25 } else { 0.75 / TOP as f64 };
        let share = (f64::from(self.levels[level]) + CONFIG.level_novelty * prior)
            / (self.rules as f64 + CONFIG.level_novelty);
        -share.ln()
    }

    /// The price of the term of one more rule.
    pub(crate) fn of_term(&self, term: &Conjunction) -> f64 {
        let Naming { afresh, as_sibling } = self.naming(term, 0);
        let share = self.sibling_share;
        let price = match as_sibling * share {
            0.0 => afresh - (-share).ln_1p(),
            chance => -(chance + (1.0 - share) * (-afresh).exp()).ln(),
        };
        // Rules have no order. A tie goes to the narrower term, and to the plain literal.
        let ties = term
            .literals()
            .iter()
            .map(|at| if at.literal.negated { CONFIG.tie + 0.01 } else { CONFIG.tie });
        (price
            - (self.rules as f64 + 1.0).ln()
            - CONFIG.rebate / (1.0 + self.rules as f64 / CONFIG.rebate_rules))
            .max(CONFIG.least_price)
            + ties.sum::<f64>()
    }

    /// Roughly what a literal adds to the price of a term.
    pub(crate) fn of_literals(&self) -> impl Fn(Literal) -> f32 {
        let all = (self.signs[0] + self.signs[1]) as f32 + 1.0;
        let signs = match self.language.signed {
            true => [
                self.signs.map(|count| (all / (count as f32 + 0.5)).ln()),
                [std::f32::consts::LN_2; 2],
            ],
            false => [[0.0, f32::INFINITY]; 2],
        };
        move |Literal { var, negated }| {
            self.tests[var.index()]
                + signs[usize::from(self.language.attribute(var).is_some())][usize::from(negated)]
        }
    }

    /// The flags so far that are plain, and those that are negated.
    pub(crate) fn signs(&self) -> [u32; 2] {
        self.signs
    }

    pub(crate) fn sibling_share(&self) -> f64 {
        self.sibling_share
    }

    /// Counts a rule in, or with a `change` of -1 out.
    pub(crate) fn note(&mut self, term: &Conjunction, level: usize, change: i32) {
        let count = |count: &mut u32| *count = count.wrapping_add_signed(change);
        self.rules = self.rules.wrapping_add_signed(change as isize);
        self.widths.resize(self.widths.len().max(term.width() + 1), 0);
        count(&mut self.widths[term.width()]);
        count(&mut self.levels[level]);
        let key = key_of(term.literals());
        for condition in term.literals() {
            if self.language.attribute(condition.literal.var).is_none() {
                count(&mut self.signs[usize::from(condition.literal.negated)]);
            }
            count(self.families.entry(key ^ condition.key()).or_default());
        }
    }

    /// Fits the share of siblings to `terms`, which are those counted in, by expectation-maximisation.
    pub(crate) fn fit<'t>(&mut self, terms: impl Iterator<Item = &'t Conjunction>) {
        let odds = terms.map(|term| self.naming(term, 1)).filter(|naming| naming.as_sibling > 0.0);
        let odds =
            Vec::from_iter(odds.map(|naming| naming.as_sibling * naming.afresh.min(200.0).exp()));
        self.sibling_share = (0..8).fold(0.5, |share, _| {
            let siblings: f64 =
                odds.iter().map(|odds| share * odds / (share * odds + 1.0 - share)).sum();
            // A pair of siblings is one coincidence, and any formula may have that.
            ((siblings - 2.0).max(0.0) / (self.rules as f64 + 1.0)).min(CONFIG.most_sibling_share)
        });
    }

    /// `own` is 1 if the term itself is counted in.
    fn naming(&self, term: &Conjunction, own: u32) -> Naming {
        let (width, rules, key) = (term.width(), self.rules as f64, key_of(term.literals()));
        let alike = self.widths.get(width).map_or(0.0, |&terms| f64::from(terms));
        let prior = 4.0 / ((width + 3) * (width + 4)) as f64;
        let width_chance = (alike + CONFIG.width_novelty * prior) / (rules + CONFIG.width_novelty);
        let mut afresh = self.naming[width.min(self.naming.len() - 1)] - width_chance.ln();
        let (mut as_sibling, mut relatives) = (0.0, 0.0);
        for &condition in term.literals() {
            let price = self.of_condition(condition);
            afresh += price;
            let siblings =
                self.families.get(&(key ^ condition.key())).map_or(0, |terms| terms - own);
            if siblings > 0 {
                let tests = self
                    .language
                    .attribute(condition.literal.var)
                    .map_or(1, |attribute| attribute.vars.len());
                let rebate =
                    f64::from(self.tests[condition.literal.var.index()]).exp() / tests as f64;
                as_sibling += f64::from(siblings) * (-price).exp() * rebate;
                relatives += f64::from(siblings);
            }
        }
        // A term with few siblings cannot come just anywhere in the order of the rules.
        as_sibling *= relatives / (relatives + 1.0);
        let others =
            (self.language.columns + self.language.screened_out).saturating_sub(width).max(1);
        Naming { afresh, as_sibling: as_sibling / (rules * (width * others) as f64).max(1.0) }
    }

    /// Beyond the price of its column.
    fn of_condition(&self, condition: Condition) -> f64 {
        let var = condition.literal.var;
        let moved = condition.moved().map_or(0.0, |_| CONFIG.moved_price);
        f64::from(self.tests[var.index()]) + moved - self.sign_chance(condition.literal).ln()
    }

    fn sign_chance(&self, Literal { var, negated }: Literal) -> f64 {
        match (self.language.signed, self.language.attribute(var)) {
            (false, _) => f64::from(!negated),
            (true, Some(_)) => 0.5,
            (true, None) => {
                (f64::from(self.signs[usize::from(negated)]) + 0.5)
                    / (f64::from(self.signs[0] + self.signs[1]) + 1.0)
            }
        }
    }
}
