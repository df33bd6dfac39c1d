//! Algorithm A's pipeline, with its threshold chosen from the data. docs/calibrated.md explains it.

mod ranking;

use std::ops::ControlFlow;

use mdnf_core::{Backend, Dnf, Literal, Oracle, Sample, Term};
use mdnf_fourier::SetCounts;
use mdnf_hyper::{Flow, Hypergraph, Var, Visitor};
use rayon::prelude::*;

use self::ranking::Ranking;
use crate::paper::eliminate;
use crate::part::Part;
use crate::search::{Condition, Cover, Evidence, Language, Objective, Pool, Rule, TOP};
use crate::{Fit, Progress};

/// The fewest and the most hypercliques that a round's threshold may let through.
const BUDGETS: std::ops::RangeInclusive<u64> = 1 << 12..=1 << 22;
/// A round that covers less than this share of the open rows makes the next lower its threshold.
const GOOD_SHARE: f64 = 0.05;
/// Examples in a stream's first batch.
const FIRST_BATCH: usize = 1 << 14;
/// The most bits in a batch: 128 MB.
const BATCH_BITS: usize = 1 << 30;

/// The calibrated variant of Algorithm A, for sizes where Theorem 5's gap Δ is not positive.
///
/// It scores every set of s variables, makes the best of them hyperedges, lists the hypercliques
/// and eliminates, as A does. But it uses the log score, takes the lowest threshold whose
/// hypercliques it can afford, and repeats on the rows that are still unexplained.
/// It is told no width. **It carries no guarantee.**
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calibrated {
    set_size: usize,
}

/// What a [`Calibrated`] run found, and what it took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CalibratedRun {
    /// The formula, reduced. It covers no negative example of the last batch.
    pub formula: Dnf,
    /// The examples used.
    pub examples: u64,
    /// How often the pipeline ran.
    pub rounds: usize,
    /// The most hyperedges in any round.
    pub hyperedges: usize,
    /// The hypercliques put to elimination, over all rounds.
    pub candidates: u64,
    /// Whether the formula fits every example of the last batch.
    pub fits: bool,
}

/// Why a [`Calibrated`] run did not start, or did not finish.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CalibratedError {
    /// The set size is out of range.
    #[error("the degree is {0}, expected 1 to {limit}", limit = Hypergraph::RANK_LIMIT)]
    Degree(usize),
    /// There are too many sets to score.
    #[error("{0}; use a lower degree or the default learner")]
    TooManySets(#[from] mdnf_fourier::Error),
    /// The caller's watch function stopped the run.
    #[error("the run was stopped")]
    Stopped,
}

impl Calibrated {
    /// Scores sets of `set_size` variables (s).
    ///
    /// # Errors
    /// If `set_size` is 0 or above [`Hypergraph::RANK_LIMIT`].
    pub fn new(set_size: usize) -> Result<Self, CalibratedError> {
        if !(1..=Hypergraph::RANK_LIMIT).contains(&set_size) {
            return Err(CalibratedError::Degree(set_size));
        }
        Ok(Self { set_size })
    }

