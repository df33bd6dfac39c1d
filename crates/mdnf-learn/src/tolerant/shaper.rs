//! Makes one term as valuable as it can be on the rows that the other terms leave.

use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Literal, Term, Var};
use rand::{Rng, RngExt};

use super::problem::{Both, Costs, Problem};

/// A term, and the examples of each label that it alone covers.
#[derive(Clone)]
pub(super) struct Shaped {
    pub(super) term: Term,
    pub(super) covered: Both<f64>,
    pub(super) value: f64,
}

#[derive(Clone)]
pub(super) struct Shaper<'a> {
    problem: &'a Problem,
    /// The rows that were counted last.
    masks: Both<BitColumn>,
    counts: Both<Vec<u64>>,
    /// The free rows that terms last grew on, and their counts, which many terms in a row share.
    root: Option<(Both<BitColumn>, Both<Vec<u64>>)>,
    /// For each variable, the score of it and of its negation.
    scores: Vec<[f32; 2]>,
    /// Roughly the cycles spent so far.
    pub(super) work: u64,
}

impl<'a> Shaper<'a> {
    pub(super) fn new(problem: &'a Problem) -> Self {
        let vars = problem.vars();
        Self {
            problem,
            root: None,
            masks: problem.all_rows(),
            counts: [vec![0; vars], vec![0; vars]],
            scores: vec![[0.0; 2]; vars],
            work: 0,
        }
    }

    /// Grows a term greedily, keeping the positive row `anchor` covered if there is one.
    ///
    /// It goes on until no negative row is left, since a literal often pays only with the next.
    pub(super) fn grow(
        &mut self,
        free: &Both<BitColumn>,
        anchor: Option<usize>,
        costs: Costs,
        rng: &mut impl Rng,
    ) -> Shaped {
        let problem = self.problem;
        let columns = problem.rows[0].columns();
        let values = anchor
            .map(|row| Vec::from_iter(Var::all(problem.vars()).map(|var| columns.get(row, var))));
        // From a taste for many rows, at 0, to a taste for precision, at 1.
        let taste = rng.random::<f32>();
        let mut term = Term::default();
        let mut covered = self.count_free(free);
        let mut best = Shaped { value: costs.value(&term, covered), term: term.clone(), covered };
        while covered[1] > 0.0
            && covered[0] - costs.of(&term) > best.value.max(0.0) / 2.0
            && term.width() < problem.form.max_width
        {
            let [hits, misses] = covered.map(|count| count as f32);
            let precision = hits / (hits + misses);
            let (damping, scale) = (2.0 + taste * 0.01 * hits, (hits + misses).sqrt());
            self.score(covered, |kept_hits, kept_misses, _| {
                let rows = kept_hits + kept_misses + damping;
                let lean = (kept_hits - precision * (kept_hits + kept_misses))
                    / (taste * rows + (1.0 - taste) * scale * rows.sqrt());
                if kept_hits > 0.0 && kept_misses < misses { lean } else { f32::MIN }
            });
            for (scores, &value) in zip(&mut self.scores, values.iter().flatten()) {
                scores[usize::from(value)] = f32::MIN;
            }
            let Some(literal) = self.best_literal() else { break };
            term = term.with(literal.code());
            covered = self.with(literal, covered);
            if costs.value(&term, covered) > best.value || best.value <= 0.0 {
                best = Shaped { value: costs.value(&term, covered), term: term.clone(), covered };
            }
            if covered[1] > 0.0 {
                self.count(&term, free);
            }
        }
        best
    }

    /// Drops, swaps and adds single literals for as long as that raises the value.
    pub(super) fn refine(&mut self, term: Term, free: &Both<BitColumn>, costs: Costs) -> Shaped {
        self.problem.cover_into(Literal::of_term(&term), free, &mut self.masks);
        let covered = self.problem.totals(&self.masks);
        let mut best = Shaped { value: costs.value(&term, covered), term, covered };
        // One place for each literal to be taken out, and one for none.
        let (mut place, mut unchanged) = (0, 0);
        while unchanged <= best.term.width() {
            place = (place + 1) % (best.term.width() + 1);
            let rest = best
                .term
                .vars()
                .get(place)
                .map_or(best.term.clone(), |&code| best.term.without(code));
            let covered = self.count(&rest, free);
            let (false_alarm, literals) =
                (costs.false_alarm as f32, costs.literals().map(|cost| cost as f32));
            self.score(covered, |hits, misses, negated| {
                hits - false_alarm * misses - literals[negated]
            });
            let added = self.best_literal().filter(|_| rest.width() < self.problem.form.max_width);
            let longer =
                added.map(|literal| (rest.with(literal.code()), self.with(literal, covered)));
            unchanged += 1;
            for (term, covered) in [(rest, covered)].into_iter().chain(longer) {
                let value = costs.value(&term, covered);
                if value > best.value + 1e-9 * (1.0 + value.abs()) {
                    (best, unchanged) = (Shaped { term, covered, value }, 0);
                }
            }
        }
        best
    }

    fn count_free(&mut self, free: &Both<BitColumn>) -> Both<f64> {
        if let Some((rows, counts)) = &self.root
            && rows == free
        {
            self.counts.clone_from(counts);
            return self.problem.totals(free);
        }
        let covered = self.count(&Term::default(), free);
        self.root = Some((free.clone(), self.counts.clone()));
        covered
    }

    fn count(&mut self, term: &Term, free: &Both<BitColumn>) -> Both<f64> {
        self.problem.cover_into(Literal::of_term(term), free, &mut self.masks);
        self.work += 500 + self.problem.rows[0].cost() + self.problem.rows[1].cost();
        [0, 1].map(|side| {
            self.problem.rows[side].count(&self.masks[side], &mut self.counts[side]) as f64
        })
    }

    /// What is left of the last counted rows, which numbered `covered`, under `literal`.
    fn with(&self, literal: Literal, covered: Both<f64>) -> Both<f64> {
        [0, 1].map(|side| {
            let ones = self.counts[side][literal.var.index()] as f64;
            if literal.negated { covered[side] - ones } else { ones }
        })
    }

    /// Scores every literal by the positive and negative examples that it keeps, and its sign.
    #[inline(always)]
    fn score(&mut self, covered: Both<f64>, score: impl Fn(f32, f32, usize) -> f32) {
        let ([all_hits, all_misses], signed) =
            (covered.map(|count| count as i64), self.problem.form.signed);
        dispatch!(Backend::best().level(), _ => {
            for (scores, (&hits, &misses)) in zip(&mut self.scores, zip(&self.counts[0], &self.counts[1])) {
                let (hits, misses) = (hits as i64, misses as i64);
                let negated = score((all_hits - hits) as f32, (all_misses - misses) as f32, 1);
                *scores = [score(hits as f32, misses as f32, 0), if signed { negated } else { f32::MIN }];
            }
        });
    }

    fn best_literal(&self) -> Option<Literal> {
        let scores = self.scores.as_flattened();
        let (eights, rest) = scores.as_chunks::<8>();
        let larger = |a: f32, b: f32| if b > a { b } else { a };
        let tops = eights.iter().fold([f32::MIN; 8], |tops, eight| {
            std::array::from_fn(|lane| larger(tops[lane], eight[lane]))
        });
        let top = tops.iter().chain(rest).copied().fold(f32::MIN, larger);
        let code = scores.iter().position(|&score| score == top).filter(|_| top > f32::MIN)?;
        Some(Literal::from_code(Var::new(code)))
    }
}
