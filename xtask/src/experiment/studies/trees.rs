//! Recovery of random fault trees against the rows, by terms and by gates.

use anyhow::Result;
use itertools::iproduct;

use super::Design;
use crate::experiment::axis::Scale;
use crate::experiment::cell::{Cell, Probe};
use crate::experiment::measure::Outcome;
use crate::experiment::plot::{Plot, Series};
use crate::experiment::statistics::{Estimate, Group, brief};
use crate::experiment::sweep::Against;

const SEARCHES: [(Probe, &str); 2] = [(Probe::TreeByGates, "gates"), (Probe::TreeByTerms, "terms")];

pub fn design(is_full: bool) -> Result<Design> {
    let (vars, rows, seeds): (_, &[usize], _) = match is_full {
        true => (64, &[500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000], 10),
        false => (24, &[125, 500, 2000, 8000], 3),
    };
    let cells = iproduct!(SEARCHES, rows).map(|((probe, _), &rows)| Cell {
        probe,
        vars,
        rows: Some(rows),
        ..Cell::default()
    });
    let plots = |groups: &[Group]| {
        vec![
            plot(groups, "Exact recovery", "share of trees", |group| {
                Some(group.share(Outcome::is_exact))
            }),
            plot(groups, "Minimal cut sets found", "share of cut sets", |group| {
                group.median("found")
            }),
        ]
    };
    Ok((cells.flat_map(|cell| cell.jobs(1..=seeds)).collect(), Box::new(plots)))
}

fn plot(
    groups: &[Group],
    title: &str,
    label: &'static str,
    measure: fn(&Group) -> Option<Estimate>,
) -> Plot {
    let curve = |(place, (probe, name)): (usize, (Probe, &str))| {
        let groups = groups.iter().filter(|group| group.cell.probe == probe);
        Series::measured(
            place,
            name,
            groups.filter_map(|group| Some((group.cell.rows? as f64, measure(group)?))),
        )
    };
    let series = Vec::from_iter(SEARCHES.into_iter().enumerate().map(curve));
    let [gates, terms] = [0, 1].map(|search| {
        series[search].points.last().map_or("?".into(), |point| brief(100.0 * point.1.value))
    });
    Plot {
        title: format!("{title}, n = {}", groups[0].cell.vars),
        x: Against::Rows.axis(),
        y: (label, Scale::Share),
        series,
        sentence: format!("From the most rows, gates reach {gates}% and terms {terms}%."),
    }
}