    /// Learns from a sample in memory, calling `watch` between rounds.
    ///
    /// # Errors
    /// If there are too many sets to score, or `watch` breaks.
    pub fn learn(
        &self,
        sample: &Sample,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<CalibratedRun, CalibratedError> {
        let mut run = CalibratedRun { examples: sample.total(), ..CalibratedRun::default() };
        self.improve(&mut run, sample, *BUDGETS.end(), &mut watch)?;
        Ok(run)
    }

    /// Learns from batches of doubling size, until the formula fits a batch that it has not seen or
    /// `max_examples` are drawn. One batch of at most 128 MB is held at a time.
    ///
    /// # Errors
    /// As [`learn`](Self::learn).
    pub fn learn_from(
        &self,
        oracle: &mut impl Oracle,
        max_examples: u64,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<CalibratedRun, CalibratedError> {
        let vars = oracle.vars();
        let mut run =
            CalibratedRun { formula: Dnf::constant(vars, false), ..CalibratedRun::default() };
        let mut rows = FIRST_BATCH;
        loop {
            let left = oracle.remaining().unwrap_or(u64::MAX).min(max_examples - run.examples);
            let batch = oracle.draw(left.min(rows as u64) as usize);
            run.examples += batch.total();
            if batch.rows() == 0 {
                return Ok(run);
            }
            // Only the last batch can be the smaller, and it must not undo the work on a larger one.
            let is_remnant = run.rounds > 0 && 2 * batch.rows() < rows;
            let fits = run.formula.evaluate_all(batch.inputs()) == *batch.labels();
            if fits || is_remnant {
                run.formula = eliminate(run.formula.terms().to_vec(), &batch);
                return Ok(CalibratedRun { fits, ..run });
            }
            // While more examples can be had, a round spends about as long on cliques as on counting.
            let is_last = left < 2 * rows as u64;
            let most = if is_last { *BUDGETS.end() } else { (rows as u64).min(*BUDGETS.end()) };
            self.improve(&mut run, &batch, most, &mut watch)?;
            rows = (2 * rows).min(BATCH_BITS / vars.max(64)).max(FIRST_BATCH);
        }
    }

    /// Runs rounds on `sample` until it is explained, or the largest budget finds nothing.
    fn improve(
        &self,
        run: &mut CalibratedRun,
        sample: &Sample,
        most_cliques: u64,
        watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<(), CalibratedError> {
        let empty = SetCounts::new(sample.vars(), self.set_size)?;
        let (part, language) =
            (Part::whole(sample), Language::new(sample.vars(), &[], false, usize::MAX));
        let pool = Pool::new(&part, &language, &part.rows, Evidence::ONCE, Backend::best());
        let mut cover = Cover::new(&pool, Objective::new(true, false), Vec::new());
        admit(
            &mut cover,
            eliminate(run.formula.terms().to_vec(), sample).terms(),
            f64::NEG_INFINITY,
        );
        let mut negatives = empty.clone();
        negatives.add(&pool.columns, &!&pool.positives);
        let mut budget = *BUDGETS.start();
        while let open @ 1.. = cover.misfits() {
            if watch(&cover.progress()).is_break() {
                return Err(CalibratedError::Stopped);
            }
            let mut positives = empty.clone();
            positives
                .add(&pool.columns, &cover.mask(|cell| cell.label() == 1 && cell.level() == 0));
            let ranking =
                Ranking::new(&positives, &negatives, sample.vars(), self.set_size, budget as usize);
            let hypergraph = ranking.largest_hypergraph(budget);
            let cliques =
                hypergraph.cliques(self.set_size..=sample.vars()).search(Candidates::default);
            let mut candidates = ranking.short_terms;
            candidates.extend(cliques.outputs.into_iter().flatten());
            run.rounds += 1;
            run.hyperedges = run.hyperedges.max(hypergraph.edge_count());
            run.candidates += candidates.len() as u64;
            let survivors = eliminate(candidates, sample);
            if admit(&mut cover, survivors.terms(), 0.0) == 0 && budget >= most_cliques {
                // As in the paper, whatever survives elimination is kept in the end.
                admit(&mut cover, survivors.terms(), f64::NEG_INFINITY);
                break;
            }
            if ((open - cover.misfits()) as f64) < GOOD_SHARE * open as f64 {
                budget = (4 * budget).min(most_cliques);
            }
        }
        for index in (0..cover.rules.len()).rev() {
            let rule = cover.remove(index);
            if covers_open_row(&cover, &rule) {
                cover.add(rule);
            }
        }
        let terms = cover
            .rules
            .iter()
            .map(|rule| rule.term.literals().iter().map(|at| at.literal.var).collect());
        run.formula = Dnf::new(sample.vars(), terms.collect())
            .expect("terms use the sample's variables")
            .reduce();
        run.fits = Fit::measure(&run.formula, sample).error() == 0.0;
        Ok(())
    }
}

/// Adds, best first, those of `terms` that cover an open row and save more than `margin`. Gives their number.
fn admit(cover: &mut Cover, terms: &[Term], margin: f64) -> usize {
    let appraise = |cover: &Cover, term| {
        let tally = cover.tally(&cover.pool.cover(&term));
        Some(cover.appraise_tally(term, &tally, Some(TOP))).filter(|rule| rule.gain > margin)
    };
    let conjunction =
        |term: &Term| term.vars().iter().map(|&var| Condition::from(Literal::from(var))).collect();
    let mut rules: Vec<Rule> =
        terms.par_iter().filter_map(|term| appraise(cover, conjunction(term))).collect();
    rules.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    let before = cover.rules.len();
    for rule in rules {
        if let Some(rule) = appraise(cover, rule.term).filter(|rule| covers_open_row(cover, rule)) {
            cover.add(rule);
        }
    }
    cover.fit();
    cover.rules.len() - before
}

fn covers_open_row(cover: &Cover, rule: &Rule) -> bool {
    cover.tally(&cover.pool.cover(&rule.term)).iter().any(|(cell, _)| cell.level() == 0)
}

/// Collects hypercliques as terms.
#[derive(Default)]
struct Candidates(Vec<Term>);

impl Visitor for Candidates {
    type Output = Vec<Term>;

    fn visit(&mut self, clique: &[Var]) -> Flow {
        self.0.push(clique.iter().copied().collect());
        Flow::Continue
    }

    fn finish(&mut self) -> Vec<Term> {
        std::mem::take(&mut self.0)
    }
}
