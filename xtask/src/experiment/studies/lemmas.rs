//! Lemmas 7 to 10 and Theorem 11, beside what random formulas measure.

use anyhow::Result;
use itertools::Itertools;
use mdnf::random::Regime;

use super::Design;
use crate::experiment::axis::Scale;
use crate::experiment::cell::{Cell, Probe};
use crate::experiment::plot::{Plot, Series};
use crate::experiment::statistics::{Estimate, Group, brief};
use crate::experiment::sweep::Against;

const EXPONENT: f64 = 1.5;
/// The bounds are followed up to this log n.
const FAR: u32 = 500;

/// A measure, its name in a legend, the name of its bound, and that bound.
type Claim = (&'static str, &'static str, &'static str, fn(Regime) -> f64);

pub fn design(is_full: bool) -> Result<Design> {
    let (most, seeds) = if is_full { (12, 10) } else { (9, 3) };
    let jobs = (6..=most).flat_map(|log_terms| {
        // Rounded down, so that t is at least n^1.5.
        let vars = (f64::from(log_terms) / EXPONENT).exp2() as usize;
        Cell::random(Probe::Conditions, vars, 1 << log_terms).jobs(1..=seeds)
    });
    Ok((jobs.collect(), Box::new(plots)))
}

fn plots(groups: &[Group]) -> Vec<Plot> {
    let product: Claim = ("g_product", "∏ #g over a cover of two sets", "upper bound", |r| {
        r.log_cover_product(2).exp2()
    });
    let alpha: Claim = ("alpha", "α", "lower bound", |r| r.log_alpha().exp2());
    let betas: [Claim; 2] = [
        ("beta_2", "β₂", "upper bound on β₂", |r| r.log_beta(2).exp2()),
        ("beta_3", "β₃", "upper bound on β₃", |r| r.log_beta(3).exp2()),
    ];
    let gamma: Claim = ("gamma", "γ", "upper bound at c = 1", |r| r.gamma(1.0) as f64);
    let mut covers =
        beside(groups, "Lemma 7", ("terms, or their product", Scale::Log), &[product], f64::le);
    covers.series.push(measured(groups, 1, "g_1", "greatest #g with |U| = 1"));
    covers.series.push(measured(groups, 2, "g_2", "greatest #g with |U| = 2"));
    vec![
        covers,
        beside(groups, "Lemma 8", ("least chance of a lone term", Scale::Log), &[alpha], f64::ge),
        beside(groups, "Lemma 9", ("greatest chance of j terms", Scale::Log), &betas, f64::le),
        beside(
            groups,
            "Lemma 10",
            ("most terms that hold a triple", Scale::Linear),
            &[gamma],
            f64::le,
        ),
        measured_gap(groups),
        promised_gap(),
    ]
}

fn measured(groups: &[Group], place: usize, measure: &str, name: &str) -> Series {
    let point = |group: &Group| Some((group.cell.vars as f64, group.median(measure)?));
    Series::measured(place, name, groups.iter().filter_map(point))
}

fn beside(
    groups: &[Group],
    title: &str,
    y: (&'static str, Scale),
    claims: &[Claim],
    holds: fn(&f64, &f64) -> bool,
) -> Plot {
    let (mut series, mut verdicts) = (Vec::new(), Vec::new());
    let draws: usize = groups.iter().map(|group| group.outcomes.len()).sum();
    for (place, &(measure, name, bound_name, bound)) in claims.iter().enumerate() {
        let bound = |group: &Group| {
            bound(Regime::new(group.cell.vars, group.cell.terms).expect("t is at least n^1.5"))
        };
        let bounds = groups.iter().map(|group| (group.cell.vars as f64, bound(group)));
        series.push(measured(groups, place, measure, name));
        series.push(Series::reference(Some(place), bound_name, bounds));
        let within = |group: &Group| {
            group.values(measure).filter(|value| holds(value, &bound(group))).count()
        };
        let within: usize = groups.iter().map(within).sum();
        verdicts.push(format!("{name} is within its bound in {within} of {draws} draws."));
    }
    Plot { title: title.into(), x: Against::Vars.axis(), y, series, sentence: verdicts.join(" ") }
}

fn measured_gap(groups: &[Group]) -> Plot {
    let gaps = groups.iter().flat_map(|group| group.values("gap")).collect_vec();
    let (positive, draws) = (gaps.iter().filter(|&&gap| gap > 0.0).count(), gaps.len());
    let best = brief(gaps.into_iter().fold(f64::NEG_INFINITY, f64::max));
    Plot {
        title: "The gap Δ = α/8 − 3Υ, measured".into(),
        x: Against::Vars.axis(),
        y: ("value", Scale::Log),
        series: vec![measured(groups, 0, "alpha", "α"), measured(groups, 1, "upsilon", "Υ")],
        sentence: format!("Δ > 0 in {positive} of {draws} draws, and the greatest is {best}."),
    }
}

fn promised_gap() -> Plot {
    let (mut series, mut verdicts) = (Vec::new(), Vec::new());
    for (place, exponent) in [1.5, 2.0].into_iter().enumerate() {
        let regime =
            |log_vars| Regime::from_logs(log_vars, exponent * log_vars).expect("a is in range");
        let sizes = (4..=FAR).map(f64::from);
        let has_gap = |&log_vars: &f64| regime(log_vars).scaled_gap(1.0, |_| 1.0) > 0.0;
        verdicts.push(match sizes.clone().rev().take_while(has_gap).last() {
            Some(log_vars) => format!("from n = 2^{log_vars} at t = n^{exponent}"),
            None => format!("not by n = 2^{FAR} at t = n^{exponent}"),
        });
        let points = sizes.step_by(62).map(|log_vars| {
            (log_vars, Estimate::exactly(regime(log_vars).log_shortfall(1.0, |_| 1.0)))
        });
        series.push(Series::measured(place, format!("t = n^{exponent}"), points));
    }
    series.push(Series::reference(None, "Δ > 0 below this line", [(4.0, 0.0), (FAR.into(), 0.0)]));
    Plot {
        title: "The gap Δ, from the lemmas' bounds".into(),
        x: ("log₂ n", Scale::Linear),
        y: ("log₂ of 3Υ over α/2^s", Scale::Linear),
        series,
        sentence: format!(
            "With every constant at 1, the bounds give Δ > 0 at each power of two {}.",
            verdicts.join(", and ")
        ),
    }
}
