use std::collections::HashSet;

use mdnf_core::{Backend, BitColumn, Columns, Rows, Var};
use mdnf_table::Column;

use super::parse::{Cube, Pla, Set};
use crate::csv::Layout;
use crate::error::excerpt;
use crate::table::{Counts, TableFile, assemble, check_size};
use crate::text::Blocks;
use crate::{CsvOptions, Error, ErrorKind, LineMap, Note, Target};

/// The most rows that the cubes of a PLA may expand to.
pub const EXPANSION_LIMIT: usize = 1 << 24;

/// Every input on which the chosen output is 0 or 1.
pub(crate) fn read_examples(blocks: Blocks, options: &CsvOptions) -> Result<TableFile, Error> {
    let pla = Pla::read(blocks)?;
    let output = choose_output(&pla, options)?;
    let (inputs, labels, lines) =
        if pla.lists_off_set { listed_points(&pla, output) } else { truth_table(&pla, output) }?;
    let rows = labels.rows();
    if rows == 0 {
        return Err(ErrorKind::NoRows.into());
    }
    if options.count.is_some() {
        return Err(ErrorKind::Unsupported("a count column in a PLA".into()).into());
    }

    // The labels are a last column with no name, which no option or input can be taken for.
    let names = pla.input_names.clone().map(|names| [names, vec![String::new()]].concat());
    let is_labelled = options.target != Target::None;
    let options = CsvOptions {
        target: Target::Last,
        label_position: None,
        label_name: None,
        ..options.clone()
    };
    let (layout, mut schema) = Layout::declared(names, pla.inputs + 1, 1, &options)?;
    schema.target = is_labelled.then(|| pla.output_name(output));
    schema.notes = Vec::from_iter((!pla.lists_off_set).then_some(Note::WholeTruthTable { rows }));
    schema.notes.extend(pla.skipped_line.map(|line| Note::KeywordSkipped { line }));
    let take = |column, _: &LineMap| {
        let input = Var::all(pla.inputs)
            .nth(column)
            .map(|var| BitColumn::from_words(inputs.column(var), rows));
        Ok(Column::Bits(input.unwrap_or_else(|| labels.clone())).into())
    };
    let file = assemble(&layout, schema, rows, lines, Counts::None, take)?;
    Ok(TableFile { table: file.table.specifying(is_specification(&pla, output)), ..file })
}

/// Only a list of single points, each of the on-set or the off-set, can be a sample.
fn is_specification(pla: &Pla, output: usize) -> bool {
    let is_point = |cube: Cube| {
        cube.fixed.iter().map(|word| word.count_ones() as usize).sum::<usize>() == pla.inputs
    };
    !pla.lists_off_set
        || !pla.ignores_dont_cares
        || !pla.cubes(output).all(|(cube, _)| is_point(cube))
        || pla.has_dont_cares(output)
}

fn choose_output(pla: &Pla, options: &CsvOptions) -> Result<usize, ErrorKind> {
    let names = Vec::from_iter((0..pla.outputs).map(|output| pla.output_name(output)));
    let Target::Column(wanted) = &options.target else {
        let learned = names.iter().position(|name| Some(name) == options.label_name.as_ref());
        return learned.or((pla.outputs == 1).then_some(0)).ok_or(ErrorKind::ChooseOutput(names));
    };
    let position = wanted.parse().ok().filter(|position| (1..=pla.outputs).contains(position));
    let found = names.iter().position(|name| name == wanted).or(position.map(|at: usize| at - 1));
    let (wanted, columns) = (excerpt(wanted), pla.outputs);
    found.ok_or(ErrorKind::NoSuchColumn { role: "output", wanted, names, columns })
}

/// The points of the on-set and the off-set, in the file's order.
fn listed_points(pla: &Pla, output: usize) -> Result<(Columns, BitColumn, LineMap), Error> {
    let cubes =
        pla.cubes(output).zip(&pla.lines).filter(|((_, set), _)| matches!(set, Set::On | Set::Off));
    let size = |cube: Cube| {
        let fixed: u32 = cube.fixed.iter().map(|word| word.count_ones()).sum();
        2usize.saturating_pow(pla.inputs as u32 - fixed)
    };
    let most = cubes.clone().map(|((cube, _), _)| size(cube)).fold(0, usize::saturating_add);
    let has_dashes = most > cubes.clone().count();
    if has_dashes && most > EXPANSION_LIMIT {
        return Err(ErrorKind::TooManyPoints.into());
    }
    check_size(most, pla.inputs)?;

    let (mut points, mut labels, mut lines) =
        (Rows::zeros(pla.inputs, most), Vec::new(), LineMap::default());
    for ((cube, set), &line) in cubes {
        let is_free = |var: &usize| cube.fixed[var / 64] >> (var % 64) & 1 == 0;
        let free =
            Vec::from_iter((0..pla.inputs).filter(is_free).take(size(cube).ilog2() as usize));
        for choice in 0..size(cube) {
            points.edit(labels.len(), |words| {
                words.copy_from_slice(cube.ones);
                for (bit, var) in free.iter().enumerate() {
                    words[var / 64] |= (choice as u64 >> bit & 1) << (var % 64);
                }
            });
            lines.push(labels.len(), line);
            labels.push(set == Set::On);
        }
    }
    if has_dashes {
        // Cubes overlap, but a point that two of them hold was not seen twice.
        let mut seen = HashSet::new();
        let is_new = |&row: &usize| seen.insert((points.row(row), labels[row]));
        let kept = Vec::from_iter((0..most).filter(is_new).map(|row| row as u32));
        let kept_lines = lines.select(kept.iter().map(|&row| row as usize));
        labels = kept.iter().map(|&row| labels[row as usize]).collect();
        (points, lines) = (points.select(&kept), kept_lines);
    }
    Ok((points.to_columns(Backend::best()), labels.into_iter().collect(), lines))
}

/// Every point that is not a don't-care, counting up with the first input as the lowest bit.
fn truth_table(pla: &Pla, output: usize) -> Result<(Columns, BitColumn, LineMap), Error> {
    if pla.inputs > EXPANSION_LIMIT.ilog2() as usize {
        return Err(ErrorKind::TruthTableTooLarge(pla.inputs).into());
    }
    let mut points = Columns::zeros(pla.inputs, 1 << pla.inputs);
    for var in Var::all(pla.inputs) {
        let within = (0..64).fold(0, |word, row: u64| word | (row >> var.index() & 1) << row);
        let word = |place: usize| within | ((place as u64 * 64) >> var.index() & 1).wrapping_neg();
        points
            .edit(var, |words| words.iter_mut().enumerate().for_each(|(at, own)| *own = word(at)));
    }
    let dont_care = pla.cover(output, Set::DontCare)?;
    if !dont_care.terms().is_empty() {
        let (cared, backend) = (!&dont_care.evaluate_all(&points), Backend::best());
        points = Rows::from_marked(&points, &cared, backend).to_columns(backend);
    }
    let labels = pla.cover(output, Set::On)?.evaluate_all(&points);
    Ok((points, labels, LineMap::default()))
}
