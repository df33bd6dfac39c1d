//! The studies that are sweep files.

use anyhow::Result;
use itertools::Itertools;

use super::Design;
use crate::experiment::axis::Scale;
use crate::experiment::cell::Probe;
use crate::experiment::curves::{self, companions};
use crate::experiment::measure::{Outcome, Status};
use crate::experiment::plot::{Plot, Series};
use crate::experiment::statistics::{Group, brief};
use crate::experiment::sweep::{Against, Plan};

macro_rules! plan {
    ($name:literal) => {
        Plan::parse(include_str!(concat!("../../../studies/", $name, ".toml")))?
    };
}

pub fn of_plan(plan: &Plan, is_full: bool) -> Result<Design> {
    let (jobs, against) = curves::prepare(plan, is_full)?;
    let title = plan.title.clone().unwrap_or("Sweep".into());
    let plots = move |groups: &[Group]| {
        against.map_or(Vec::new(), |against| curves::plots(&title, groups, against))
    };
    Ok((jobs, Box::new(plots)))
}

pub fn recovery(is_full: bool) -> Result<Design> {
    of_plan(&plan!("recovery"), is_full)
}

pub fn robustness(is_full: bool) -> Result<Design> {
    Ok(join(of_plan(&plan!("noise"), is_full)?, of_plan(&plan!("bias"), is_full)?))
}

pub fn width(is_full: bool) -> Result<Design> {
    let widths = of_plan(&plan!("width"), is_full)?;
    let balance: Design = (companions(&widths.0, Probe::Balance), Box::new(balance));
    Ok(join(join(balance, widths), of_plan(&plan!("read-k"), is_full)?))
}

pub fn theorem(is_full: bool) -> Result<Design> {
    Ok((plan!("theorem").jobs(is_full)?, Box::new(failures)))
}

/// One design after another. They must share no cell.
fn join((mut jobs, first): Design, (more, second): Design) -> Design {
    let cells = jobs.iter().map(|job| job.cell.to_string()).unique().count();
    jobs.extend(more);
    let plots = move |groups: &[Group]| {
        first(&groups[..cells]).into_iter().chain(second(&groups[cells..])).collect()
    };
    (jobs, Box::new(plots))
}

fn balance(groups: &[Group]) -> Vec<Plot> {
    let curves = curves::curves(&groups.iter().collect_vec(), Against::Width);
    let mut series = curves::series(&curves, |group| group.median("positive"));
    series[0].name = "measured".into();
    let mixed = series[0].points.iter().filter(|(_, chance)| (0.1..=0.9).contains(&chance.value));
    let (cell, widths) = (groups[0].cell, mixed.map(|point| point.0).join(", "));
    let log_terms = (cell.terms as f64).log2();
    series.push(Series::reference(None, "k = log t", [(log_terms, 0.0), (log_terms, 1.0)]));
    vec![Plot {
        title: format!("Balance at n = {}, t = {}", cell.vars, cell.terms),
        x: Against::Width.axis(),
        y: ("Pr[f = 1]", Scale::Share),
        series,
        sentence: format!(
            "Both labels have a chance of 10% or more at k = {widths}; log t is {}.",
            brief(log_terms)
        ),
    }]
}

fn failures(groups: &[Group]) -> Vec<Plot> {
    let fails = |group: &Group| {
        let epsilon = group.cell.accuracy().expect("the cell was checked").epsilon();
        move |outcome: &Outcome| {
            outcome.status != Status::Done || outcome.get("error") > Some(epsilon)
        }
    };
    let mut curves = curves::curves(&groups.iter().collect_vec(), Against::Delta);
    for curve in &mut curves {
        curve.name = curve.groups[0]
            .1
            .cell
            .label(|name| ["family", "terms", "width", "degree"].contains(&name));
    }
    let mut series = curves::series(&curves, |group| Some(group.share(fails(group))));
    series.push(Series::reference(
        None,
        "δ",
        curves[0].groups.iter().map(|&(delta, _)| (delta, delta)),
    ));
    let failed: usize = groups.iter().map(|group| group.count(fails(group))).sum();
    let runs: usize = groups.iter().map(|group| group.outcomes.len()).sum();
    let examples = groups.iter().flat_map(|group| group.values("examples"));
    let (least, most) = examples.minmax().into_option().unwrap_or_default();
    vec![Plot {
        title: "Failures of Algorithm A".into(),
        x: Against::Delta.axis(),
        y: ("chance of failure", Scale::Linear),
        series,
        sentence: format!(
            "{failed} of {runs} runs failed. A run drew {} to {} examples.",
            brief(least),
            brief(most)
        ),
    }]
}
