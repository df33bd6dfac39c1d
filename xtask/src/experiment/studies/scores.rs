//! Lemma 4: the scores of co-occurring sets and of the rest.

use anyhow::Result;

use super::Design;
use crate::experiment::axis::Scale;
use crate::experiment::cell::{Cell, Probe};
use crate::experiment::measure::{SCORE_POWERS, tail_name};
use crate::experiment::plot::{Plot, Series};
use crate::experiment::statistics::{Group, brief};

/// Variables, terms and rows.
const USUAL: [(usize, usize, usize); 2] = [(32, 32, 1_000_000), (25, 128, 2_000_000)];
const FULL: [(usize, usize, usize); 2] = [(64, 64, 1_000_000), (64, 512, 30_000_000)];

pub fn design(is_full: bool) -> Result<Design> {
    let jobs = if is_full { FULL } else { USUAL }.into_iter().flat_map(|(vars, terms, rows)| {
        let cell = Cell::random(Probe::Scores, vars, terms);
        Cell { rows: Some(rows), degree: Some(3), ..cell }.jobs(1..=3)
    });
    let both =
        |group: &Group| [plot(group, "fourier", "|F(S)|"), plot(group, "log", "log score L(S)")];
    Ok((jobs.collect(), Box::new(move |groups| groups.iter().flat_map(both).collect())))
}

fn plot(group: &Group, score: &str, label: &'static str) -> Plot {
    let tail = |co_occurs| {
        let point = move |power| {
            Some((2f64.powi(power), group.median(&tail_name(score, co_occurs, power))?))
        };
        SCORE_POWERS.filter_map(point)
    };
    let percent =
        |name: &str| group.median(name).map_or("?".into(), |share| brief(100.0 * share.value));
    Plot {
        title: format!(
            "{}, m = {}",
            group.cell.shape(),
            brief(group.cell.rows.unwrap_or(0) as f64)
        ),
        x: (label, Scale::Log),
        y: ("share that score this or more", Scale::Share),
        series: vec![
            Series::measured(0, "co-occurring triples", tail(true)),
            Series::measured(1, "other triples", tail(false)),
        ],
        sentence: format!(
            "{}% of triples co-occur. To keep them all, a threshold on {label} admits {}%.",
            percent("co_occurring"),
            percent(&format!("{score}_admitted"))
        ),
    }
}
