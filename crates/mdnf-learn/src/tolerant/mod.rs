//! The search for labels that no short formula fits exactly. docs/learner.md explains it.

mod climb;
mod condense;
mod parsimony;
mod problem;
mod rules;
mod shaper;

use std::ops::ControlFlow;

use mdnf_core::{Dnf, Sample, SignedDnf, Term};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use self::climb::{Climber, Stop};
pub(crate) use self::condense::condense;
pub(crate) use self::problem::Form;
use self::problem::{Costs, Problem};
use self::rules::Rules;
use crate::covering::{Prices, example_rows};
use crate::search::Holdout;
use crate::trust::HeldOut;
use crate::{Ending, Fit, Learned, Learner, Progress, Trust, strays};

/// The first formula is learned from at most so many cells, which stay in cache: 4 MB.
const FIRST_CELLS: usize = 1 << 25;
/// And from at least so many rows, however wide.
const FIRST_ROWS: usize = 1 << 14;
/// At effort 1, shaking ends after this many shakes in vain, and so many more for each term.
const PATIENCE: (f64, f64) = (30.0, 3.0);
/// Or after this much work, about a tenth of a second.
const SHAKING_WORK: f64 = 2e8;

/// The work between reports of progress. On few rows, a step takes no longer than a report of it.
const WORK_PER_REPORT: u64 = 1_000_000;

/// Up to so many cells, this whole search is quick enough to run as a second opinion.
pub(crate) const SMALL_CELLS: usize = 1 << 20;
/// Literals are cheap in a sketch, since a small sample gives each term few rows.
const SKETCH_PARSIMONY: f64 = 0.5;

/// A start that costs more than this many times the cheapest is not worth a climb.
const HOPEFUL: f64 = 1.5;

/// Learns without the held-out examples, tests on them, and then finishes on all rows, where the
/// terms of `hint` are tried as a start too.
pub(crate) fn learn(
    learner: &Learner,
    sample: &Sample,
    form: Form,
    hint: &[Term],
    watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Learned<SignedDnf> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(learner.seed);
    let holdout = Holdout::draw(sample, rng);
    let (mut work_when_asked, mut stopped) = (None, false);
    let stop = &mut |rules: &Rules, work: u64| {
        if !stopped && work_when_asked.is_none_or(|then: u64| work.abs_diff(then) > WORK_PER_REPORT)
        {
            work_when_asked = Some(work);
            stopped = watch(&rules.progress()).is_break();
        }
        stopped
    };

    let share = (FIRST_CELLS / sample.vars().max(1)).max(FIRST_ROWS) as f64 / sample.rows() as f64;
    let mut rows = holdout.visible.clone();
    rows.edit(|words| {
        words.iter_mut().filter(|_| rng.random::<f64>() > share).for_each(|word| *word = 0)
    });
    let problem = Problem::new(sample, &rows, form, learner.backend);
    let (parsimony, starts) = parsimony::choose(&problem, rng, stop);
    let costs = Costs::new(sample.vars(), parsimony);
    let first = best_from(&problem, &starts, costs, learner.effort / 2.0, rng, stop);
    let starts = Vec::from_iter(
        [first.clone()].into_iter().chain((!hint.is_empty()).then(|| hint.to_vec())),
    );
    // If a large share of the rows shows nothing, passes over all of them would be slow and in vain.
    let last = match starts.iter().flatten().all(|term| term.width() == 0) && share < 1.0 {
        true => first.clone(),
        false => {
            let problem = Problem::new(sample, &example_rows(sample), form, learner.backend);
            best_from(&problem, &starts, costs, learner.effort, rng, stop)
        }
    };

    let [first, mut formula] = [first, last].map(|terms| {
        SignedDnf::new(sample.vars(), terms).expect("terms use the sample's literals").reduce()
    });
    let mut fit = Fit::measure_signed(&formula, sample);
    if formula.literals() == 0 {
        let value = 2 * fit.positives > fit.examples && form.max_terms > 0;
        formula = Dnf::constant(sample.vars(), value).into();
        fit = Fit::measure_signed(&formula, sample);
    }
    let ending = match formula.literals() {
        _ if fit.error() == 0.0 => Ending::Fitted,
        _ if stopped => Ending::CutShort,
        0 => Ending::NoStructure,
        _ => Ending::Noisy,
    };
    let held_out = match formula.literals() {
        0 => HeldOut::of_constant(&fit),
        _ => {
            let [tested, last] =
                [&first, &formula].map(|formula| formula.evaluate_all(sample.inputs()));
            let errors = holdout.count_in(&(&tested ^ sample.labels()));
            // Only a change that breaks a row can add to the error.
            let changed = sample.total_in(&(&(&tested ^ &last) & &(&last ^ sample.labels())));
            HeldOut { examples: holdout.len(), errors, changed, rivals: 2 }
        }
    };
    let trust = Trust::new(sample, &fit, held_out, ending, learner.backend);
    Learned { formula, fit, ending, trust }
}

