//! The plots of any sweep: recovery and error against one parameter, a curve for each setting of
//! the others.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use itertools::Itertools;

use super::axis::Scale;
use super::cell::{Cell, Job, Probe};
use super::measure::{Outcome, Status};
use super::plot::{COLOURS, Plot, Series};
use super::statistics::{Estimate, Group, brief, group_in_order};
use super::sweep::{Against, Plan};

/// The share of exact trials that counts as recovery.
const RELIABLE: f64 = 0.9;

/// The trials of a plan, with those that find its floors, and its horizontal axis if it has one.
pub fn prepare(plan: &Plan, is_full: bool) -> Result<(Vec<Job>, Option<Against>)> {
    let mut jobs = plan.jobs(is_full)?;
    let cells = Vec::from_iter(jobs.iter().map(|job| &job.cell).dedup());
    let places = |against: Against| cells.iter().filter_map(move |cell| against.of(cell));
    let varies = |against: &Against| !places(*against).all_equal();
    let against = plan.against().or(Against::value_variants().iter().copied().find(varies));
    let against = against.or(places(Against::Rows).next().map(|_| Against::Rows));
    if let Some(against) = against {
        ensure!(
            places(against).next().is_some(),
            "against is {}, which no cell sets",
            against.key()
        );
        if against == Against::Rows && varies(&against) {
            jobs.extend(companions(&jobs, Probe::Floor));
        }
    }
    Ok((jobs, against))
}

/// Another measurement of each target of `jobs`.
pub fn companions(jobs: &[Job], probe: Probe) -> Vec<Job> {
    let companion = |job: &Job| Job { cell: job.cell.probing(probe), seed: job.seed };
    jobs.iter().map(companion).unique_by(Job::key).collect()
}

/// Against rows, each shape has its own plots and floor.
pub fn plots(title: &str, groups: &[Group], against: Against) -> Vec<Plot> {
    let learning = groups.iter().filter(|group| group.cell.probe == Probe::Learn);
    let (placed, unplaced): (Vec<_>, Vec<_>) =
        learning.partition(|group| against.of(group.cell).is_some());
    let floor_cell = |group: &Group| group.cell.probing(Probe::Floor);
    let by_shape = against == Against::Rows;
    let panels = group_in_order(placed, |group| {
        if by_shape { floor_cell(group).to_string() } else { String::new() }
    });
    let mut plots = Vec::new();
    for panel in panels {
        let floor = groups.iter().find(|group| *group.cell == floor_cell(panel[0]));
        let floor = floor.filter(|floor| floor.count(|o| o.status != Status::Done) == 0).and_then(
            |floor| Some(floor.median("bits")?.value.max(floor.median("rows_to_show")?.value)),
        );
        let has_one_shape = panel.iter().map(|group| group.cell.shape()).all_equal();
        let kind = panel[0].cell.label(|name| name == "reads" && by_shape);
        let title =
            if has_one_shape { format!("{} {kind}", panel[0].cell.shape()) } else { title.into() };
        let curves = curves(&panel, against);
        for curves in curves.chunks(COLOURS.len()) {
            plots.push(recovery(title.trim(), curves, against, floor));
            plots.push(error(title.trim(), curves, against, floor));
        }
    }
    if let Some(first) = unplaced.first() {
        let (key, count, cell) = (against.key(), unplaced.len(), first.cell);
        let note =
            format!(" Cells with no number for {key} are not plotted: {count}, such as {cell}.");
        plots.iter_mut().for_each(|plot| plot.sentence += &note);
    }
    plots
}

/// A name, and cells in the order of the horizontal axis.
pub struct Curve<'a> {
    pub name: String,
    pub groups: Vec<(f64, &'a Group<'a>)>,
}

/// Curves are named by the parameters in which they differ.
pub fn curves<'a>(groups: &[&'a Group<'a>], against: Against) -> Vec<Curve<'a>> {
    // The paper's width follows the number of terms, and so does not split curves along that axis.
    let follows = against == Against::Terms
        && groups
            .iter()
            .all(|group| group.cell.width == Cell::random(Probe::Learn, 0, group.cell.terms).width);
    let key = against.key();
    let fields = groups.iter().flat_map(|group| group.cell.fields()).unique();
    let mut varying = Vec::from_iter(fields.map(|(name, _)| name).duplicates());
    varying.retain(|name| *name != key && !(follows && name == "width"));
    if varying.is_empty() {
        varying.push("algorithm".into());
    }
    let name = |group: &Group| group.cell.label(|name| varying.iter().any(|other| other == name));
    let curve = |groups: Vec<&&'a Group<'a>>| {
        let placed = groups.iter().filter_map(|&&group| Some((against.of(group.cell)?, group)));
        Curve {
            name: name(groups[0]),
            groups: placed.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect(),
        }
    };
    group_in_order(groups, |group| name(group)).into_iter().map(curve).collect()
}

