//! The examples and the time that the default learner needs, against t.

use anyhow::Result;
use itertools::Itertools;

use super::Design;
use crate::experiment::axis::Scale;
use crate::experiment::cell::{Cell, Probe};
use crate::experiment::plot::{Plot, Series};
use crate::experiment::statistics::{Estimate, Group};
use crate::experiment::sweep::Against;

/// Each a of t = n^a, with the least log t, and the greatest by default and with `--full`.
const REGIMES: [(f64, u32, [u32; 2]); 3] = [(1.0, 4, [7, 9]), (1.5, 5, [8, 10]), (2.0, 7, [9, 11])];

pub fn design(is_full: bool) -> Result<Design> {
    let cells = REGIMES.map(|(exponent, least, most)| {
        let cell = |log_terms: u32| {
            let vars = (f64::from(log_terms) / exponent).exp2().round() as usize;
            Cell::random(Probe::RowsNeeded, vars, 1 << log_terms)
        };
        (least..=most[usize::from(is_full)]).map(cell).collect_vec()
    });
    let seeds = if is_full { 10 } else { 3 };
    let jobs = cells.iter().flatten().flat_map(|cell| cell.jobs(1..=seeds)).collect();
    let plots = move |groups: &[Group]| {
        let regimes = cells
            .each_ref()
            .map(|cells| groups.iter().filter(|group| cells.contains(group.cell)).collect_vec());
        vec![
            plot(&regimes, "Examples needed", "examples", "examples, m"),
            plot(&regimes, "Time at those examples", "seconds", "seconds"),
        ]
    };
    Ok((jobs, Box::new(plots)))
}

fn plot(regimes: &[Vec<&Group>], title: &str, measure: &str, label: &'static str) -> Plot {
    let (mut series, mut fits) = (Vec::new(), Vec::new());
    for (place, (groups, (exponent, ..))) in regimes.iter().zip(REGIMES).enumerate() {
        let name = if exponent == 1.0 { "t = n".into() } else { format!("t = n^{exponent}") };
        let terms = |group: &Group| group.cell.terms as f64;
        let trials =
            groups.iter().flat_map(|group| group.values(measure).map(|y| (terms(group), y)));
        fits.push(match Estimate::exponent(&trials.collect_vec()) {
            Some(Estimate { value, low, high }) => {
                format!("{value:.2} ({low:.2} to {high:.2}) at {name}")
            }
            None => format!("unknown at {name}"),
        });
        let medians =
            groups.iter().filter_map(|group| Some((terms(group), group.median(measure)?)));
        series.push(Series::measured(place, name, medians));
    }
    let sentence = format!("The exponent of t is {}.", fits.join(", "));
    Plot { title: title.into(), x: Against::Terms.axis(), y: (label, Scale::Log), series, sentence }
}
