//! One page on a fault tree: its figures, its likeliest cut sets, the importance of its events, and its drawing.

use std::io::{self, Write};

use itertools::Itertools;
use mdnf_table::NamedTree;
use mdnf_tree::{CutSets, Importance, Var};

use super::{escaped, write_svg};
use crate::figure;

const LISTED_CUT_SETS: usize = 15;
const LISTED_EVENTS: usize = 30;
const STYLE: &str = "body{font:15px/1.45 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:1260px;margin:2em auto;padding:0 1em}\
    h1,td{overflow-wrap:anywhere}.wide{overflow-x:auto}table{border-collapse:collapse}\
    th,td{padding:.2em .7em;text-align:right;border-bottom:1px solid #ddd}td{white-space:nowrap;font-variant-numeric:tabular-nums}\
    .text{text-align:left;white-space:pre-wrap;min-width:8em}.bar{width:14em;min-width:6em}.bar div{height:.9em;background:#0072b2}.note{color:#555}";

/// Writes a report that needs no other file. What a limit or a missing probability rules out is said on it.
///
/// # Errors
/// If `out` does.
pub fn write_html(mut out: impl Write, named: &NamedTree) -> io::Result<()> {
    let (tree, title) = (&named.tree, escaped(&named.distinct_gate_names()[named.tree.top()]));
    writeln!(
        out,
        r#"<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">"#
    )?;
    writeln!(out, "<title>{title}</title><style>{STYLE}</style><h1>Fault tree: {title}</h1>")?;
    writeln!(out, "<p>Gates: {}. Basic events: {}.", tree.gates().len(), tree.events().len())?;
    named
        .caveat()
        .iter()
        .try_for_each(|caveat| writeln!(out, "<p><strong>{}</strong>", escaped(caveat)))?;
    let unknown = named.unknown_events();
    let probability =
        |var| named.probabilities.get(&var).copied().filter(|_| unknown.is_empty()).unwrap_or(0.5);
    if let Some(&var) = unknown.first() {
        let name = escaped(&named.name(var));
        let lack = if named.failure_rates.contains_key(&var) {
            "needs a mission time"
        } else {
            "is not known"
        };
        writeln!(
            out,
            "<p><strong>The probability of {name} {lack}, so the figures below take every event at 0.5.</strong> They show only the structure."
        )?;
    }
    match tree.quantify(probability) {
        Ok(found) => {
            writeln!(
                out,
                "<p>Probability of the top event, for independent events: <strong>{}</strong>.",
                figure(found.probability)
            )?;
            match &found.cut_sets {
                Ok(cut_sets) => write_cut_sets(&mut out, named, cut_sets, &probability),
                Err(error) => writeln!(out, "<p>The minimal cut sets are not counted: {error}."),
            }?;
            write_importance(&mut out, named, found.events)
        }
        Err(error) => writeln!(out, "<p>There are no figures: {error}."),
    }?;
    writeln!(
        out,
        r#"<h2>The tree</h2><p class="note">Blue gates are AND, orange ones OR, and green ones need k of n inputs. A triangle stands for a gate that is drawn further down.</p><div class="wide">"#
    )?;
    write_svg(&mut out, named)?;
    writeln!(out, "</div></html>")
}

fn write_cut_sets(
    out: &mut dyn Write,
    named: &NamedTree,
    cut_sets: &CutSets,
    probability: &dyn Fn(Var) -> f64,
) -> io::Result<()> {
    writeln!(
        out,
        "<h2>Minimal cut sets</h2><p>In all: {}. The most probable:",
        figure(cut_sets.count())
    )?;
    writeln!(out, r#"<table><tr><th>Probability<th class="text">Cut set"#)?;
    for (set, chance) in cut_sets.most_probable(LISTED_CUT_SETS, probability) {
        let names = named
            .literal_names(set.literals().iter().copied())
            .iter()
            .map(|name| escaped(name))
            .join(" <b>·</b> ");
        writeln!(out, r#"<tr><td>{}<td class="text">{names}"#, figure(chance))?;
    }
    writeln!(out, "</table>")
}

fn write_importance(
    out: &mut dyn Write,
    named: &NamedTree,
    mut events: Vec<Importance>,
) -> io::Result<()> {
    Importance::rank(&mut events);
    let highest = events.iter().map(|event| event.fussell_vesely).fold(f64::MIN_POSITIVE, f64::max);
    writeln!(
        out,
        "<h2>Importance</h2><p>Events shown: {} of {}, by Fussell-Vesely.",
        events.len().min(LISTED_EVENTS),
        events.len()
    )?;
    writeln!(
        out,
        r#"<div class="wide"><table><tr><th class="text">Event<th class="text" colspan="2">Fussell-Vesely<th>Probability<th>Birnbaum<th>RAW<th>RRW"#
    )?;
    for event in events.iter().take(LISTED_EVENTS) {
        let (name, bar) =
            (escaped(&named.name(event.var)), 100.0 * event.fussell_vesely.max(0.0) / highest);
        let figures =
            [event.fussell_vesely, event.probability, event.birnbaum, event.raw, event.rrw]
                .map(figure)
                .join("<td>");
        writeln!(
            out,
            r#"<tr><td class="text">{name}<td class="bar"><div style="width:{bar:.1}%"></div><td>{figures}"#
        )?;
    }
    writeln!(out, r#"</table></div><p class="note">{}"#, Importance::DEFINITIONS)
}
