//! The summary, the HTML report, its plots and the CSV.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use mdnf::io::Output;
use minijinja::{Environment, context};

use super::cell::{Cell, Job, Probe};
use super::journal::{Journal, Record};
use super::measure::{Outcome, Status};
use super::statistics::{Group, brief};
use super::studies::Study;

const HEADINGS: [&str; 7] =
    ["exact", "failed", "out of budget", "error", "examples", "seconds", "cell"];

pub fn write(
    studies: &[Study],
    jobs: &[&Job],
    journal: &Journal,
    folder: &Path,
    out: &mut impl Write,
) -> Result<()> {
    let mut sections = Vec::new();
    for study in studies {
        writeln!(out, "\n{}", study.title)?;
        let (groups, mut figures) = (Group::all(&study.jobs, journal), Vec::new());
        let learning = groups.iter().filter(|group| group.cell.probe == Probe::Learn);
        let table = Vec::from_iter(learning.map(table_row));
        if study.is_users {
            for row in [HEADINGS.map(String::from)].iter().chain(&table) {
                let [exact, failed, late, error, examples, seconds, cell] = row;
                writeln!(
                    out,
                    "{exact:>10}{failed:>8}{late:>15}{error:>10}{examples:>10}{seconds:>10}  {cell}"
                )?;
            }
        }
        for (number, plot) in (1..).zip((study.plots)(&groups)) {
            writeln!(out, "  {}. {}", plot.title, plot.sentence)?;
            let svg = plot.svg()?;
            save(&folder.join(format!("{}-{number}.svg", study.name)), svg.as_bytes())?;
            figures.push(context! { svg, title => plot.title, sentence => plot.sentence });
        }
        let troubles = troubles(&groups);
        troubles.iter().try_for_each(|trouble| writeln!(out, "  {trouble}"))?;
        let Study { name, title, about, .. } = study;
        sections.push(context! { name, title, about, figures, troubles, table });
    }

    let (page, table) = (folder.join("report.html"), folder.join("results.csv"));
    let values = context! { sections, headings => HEADINGS, trials => jobs.len(), version => journal.version() };
    // The template's name turns escaping on.
    let html =
        Environment::new().render_named_str("report.html", include_str!("report.html"), values)?;
    save(&page, html.as_bytes())?;
    save(&table, &csv(jobs.iter().filter_map(|job| journal.get(job)))?)?;
    Ok(writeln!(out, "\ndata: {}\nreport: {}", table.display(), page.display())?)
}

fn table_row(group: &Group) -> [String; 7] {
    let with = |status| group.count(|outcome| outcome.status == status).to_string();
    let median = |name| group.median(name).map_or("-".into(), |median| brief(median.value));
    [
        format!("{} of {}", group.count(Outcome::is_exact), group.outcomes.len()),
        with(Status::Failed),
        with(Status::OutOfBudget),
        median("error"),
        median("examples"),
        median("seconds"),
        group.cell.to_string(),
    ]
}

/// A line for each cell with trials that are not done, with the first cause.
fn troubles(groups: &[Group]) -> Vec<String> {
    let trouble = |Group { cell, outcomes }: &Group| {
        let unfinished =
            outcomes.iter().filter(|outcome| outcome.status != Status::Done).collect_vec();
        let (note, count) = (&unfinished.first()?.note, unfinished.len());
        Some(format!("{count} of {} trials did not finish at {cell}: {note}", outcomes.len()))
    };
    groups.iter().filter_map(trouble).collect()
}

/// A row for each measure of each trial, and one for a trial that measured nothing.
fn csv<'a>(records: impl Iterator<Item = &'a Record>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let names = Cell::default().fields().into_iter().map(|(name, _)| name);
    let rest = ["seed", "version", "status", "note", "measure", "value"];
    writer.write_record(names.chain(rest.map(String::from)))?;
    for Record { job, version, outcome, .. } in records {
        let cell = job.cell.fields().into_iter().map(|(_, text)| text).collect_vec();
        let measures = outcome.values.iter().map(Some).pad_using(1, |_| None);
        for (name, value) in measures.map(Option::unzip) {
            writer.serialize((
                &cell,
                job.seed,
                version,
                outcome.status,
                &outcome.note,
                name,
                value,
            ))?;
        }
    }
    Ok(writer.into_inner()?)
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let save = || {
        let mut output = Output::create(path)?;
        output.write_all(bytes)?;
        output.finish()
    };
    save().with_context(|| path.display().to_string())
}