pub fn series(curves: &[Curve], figure: impl Fn(&Group) -> Option<Estimate>) -> Vec<Series> {
    let series = |(place, curve): (usize, &Curve)| {
        let points = curve.groups.iter().filter_map(|&(x, group)| Some((x, figure(group)?)));
        Series::measured(place, &curve.name, points)
    };
    curves.iter().enumerate().map(series).collect()
}

fn recovery(title: &str, curves: &[Curve], against: Against, floor: Option<f64>) -> Plot {
    let mut series = series(curves, |group| Some(group.share(Outcome::is_exact)));
    let verdict = |series: &Series| {
        let is_reliable = |point: &&(f64, Estimate)| point.1.value >= RELIABLE;
        let mut reliable = series.points.iter().filter(is_reliable).map(|point| point.0);
        let from = series.points.iter().rev().take_while(is_reliable).last();
        let place = match (from, floor) {
            _ if reliable.clone().next().is_none() => "nowhere".into(),
            (Some((rows, _)), Some(floor)) => {
                format!("from {rows} examples ({:.1} times the floor)", rows / floor)
            }
            _ => format!("at {} = {}", against.key(), reliable.join(", ")),
        };
        format!("{} {place}", series.name)
    };
    let verdicts = series.iter().map(verdict).join("; ");
    let groups = curves.iter().flat_map(|curve| &curve.groups);
    let unfinished: usize =
        groups.map(|(_, group)| group.count(|o| o.status != Status::Done)).sum();
    let mut sentence = format!("Exact in at least 90% of trials: {verdicts}.");
    if unfinished > 0 {
        sentence +=
            &format!(" Counted as not exact: {unfinished} that failed or ran out of budget.");
    }
    series.extend(floor.map(|floor| floor_line(floor, 1.0)));
    let y = ("chance of exact recovery", Scale::Share);
    Plot { title: title.into(), x: against.axis(), y, series, sentence }
}

fn error(title: &str, curves: &[Curve], against: Against, floor: Option<f64>) -> Plot {
    let mut series = series(curves, |group| group.median("error"));
    let verdict = |series: &Series| match series
        .points
        .iter()
        .rev()
        .max_by(|a, b| a.1.value.total_cmp(&b.1.value))
    {
        None => format!("no formula for {}", series.name),
        Some((_, error)) if error.value == 0.0 => format!("0 throughout for {}", series.name),
        Some((x, error)) => {
            format!("{} at {} = {x} for {}", brief(error.value), against.key(), series.name)
        }
    };
    let sentence = format!("Worst median error: {}.", series.iter().map(verdict).join("; "));
    let top = series.iter().flat_map(|series| &series.points).map(|point| point.1.high);
    let top = top.reduce(f64::max).filter(|&top| top > 0.0).unwrap_or(1.0);
    series.extend(floor.map(|floor| floor_line(floor, top)));
    Plot {
        title: title.into(),
        x: against.axis(),
        y: ("true error", Scale::Linear),
        series,
        sentence,
    }
}

fn floor_line(floor: f64, top: f64) -> Series {
    Series::reference(
        None,
        format!("floor, {} examples", brief(floor)),
        [(floor, 0.0), (floor, top)],
    )
}

impl Against {
    fn key(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().into()
    }

    fn of(self, cell: &Cell) -> Option<f64> {
        let key = self.key();
        cell.fields().into_iter().find(|(name, _)| *name == key)?.1.parse().ok()
    }

    pub fn axis(self) -> (&'static str, Scale) {
        match self {
            Self::Rows => ("examples, m", Scale::Log),
            Self::Noise => ("chance that a label is flipped", Scale::Linear),
            Self::Bias => ("chance that a variable is 1", Scale::Linear),
            Self::Reads => ("most terms that hold one variable", Scale::Linear),
            Self::Terms => ("terms, t", Scale::Log),
            Self::Vars => ("variables, n", Scale::Log),
            Self::Width => ("width, k", Scale::Linear),
            Self::Epsilon => ("error allowed, ε", Scale::Log),
            Self::Delta => ("chance of failure allowed, δ", Scale::Linear),
            Self::Degree => ("degree, s", Scale::Linear),
            Self::Effort => ("effort", Scale::Log),
        }
    }
}