/// The nats of the monotone formula that one climb finds, with its errors. They are infinite if it
/// has few errors, which better terms might mend, or if the sample is too large for a quick look.
pub(crate) fn sketch(learner: &Learner, sample: &Sample) -> f64 {
    if sample.vars() * sample.rows() > SMALL_CELLS {
        return f64::INFINITY;
    }
    let form = Form { signed: false, max_terms: usize::MAX, max_width: usize::MAX };
    let problem = Problem::new(sample, &example_rows(sample), form, learner.backend);
    let mut climber = Climber::new(Rules::new(&problem, problem.all_rows(), &[]), learner.seed);
    climber.climb(Costs::new(sample.vars(), SKETCH_PARSIMONY), &mut |_, _| false);
    let formula = climber.rules.formula();
    let fit = Fit::measure_signed(&formula, sample);
    if strays::are_few(&fit) {
        f64::INFINITY
    } else {
        fit.naming_errors() + Prices::of_signed(&formula)
    }
}

/// Reshapes the terms of a formula that fits every row, at the plain price.
pub(crate) fn repair(learner: &Learner, sample: &Sample, form: Form, terms: &[Term]) -> SignedDnf {
    let problem = Problem::new(sample, &example_rows(sample), form, learner.backend);
    let mut climber = Climber::new(Rules::new(&problem, problem.all_rows(), terms), learner.seed);
    climber.sweep(Costs::new(sample.vars(), 1.0), &mut |_, _| false);
    climber.rules.formula()
}

/// Fits `terms` to a sample whose counts are weights, of the given mean.
pub(crate) fn reweigh(
    learner: &Learner,
    sample: &Sample,
    form: Form,
    terms: &[Term],
    mean_weight: f64,
) -> SignedDnf {
    let problem = Problem::new(sample, &example_rows(sample), form, learner.backend);
    let mut climber = Climber::new(Rules::new(&problem, problem.all_rows(), terms), learner.seed);
    climber.climb(Costs::new(sample.vars(), mean_weight), &mut |_, _| false);
    climber.rules.formula()
}

/// Climbs from each start, and shakes the best.
fn best_from(
    problem: &Problem,
    starts: &[Vec<Term>],
    costs: Costs,
    effort: f64,
    rng: &mut Xoshiro256PlusPlus,
    stop: &mut Stop,
) -> Vec<Term> {
    let starts =
        Vec::from_iter(starts.iter().map(|start| Rules::new(problem, problem.all_rows(), start)));
    let cheapest = starts.iter().map(|rules| rules.cost(costs)).fold(f64::INFINITY, f64::min);
    let climbed =
        starts.into_iter().filter(|rules| rules.cost(costs) <= HOPEFUL * cheapest).map(|rules| {
            let mut climber = Climber::new(rules, rng.random());
            climber.climb(costs, stop);
            climber
        });
    let mut best = climbed
        .min_by(|a, b| a.rules.cost(costs).total_cmp(&b.rules.cost(costs)))
        .expect("there is a start");
    let patience = effort * (PATIENCE.0 + PATIENCE.1 * best.rules.terms().len() as f64);
    best.shake(costs, patience as usize, (effort * SHAKING_WORK) as u64, stop);
    best.rules.terms().to_vec()
}
